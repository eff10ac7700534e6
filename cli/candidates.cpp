#include "cli/candidates.hpp"

#include <fmt/core.h>

#include <sstream>

#include "toolchain/machine.hpp"

namespace paraiso::cli {
namespace {

std::vector<Arguments> each_listed(const Arguments& arguments, const std::string& option) {
  const std::optional<std::string> given = arguments.text(option);
  if (!given) return {arguments};
  std::vector<Arguments> all;
  std::istringstream list(*given + ",");
  for (std::string item; std::getline(list, item, ',');) all.push_back(arguments.with(option, item));
  return all;
}

std::vector<Arguments> each_rank_count(const Arguments& arguments) {
  if (arguments.text("ranks") != "auto") return each_listed(arguments, "ranks");
  std::vector<Arguments> all;
  const int cores = toolchain::this_machine().cores;
  for (int ranks = 1; ranks <= cores; ++ranks) {
    if (cores % ranks == 0) all.push_back(arguments.with("ranks", std::to_string(ranks)));
  }
  return all;
}

void check_knobs(const Setup& setup) { std::ignore = tuner::PlanSpace(setup.workload(), setup.pinned()); }

}  // namespace

bool attempt(const Candidate& candidate, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    if (!candidate.is_optional) throw;
    fmt::print(stderr, "paraiso: warning: leaving out the GPU: {}\n", error.what());
    return false;
  }
}

std::list<Candidate> candidates_for(const Arguments& arguments) {
  runner::Communicator& comm = runner::world();
  std::list<Candidate> candidates;
  for (const Arguments& backend : each_listed(arguments, "backend")) {
    for (const Arguments& each : each_rank_count(backend)) {
      const Setup& setup =
          candidates.emplace_back(Candidate{Setup(arguments.operands[0], each, comm, candidates.empty())})
              .setup;
      if (setup.interprets()) throw InputError("the reference back end has no plan to tune");
      require_steps(setup);
      check_knobs(setup);
    }
  }
  if (comm.size() > 1 && candidates.size() > 1)
    throw InputError("under mpirun or srun, tune takes one back end and one number of ranks");
  const Setup& first = candidates.front().setup;
  if (comm.size() == 1 && !arguments.has("backend") && !arguments.has("estimate") &&
      !first.target().is_gpu() && toolchain::find_gpu()) {
    const Candidate& gpu = candidates.emplace_back(Candidate{
        Setup(arguments.operands[0], first.arguments().with("backend", "cuda"), comm, false), true});
    if (!attempt(gpu, [&] { check_knobs(gpu.setup); })) candidates.pop_back();
  }
  return candidates;
}

}  // namespace paraiso::cli
