// Trials as JSON: the contents of trials.json, and the answers of `tune --json` and `compare --json`.
#pragma once

#include <nlohmann/json.hpp>

#include "base/json.hpp"
#include "tuner/search/search.hpp"
#include "tuner/space/plan_space.hpp"

namespace paraiso::tuner {

constexpr int kTrialsVersion = 1;

using base::Json;

[[nodiscard]] Json to_json(const vvm::Plan& plan, int axes);
[[nodiscard]] vvm::Plan plan_from(const Json& json);
[[nodiscard]] Json to_json(const Trial& trial, int axes);
[[nodiscard]] Json cells_json(const vvm::Program& program, const vvm::Problem& problem);

/// What every trials.json starts with: its version, the problem and the machine.
[[nodiscard]] Json trials_heading(const Workload& workload, const std::string& compiler);

[[nodiscard]] Json to_json(const Tuning& tuning, const Workload& workload,
                           const toolchain::Compiler& compiler);

/// Throws if the JSON is not a tuning of this version.
[[nodiscard]] std::vector<Trial> trials_from(const Json& tuning);

/// The trial with the model's view of it, and its measured time by part.
[[nodiscard]] Json explained(const Trial& trial, const Workload& workload, PlanSpace& space);

/// The step's groups and stages, each with the earlier ones that it reads. It holds for every plan.
[[nodiscard]] Json graph_json(const vvm::Program& program);

/// The plan that a first program would have: every group stored, a pass for each kernel, and one slab for
/// each thread. It has the split and the blocks of `like`. Nothing if it does not fit the parts or the
/// memory.
[[nodiscard]] std::optional<vvm::Plan> plain_plan(const Workload& workload, const vvm::Plan& like);

/// Races a plan against a rival. Its speeds are shares of the rival's, or none if the deadline came first.
[[nodiscard]] Trial relative_trial(TrialRunner& trial_runner, const vvm::Plan& plan, const vvm::Plan& rival,
                                   base::Deadline deadline);

}  // namespace paraiso::tuner
