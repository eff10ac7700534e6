// The part of a plan space that concerns several ranks.
#include <fmt/format.h>

#include <algorithm>

#include "tuner/space/plan_space.hpp"

namespace paraiso::tuner {
namespace {

constexpr std::size_t kMostSplits = 8;
/// Rows that are cut are slower to copy and to wrap.
constexpr vvm::Extents kCutWeights = {4, 2, 2};

std::vector<vvm::Extents> all_splits(std::int64_t ranks, int axes) {
  std::vector<vvm::Extents> splits;
  for (std::int64_t x = 1; x <= ranks; ++x) {
    for (std::int64_t y = 1; ranks % x == 0 && y <= ranks / x; ++y) {
      const vvm::Extents split = {x, y, ranks / x / y};
      if (x * y * split[2] == ranks &&
          std::all_of(split.begin() + axes, split.end(), [](auto count) { return count == 1; }))
        splits.push_back(split);
    }
  }
  return splits;
}

double cut_area(const vvm::Extents& split, const vvm::Extents& cells) {
  double area = 0;
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis)
    area += split[axis] == 1
                ? 0
                : static_cast<double>(kCutWeights[axis] * split[axis]) / static_cast<double>(cells[axis]);
  return area;
}

}  // namespace

std::int64_t PlanSpace::stages_per_pass(const vvm::Plan& plan) const {
  return std::max<std::int64_t>(plan.time_block * std::min<std::int64_t>(plan.stages, limits_.stages), 1);
}

const toolchain::Traffic& PlanSpace::traffic_of(const vvm::Plan& plan) {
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
    known->second =
        toolchain::traffic_of(workload_.program, schedule_of(plan), plan, workload_.problem.cells);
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
  if (plan.halo < stages_per_pass(plan))
    return fmt::format(
        "halo must be at least {}: no exchange can come within a pass, which has that many stages",
        stages_per_pass(plan));
  return toolchain::misfit(plan, traffic_of(plan).least_part, workload_.problem.cells);
}

std::vector<vvm::Extents> PlanSpace::fitting_splits() {
  if (const auto reason =
          workload_.cluster.ranks > 1 ? toolchain::why_single_rank(workload_.program) : std::nullopt)
    throw InputError(*reason);
  std::vector<vvm::Extents> splits = pinned_.contains("split")
                                         ? std::vector{base_.split}
                                         : all_splits(workload_.cluster.ranks, workload_.program.axes);
  std::ranges::stable_sort(
      splits, {}, [&](const vvm::Extents& split) { return cut_area(split, workload_.problem.cells); });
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
