// Plans as YAML files: those that users pass around, and those that the cache remembers.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "toolchain/compiler.hpp"
#include "tuner/search/search.hpp"
#include "tuner/workload.hpp"
#include "vvm/plan.hpp"

namespace paraiso::tuner {

/// The knobs that a file sets; it need not set all. Throws InputError with the file's line and column.
[[nodiscard]] vvm::Knobs read_plan_file(const std::filesystem::path& file);

[[nodiscard]] std::string plan_file_text(const Workload& workload, const vvm::Plan& plan);

// A winner is remembered for its step's graph, the grid, the ranks and threads, the processor, the GPU and
// the compiler. Parameters, initial values and diagnostics do not change what is fastest, so they may differ.

void remember(const Workload& workload, const toolchain::Compiler& compiler, const Tuning& tuning);

/// Nothing if there is no such winner, or its file is damaged.
[[nodiscard]] std::optional<vvm::Plan> recall(const Workload& workload, const toolchain::Compiler& compiler);

/// The name of a GPU that has beaten the processor at the processor's workload, or nothing.
void remember_faster_gpu(const Workload& workload, const toolchain::Compiler& compiler,
                         const std::string& name);
[[nodiscard]] std::string recall_faster_gpu(const Workload& workload, const toolchain::Compiler& compiler);

/// The trials behind that winner, the best first, for a later search to go on from.
[[nodiscard]] std::vector<Trial> recall_trials(const Workload& workload, const toolchain::Compiler& compiler);

constexpr int kPlanVersion = 1;

/// The knobs that the bytes set, which need not be all. Throws InputError with `file`, line and column.
[[nodiscard]] vvm::Knobs parse_plan(std::string_view bytes, std::string_view file);

[[nodiscard]] std::string print_plan(const vvm::Plan& plan, int axes);

}  // namespace paraiso::tuner
