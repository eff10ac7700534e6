// Adds to a rank's own time what its exchanges and collectives take.
#include <cmath>

#include "tuner/model/cost_model.hpp"

namespace paraiso::tuner {
namespace {

/// A halo is packed and unpacked: two reads and two writes.
constexpr double kCopiesPerByte = 4;
/// Planning a tile's work, which shows only on a small grid.
constexpr double kSecondsPerPass = 1e-6;
/// A GPU's halos cross its bus at each end, and the host waits for it at each exchange and collective.
constexpr double kBusBandwidth = 25e9;
constexpr double kSecondsToMeetHost = 25e-6;

}  // namespace

Estimate estimate(const Workload& workload, const vvm::Schedule& schedule, const vvm::Plan& plan,
                  const Traffic& traffic, const Calibration& rates, const toolchain::Usages& usages) {
  const auto alone = [&](const Workload& own) {
    return plan.on_gpu() ? estimate_on_gpu(own, schedule, plan, usages)
                         : estimate_alone(own, schedule, plan, rates);
  };
  if (plan.ranks() == 1) return alone(workload);
  vvm::Problem part = workload.problem;
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis)
    part.cells[axis] = divide_up(part.cells[axis], plan.split[axis]);
  Estimate result = alone({workload.program, part, workload.threads, workload.cluster, workload.target});
  if (result.cell_updates_per_second == 0) return result;

  const runner::Link& link = workload.cluster.link;
  const double own = static_cast<double>(part.cell_count()) / result.cell_updates_per_second;
  const double passes = static_cast<double>(result.kernels.size()) / static_cast<double>(plan.time_block);
  const double rounds = std::ceil(std::log2(static_cast<double>(plan.ranks())));
  const double handling = plan.on_gpu() ? 2 * traffic.bytes / kBusBandwidth +
                                              (traffic.exchanges + traffic.collectives) * kSecondsToMeetHost
                                        : kCopiesPerByte * traffic.bytes / rates.cache_bandwidth[2];
  // Messages to different neighbours are taken to leave one after another.
  const double seconds = own * traffic.redundancy + passes * kSecondsPerPass +
                         (traffic.messages + traffic.collectives * rounds) * link.latency +
                         traffic.bytes / link.bandwidth + handling;
  result.cell_updates_per_second = static_cast<double>(workload.problem.cell_count()) / seconds;
  result.efficiency = own / seconds * static_cast<double>(workload.problem.cell_count()) /
                      static_cast<double>(part.cell_count()) / static_cast<double>(plan.ranks());
  for (KernelEstimate& kernel : result.kernels)
    kernel.seconds_per_cell *=
        static_cast<double>(part.cell_count()) / static_cast<double>(workload.problem.cell_count());
  return result;
}

}  // namespace paraiso::tuner
