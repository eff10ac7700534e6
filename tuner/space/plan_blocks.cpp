// The part of a plan space that concerns a GPU.

#include "tuner/space/plan_space.hpp"
#include "vvm/schedule/marches/march.hpp"

namespace paraiso::tuner {
namespace {

/// For the uniform values of a march.
constexpr int kSpareSharedBytes = 4096;

/// In instructions.
constexpr int kLoopThatMaySpill = 40;
constexpr int kLoopThatSpills = 1000;

/// The last is the one that holds the widest halo.
std::vector<std::string> blocks_for(int axes) {
  if (axes < 3) return {"64x1x1", "128x1x1", "256x1x1", "512x1x1"};
  return {"32x4x1",  "16x8x1",  "64x2x1",  "32x6x1",  "16x16x1", "32x8x1",  "64x4x1",
          "20x16x1", "24x16x1", "32x12x1", "28x16x1", "64x8x1",  "32x16x1", "32x32x1"};
}

std::vector<std::string> unrolls_for(int axes) {
  if (axes < 3) return {"1", "2", "4"};
  return {"1x1x1", "1x2x1", "1x4x1", "2x4x1"};
}

}  // namespace

void PlanSpace::add_gpu_genes() {
  const int axes = workload_.program.axes;
  add_gene({"block", -1, blocks_for(axes)});
  add_gene({"unroll", 0, {"1", "2", "4"}});
  if (limits_.longest_loop > kLoopThatMaySpill) add_gene({"resident", -1, {"0", "1", "2", "3", "4"}});
  if (limits_.longest_loop > kLoopThatSpills) add_gene({"cut", -1, {"0", "1000", "300"}});
  add_gene({"stream", -1, {"false", "true"}, false});
  if (axes == 1) return;
  if (axes == 3) add_gene({"unroll", 1, {"1", "2", "3", "4", "6", "8"}});
  add_gene({"unroll", axes - 1, {"1", "2", "4"}, false});
  add_gene({"prefetch", -1, {"false", "true"}});
  add_gene({"tile", axes - 1, {"0", "256", "128", "64", "32", "16", "8"}, false});
  add_gene({"pad", -1, {"0", "32"}, false});
}

std::optional<std::string> PlanSpace::why_illegal(const vvm::Plan& plan) {
  const vvm::Schedule& schedule = schedule_of(plan);
  const int room = workload_.target.gpu.shared_bytes_per_block() - kSpareSharedBytes;
  return plan.on_gpu() ? vvm::why_illegal(workload_.program, schedule, plan, room)
                       : vvm::why_illegal(workload_.program, schedule, plan);
}

vvm::Plan PlanSpace::with_fitting_blocks(const vvm::Plan& plan) {
  const int axes = workload_.program.axes;
  const auto shaped = [&](const vvm::Knobs& knobs) {
    return normalised(with_knobs(with_knobs(plan, knobs), pinned_));
  };
  for (const std::string& fusion :
       std::vector<std::string>{knobs_of(plan, axes).at("fusion"), "inline", "store"}) {
    Rated best{-1};
    for (const std::string& block : blocks_for(axes)) {
      for (const std::string& unroll : unrolls_for(axes)) {
        const vvm::Plan other = shaped({{"fusion", fusion}, {"block", block}, {"unroll", unroll}});
        if (why_illegal(other)) continue;
        const double speed =
            estimate_on_gpu(workload_, schedule_of(other), other, {}).cell_updates_per_second;
        if (speed > best.speed) best = {speed, other};
      }
    }
    if (best.speed >= 0) return best.plan;
  }
  return shaped({{"block", blocks_for(axes).back()}});
}

}  // namespace paraiso::tuner
