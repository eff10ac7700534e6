// A solver's tables, as the planning of cycles sees them.
#pragma once

#include "runtime/plan/run_plan.hpp"

namespace paraiso::runtime {

[[nodiscard]] Job job_of(const Task& task);
[[nodiscard]] Outline outline_of(const Description& description, const RoutineInfo& routine);

}  // namespace paraiso::runtime
