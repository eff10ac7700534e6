// What trials.json says beyond speeds, so that a report can explain them without the recipe.
#pragma once

#include "tuner/space/plan_space.hpp"
#include "tuner/store/trials_file.hpp"

namespace paraiso::tuner {

/// The trial with the model's view of it, and its measured time by part.
[[nodiscard]] Json explained(const Trial& trial, const Workload& workload, PlanSpace& space);

/// The step's groups and stages, each with the earlier ones that it reads. It holds for every plan.
[[nodiscard]] Json graph_json(const vvm::Program& program);

/// The plan that a first program would have: every group stored, a pass for each kernel, and one slab for
/// each thread. It has the split and the blocks of `like`. Nothing if it does not fit the parts or the
/// memory.
[[nodiscard]] std::optional<vvm::Plan> plain_plan(const Workload& workload, const vvm::Plan& like);

/// Races a plan against a rival. Its speeds are then shares of the rival's, and it has none if the deadline
/// came first.
[[nodiscard]] Trial relative_trial(TrialRunner& trial_runner, const vvm::Plan& plan, const vvm::Plan& rival,
                                   base::Deadline deadline);

}  // namespace paraiso::tuner
