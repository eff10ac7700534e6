// The memory that a run takes on a processor.
#pragma once

#include "tuner/workload.hpp"
#include "vvm/schedule/schedule.hpp"

namespace paraiso::tuner {

/// The peak of one rank's process, but for copies that need not wait for the disk. It plans the passes as a
/// solver would, which takes milliseconds. `schedule` is the plan's own, and the plan fits the grid.
[[nodiscard]] double peak_bytes(const Workload& workload, const vvm::Schedule& schedule,
                                const vvm::Plan& plan);

}  // namespace paraiso::tuner
