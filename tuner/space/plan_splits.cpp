// The part of a plan space that concerns several ranks.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/plan/decomposition.hpp"
#include "runtime/plan/splits.hpp"
#include "tuner/space/plan_space.hpp"

namespace paraiso::tuner {
namespace {

constexpr std::size_t kMostSplits = 8;

}  // namespace

std::int64_t PlanSpace::stages_per_pass(const vvm::Plan& plan) const {
  return std::max<std::int64_t>(plan.time_block * std::min<std::int64_t>(plan.stages, limits_.stages), 1);
}

const Traffic& PlanSpace::traffic_of(const vvm::Plan& plan) {
  vvm::Plan key{.fusion = plan.fusion,
                .places = plan.places,
                .skip = plan.skip,
                .stages = plan.stages,
                .time_block = plan.time_block,
                .split = plan.split,
                .halo = plan.halo};
  key.tile[0] = plan.tile[0] == 0 || plan.tile[0] >= workload_.problem.cells[0] ? 0 : 1;
  const auto [known, is_new] = traffics_.try_emplace(plan.ranks() == 1 ? "" : to_text(key, vvm::kMaxAxes));
  if (is_new)
    known->second = tuner::traffic_of(workload_.program, schedule_of(plan), plan, workload_.problem.cells);
  return known->second;
}

std::optional<std::string> PlanSpace::why_illegal_on_ranks(const vvm::Plan& plan) {
  const int ranks = workload_.cluster.ranks;
  if (plan.ranks() != ranks) {
    return fmt::format("split={} is for {} ranks, but there {}; see --ranks",
                       vvm::to_text(plan.split, vvm::kMaxAxes), plan.ranks(),
                       ranks == 1 ? "is one" : fmt::format("are {}", ranks));
  }
  if (ranks == 1) return std::nullopt;
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
    if (plan.split[axis] > 1 && schedule_of(plan).description->slides[axis])
      return runtime::why_unsplit(axis);
  }
  if (plan.skew > 0 && plan.split[0] > 1) return "skew keeps rows whole, so split cannot cut x";
  if (plan.halo < stages_per_pass(plan))
    return fmt::format(
        "halo must be at least {}: no exchange can come within a pass, which has that many stages",
        stages_per_pass(plan));
  return misfit(plan, traffic_of(plan).least_part, workload_.problem.cells);
}

std::vector<vvm::Extents> PlanSpace::fitting_splits() {
  if (const auto reason =
          workload_.cluster.ranks > 1 ? vvm::why_single_rank(workload_.program) : std::nullopt)
    throw InputError(*reason);
  std::vector<vvm::Extents> splits =
      pinned_.contains("split")
          ? std::vector{base_.split}
          : runtime::splits_of(workload_.problem.cells, workload_.program.axes, workload_.cluster.ranks);
  std::vector<vvm::Extents> fitting;
  std::vector<std::string> reasons;
  for (auto split = splits.begin(); split != splits.end() && fitting.size() < kMostSplits; ++split) {
    vvm::Plan plan = base_;
    plan.split = *split;
    const std::optional<std::string> reason = why_illegal_on_ranks(plan);
    if (!reason) fitting.push_back(*split);
    if (reason && reasons.size() < vvm::kMaxAxes && std::ranges::count(reasons, *reason) == 0)
      reasons.push_back(*reason);
  }
  if (!fitting.empty()) return fitting;
  throw InputError(fmt::format(
      "{}{}", splits.size() > 1 ? fmt::format("no split over {} ranks fits: ", workload_.cluster.ranks) : "",
      fmt::join(reasons, "; ")));
}

}  // namespace paraiso::tuner
