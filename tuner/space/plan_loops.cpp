// The knobs that arrange a processor's loops.
#include <algorithm>
#include <numeric>
#include <utility>

#include "tuner/space/plan_space.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::tuner {
namespace {

using vvm::Cutting;

/// Pipelines, strips, and for huge loops pieces by length.
constexpr std::array<Cutting, 8> kCuttings = {{{},
                                               {.chain = 25, .strip = 0},
                                               {.chain = 32, .strip = 0},
                                               {.chain = 40, .strip = 0},
                                               {.chain = 40, .strip = 8},
                                               {.chain = 60, .strip = 8},
                                               {.cut = 150, .strip = 32},
                                               {.cut = 300, .strip = 32}}};
/// In instructions. A longer loop is limited by its streams, and not by its chains.
constexpr int kLongestChainedLoop = 1500;
/// In instructions. A core overlaps the turns of a shorter loop by itself.
constexpr int kShortestCutLoop = 60;
constexpr int kLightLoop = 30;
/// From here on, a grid is worth compiling for the length of its rows.
constexpr std::int64_t kLargeGrid = 1 << 19;
constexpr double kWorthArranging = 1.05;
/// The rows that a jam keeps in registers would have come from the second cache, which the model prices too
/// low.
constexpr double kJamGain = 1.03;
/// A loop gets knobs of its own only if they save this share of its time, and of the step's.
constexpr double kLeastLoopGain = 0.03;
constexpr double kLeastStepGain = 0.002;
/// In operations for each value. A group that costs more is hardly ever worth computing again.
constexpr int kMostInlinedWork = 4;

std::set<std::string> lean_groups(const vvm::Schedule& schedule) {
  std::set<std::string> lean;
  std::set<std::string> costly;
  for_each_kernel(schedule.routine(vvm::BlockId::Step),
                  [&](const vvm::Routine& owner, const vvm::Kernel& kernel) {
                    for (const vvm::RowLoop& row_loop : kernel.row_loops) {
                      const vvm::Work work = work_of(owner.block.graph, row_loop);
                      const bool is_lean = work.operations <= kMostInlinedWork * std::ssize(row_loop.kept) &&
                                           work.divisions + work.square_roots + work.transcendentals == 0;
                      (is_lean ? lean : costly).insert(row_loop.name);
                    }
                  });
  std::erase_if(lean, [&](const std::string& name) { return costly.contains(name); });
  return lean;
}

vvm::Plan cut_alike(vvm::Plan plan, const Cutting& cutting) {
  plan.cutting = cutting;
  plan.loop_knobs.clear();
  return plan;
}

}  // namespace

void PlanSpace::add_loop_genes() {
  if (limits_.has_windows) {
    add_gene({"jam", -1, {"false", "true"}, false});
    add_gene(
        {"width", -1, {"0", std::to_string(vvm::kLeastWidth)}, false});  // `normalised` fits it to the tile
  }
  if (limits_.longest_loop < kShortestCutLoop) return;
  std::vector<std::string> cuts = {"0"};
  for (const int length : {1200, 600, 300, 200, 150, 100, 60, 40}) {
    if (length < limits_.longest_loop) cuts.push_back(std::to_string(length));
  }
  add_gene({"chain", -1, {"0", "120", "80", "60", "40", "32", "25", "18"}, false});
  add_gene({"strip", -1, {"0", "4", "6", "8", "12", "16", "32"}, false});
  add_gene({"cut", -1, cuts, false});
}

std::vector<vvm::Plan> PlanSpace::cuttings_of(const vvm::Plan& plan, const Calibration& rates) {
  if (base_.on_gpu() || limits_.longest_loop < kShortestCutLoop) return {plan};
  std::map<double, vvm::Plan, std::greater<>> by_speed;  // the same speed means the same pieces
  for (const Cutting& cutting : kCuttings) {
    if (cutting.chain > 0 && limits_.longest_loop > kLongestChainedLoop) continue;
    const vvm::Plan other = normalised(with_knobs(cut_alike(plan, cutting), pinned_));
    if (holds(other)) by_speed.emplace(estimate(other, {}, rates).cell_updates_per_second, other);
  }
  std::vector<vvm::Plan> plans;
  for (const auto& [speed, other] : by_speed) plans.push_back(other);
  // Processors differ in whether strips or a pipeline suit them, so even a short search tries both.
  const auto rival = std::ranges::find_if(plans, [&](const vvm::Plan& other) {
    return other.cutting.cuts() && (other.cutting.strip == 0) != (plans[0].cutting.strip == 0);
  });
  if (rival != plans.end()) std::rotate(plans.begin() + 1, rival, rival + 1);
  return plans;
}

PlanSpace::Rated PlanSpace::with_best_loops(const Rated& peak, const Calibration& rates) {
  Rated best = peak;
  const auto can_vary = [&](std::string_view knob) {
    return std::ranges::count(genes_, knob, &Gene::knob) > 0;
  };
  // Cutting does what unrolling does for a long loop, and with fewer registers.
  std::vector<vvm::Plan> starts = {peak.plan};
  if (limits_.longest_loop >= kShortestCutLoop && can_vary("unroll")) starts[0].unroll = {1, 1, 1};
  if (can_vary("jam") && limits_.longest_loop <= kLongestChainedLoop)
    starts.emplace_back(vvm::Plan(starts[0])).jam = true;
  std::size_t unjammed_loops = 0;
  for (const vvm::Plan& start : starts) {
    const std::vector<vvm::Plan> plans = cuttings_of(start, rates);
    if (plans.empty() || !holds(plans[0])) continue;
    const Estimate own = estimate(plans[0], {}, rates);
    const bool joins_loops = own.loops.size() < std::exchange(unjammed_loops, own.loops.size());
    const double speed = own.cell_updates_per_second * (joins_loops ? kJamGain : 1);
    if (speed > std::max(best.speed, kWorthArranging * peak.speed)) best = {speed, plans[0]};
  }
  // Skewed tiles leave a light stencil waiting for its loads. Two vectors in two planes share most of them.
  if (best.plan.skew > 0 && workload_.program.axes == 3 && limits_.longest_loop <= kLightLoop &&
      best.plan.unroll[2] > 1 && can_vary("shuffle") && can_vary("unroll")) {
    best.plan.shuffle = true;
    best.plan.unroll = {2, 1, 2};
  }
  if (workload_.problem.cell_count() >= kLargeGrid && best.plan.fusion == vvm::Placement::Window) {
    if (can_vary("width")) best.plan.width = vvm::kLeastWidth;
    // Pieces leave each row and come back to it, so the processor's own prefetching loses track.
    if (can_vary("lookahead") && best.plan.cutting.cuts() && best.plan.lookahead == 0)
      best.plan.lookahead = 1;
  }
  return {best.speed, normalised(best.plan)};
}

PlanSpace::Rated PlanSpace::with_best_places(Rated best, const Calibration& rates) {
  if (base_.on_gpu() || !has_long_windowed_loops() || limits_.longest_loop > kLongestChainedLoop ||
      workload_.problem.cell_count() < kLargeGrid)
    return best;
  for (const std::string& group : lean_groups(schedule_of(best.plan))) {
    const auto gene = std::ranges::find(genes_, std::string(vvm::kPlacePrefix) + group, &Gene::knob);
    if (gene == genes_.end()) continue;
    const vvm::Plan other = with_value(best.plan, *gene, "inline");
    const auto speed = [&](const vvm::Plan& plan) {
      return estimate(plan, {}, rates).cell_updates_per_second;
    };
    if (!holds(other)) continue;
    // Any gain will do, since the model prices a window's rows too low.
    if (const double gain = speed(other) / speed(best.plan); gain > 1) best = {gain * best.speed, other};
  }
  return best;
}

vvm::Plan PlanSpace::best_of_each_loop(const std::vector<Trial>& trials, const Calibration& rates) {
  struct Seconds {
    double measured = 0;
    double predicted = 0;
  };
  const auto seconds_in = [&](const Trial& trial) {
    std::map<std::string, Seconds> seconds;
    for (const LoopEstimate& loop : estimate(trial.plan, {}, rates).loops) {
      seconds[loop.name].measured += trial.profile.loops[loop.timer] / trial.speed();
      seconds[loop.name].predicted += loop.seconds;
    }
    return seconds;
  };
  // A step that was taken in full times no loops.
  const auto is_timed = [](const Trial& trial) {
    return trial.speed() > 0 && std::reduce(trial.profile.loops.begin(), trial.profile.loops.end()) > 0.5;
  };
  const Trial& leader = trials.front();
  vvm::Plan plan = leader.plan;
  if (!is_timed(leader)) return plan;
  std::map<std::string, Seconds> to_beat = seconds_in(leader);
  for (auto& [loop, seconds] : to_beat)
    seconds.measured -= std::max(kLeastLoopGain * seconds.measured, kLeastStepGain / leader.speed());
  for (const Trial& trial : trials) {
    if (!is_timed(trial) || cut_alike(trial.plan, {}) != cut_alike(plan, {})) continue;
    for (const auto& [loop, seconds] : seconds_in(trial)) {
      // The same prediction means the same pieces, so any gain is noise.
      if (seconds.measured >= to_beat[loop].measured || seconds.predicted == to_beat[loop].predicted)
        continue;
      to_beat[loop] = seconds;
      plan.set_cutting_of(loop, trial.plan.cutting_of(loop));
    }
  }
  return plan;
}

}  // namespace paraiso::tuner
