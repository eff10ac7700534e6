#include "cli/target.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/launch.hpp"

namespace paraiso::cli {

using toolchain::Backend;

std::optional<Backend> asked_backend(const Arguments& arguments, const vvm::Knobs& pinned) {
  const std::optional<std::string> name = arguments.text("backend");
  if (!name)
    return arguments.has("gpu") || pinned.contains("block") ? std::optional(Backend::Cuda) : std::nullopt;
  const auto* const found = std::ranges::find(toolchain::kBackendNames, *name);
  if (found == toolchain::kBackendNames.end())
    throw InputError(fmt::format("unknown back end '{}'; the back ends are {}", *name,
                                 fmt::join(toolchain::kBackendNames, ", ")));
  const toolchain::Target target{static_cast<Backend>(found - toolchain::kBackendNames.begin())};
  if (arguments.has("gpu") && !target.is_gpu())
    throw InputError(fmt::format("--gpu cannot apply with --backend {}", *name));
  if (target.backend != Backend::Reference) return target.backend;
  if (chosen_ranks(arguments) > 1)
    throw InputError("the reference back end runs on one rank; leave out --ranks or mpirun");
  if (pinned.empty()) return target.backend;
  throw InputError(
      fmt::format("the knob '{}' cannot apply: the reference back end interprets the graph, and has no plan",
                  pinned.begin()->first));
}

toolchain::Gpu chosen_gpu(const Arguments& arguments, Backend backend, runner::Communicator& comm) {
  const std::string& command = arguments.words[0];
  const bool runs =
      command != "check" && command != "show" && command != "generate" && !arguments.has("estimate");
  const std::optional<std::string> name = arguments.text("gpu");
  toolchain::Gpu named = toolchain::known_gpu(name.value_or("h100"));
  if (backend == Backend::EmulatedCuda) return named;
  if (!runs) return name ? named : toolchain::find_gpu().value_or(named);
  if (name)
    throw InputError(
        "--gpu cannot apply: CUDA runs on this machine's own GPU. For another, see 'tune --estimate' and "
        "'generate'");
  toolchain::Gpu own = comm.leads() ? toolchain::this_gpu() : named;
  own.memory_bytes = comm.greatest(comm.leads() ? own.memory_bytes : 0);
  return own;
}

}  // namespace paraiso::cli
