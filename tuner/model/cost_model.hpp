// Predicts a plan's speed from its schedule and the machine's rates, without running anything.
#pragma once

#include <string>
#include <vector>

#include "toolchain/compiler.hpp"
#include "tuner/model/calibration.hpp"
#include "tuner/model/traffic.hpp"
#include "tuner/workload.hpp"
#include "vvm/schedule/schedule.hpp"

namespace paraiso::tuner {

using toolchain::Usage;

struct KernelEstimate {
  double seconds_per_cell = 0;  ///< Its share of a step, with all threads at work.
  std::string limit;            ///< In words, such as `arithmetic` or `memory bandwidth`.
  Usage usage;                  ///< The rest is of a GPU.
  double occupancy = 0;         ///< The share of a multiprocessor's threads that are resident.
  double bytes = 0;             ///< To and from memory.
  int kernels = 1;              ///< That a fused march stands for.
};

/// Of a vector loop, in seconds of one core for each cell of the grid.
struct LoopEstimate {
  std::string name;  ///< As knobs have it.
  int timer = 0;     ///< Its number in the C interface.
  double seconds = 0;
  double bound = 0;  ///< What its scarcest resource needs, which `limit` names.
  std::string limit;
};

struct Estimate {
  double cell_updates_per_second = 0;
  double bytes_per_cell = 0;            ///< To and from memory, in a step.
  std::vector<KernelEstimate> kernels;  ///< Of the step, in order.
  /// The share of a rank's time that goes neither to messages nor to its neighbours' cells.
  double efficiency = 1;
  std::vector<LoopEstimate> loops;  ///< A GPU has none.
};

/// On one rank, or for a rank's part as if nothing came from its neighbours. `schedule` is the plan's own.
[[nodiscard]] Estimate estimate_alone(const Workload& workload, const vvm::Schedule& schedule,
                                      const vvm::Plan& plan, const Calibration& rates = calibration());

/// The same on the workload's GPU. Registers are guessed, but for those in `usages`.
[[nodiscard]] Estimate estimate_on_gpu(const Workload& workload, const vvm::Schedule& schedule,
                                       const vvm::Plan& plan, const toolchain::Usages& usages);

/// On either back end, and any number of ranks. `traffic` is the plan's own too.
[[nodiscard]] Estimate estimate(const Workload& workload, const vvm::Schedule& schedule,
                                const vvm::Plan& plan, const Traffic& traffic,
                                const Calibration& rates = calibration(),
                                const toolchain::Usages& usages = {});

[[nodiscard]] inline std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a - 1) / b + 1; }

[[nodiscard]] inline std::int64_t tile_size(const Workload& workload, const vvm::Plan& plan, int axis) {
  const std::int64_t cells = workload.problem.cells[axis];
  return plan.tile[axis] == 0 ? cells : std::min(plan.tile[axis], cells);
}

}  // namespace paraiso::tuner
