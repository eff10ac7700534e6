// From plans that have been measured to new ones.
#include <fmt/format.h>

#include <algorithm>

#include "tuner/space/plan_space.hpp"

namespace paraiso::tuner {
namespace {

using vvm::Plan;

constexpr std::size_t kParents = 6;
constexpr int kLitter = 4;
constexpr int kMostBirths = 400;
/// The model is wrong by about this much, so it should not always have its way.
constexpr double kModelDoubt = 0.15;
/// A plan that needs compiling takes the time of several that do not.
constexpr double kCompilePenalty = 0.92;

/// The next size of tile often gains too little to be told from noise.
bool is_twice(const std::string& size, const std::string& other) {
  return std::stoll(size) == 2 * std::stoll(other);
}

}  // namespace

std::vector<Move> PlanSpace::moves_from(const Plan& plan) const {
  std::vector<Move> moves;
  for (const Gene& gene : genes_) {
    const auto position = std::ranges::find(gene.values, value_of(plan, gene)) - gene.values.begin();
    for (int other = 0; other < std::ssize(gene.values); ++other) {
      // So few values have no order. A tile that spans its axis recomputes nothing, so it may beat its
      // neighbour.
      const bool is_near =
          gene.values.size() <= 3 || std::abs(other - position) == 1 || (gene.knob == "skew" && other == 0) ||
          (gene.knob == "tile" && (other == 0 || is_twice(gene.values[other], value_of(plan, gene))));
      if (other == position || !is_near) continue;
      moves.push_back(
          {fmt::format("{} {} {}", gene.knob, gene.axis, other), with_value(plan, gene, gene.values[other])});
    }
  }
  return moves;
}

std::vector<Plan> PlanSpace::layouts_of(const Plan& plan) const {
  std::vector<Plan> plans;
  if (const auto gene = std::ranges::find(genes_, "layout", &Gene::knob); gene != genes_.end()) {
    for (const std::string& layout : gene->values) plans.push_back(with_value(plan, *gene, layout));
  }
  return plans;
}

Plan PlanSpace::with_deepest_unroll(const Plan& plan) const {
  const auto gene = std::ranges::find_if(genes_, [&](const Gene& each) {
    return each.knob == "unroll" && each.modelled && each.axis > 0 && each.axis == workload_.program.axes - 1;
  });
  return gene == genes_.end() ? plan : with_value(plan, *gene, gene->values.back());
}

Plan PlanSpace::mutated(const Plan& plan) {
  const Gene& gene = genes_[random_() % genes_.size()];
  const auto size = std::ssize(gene.values);
  const auto position =
      std::find(gene.values.begin(), gene.values.end(), value_of(plan, gene)) - gene.values.begin();
  const int stride = (1 + std::geometric_distribution<int>(0.5)(random_)) * (random_() % 2 == 0 ? 1 : -1);
  const bool jumps = position == size || position + stride < 0 || position + stride >= size;
  return with_value(plan, gene, gene.values[jumps ? random_() % size : position + stride]);
}

std::optional<Plan> PlanSpace::breed(const std::vector<Trial>& trials, const Calibration& rates) {
  const auto parent = [&]() -> const Plan& {
    const std::size_t place = std::geometric_distribution<std::size_t>(0.5)(random_);
    return trials[place % std::min(kParents, trials.size())].plan;
  };
  // Passes of another depth want other tiles, so the best of each depth gets a chance to improve.
  const auto niche_leader = [&]() -> const Plan& {
    const Plan& member = trials[random_() % trials.size()].plan;
    const auto is_alike = [&](const Trial& each) {
      return each.plan.time_block == member.time_block && each.plan.stages == member.stages;
    };
    return std::find_if(trials.begin(), trials.end(), is_alike)->plan;
  };
  const auto any_trial = [&](const auto& test) { return std::any_of(trials.begin(), trials.end(), test); };
  std::optional<Plan> best;
  double best_promise = 0;
  for (int birth = 0, born = 0; !genes_.empty() && birth < kMostBirths && born < kLitter; ++birth) {
    const Plan& mother = random_() % 4 == 0 ? niche_leader() : parent();
    Plan child = mother;
    if (random_() % 4 == 0) {
      const Plan& father = parent();
      for (const Gene& gene : genes_)
        child = random_() % 2 == 0 || value_of(child, gene) == value_of(father, gene)
                    ? child
                    : with_value(child, gene, value_of(father, gene));
    } else {
      for (int changes = 1 + std::geometric_distribution<int>(0.6)(random_); changes > 0; --changes)
        child = mutated(child);
    }
    if (any_trial([&](const Trial& trial) { return trial.plan == child; }) || !holds(child)) continue;
    ++born;
    const bool compiled =
        any_trial([&](const Trial& trial) { return trial.plan.code_knobs() == child.code_knobs(); });
    // The model judges only the change, since the mother's own speed is known better.
    const double gain = (estimate(child, {}, rates).cell_updates_per_second + 1) /
                        (estimate(mother, {}, rates).cell_updates_per_second + 1);
    const double promise = gain * (compiled ? 1 : kCompilePenalty) *
                           std::lognormal_distribution<double>(0, kModelDoubt)(random_);
    if (promise > best_promise) std::tie(best_promise, best) = std::pair(promise, child);
  }
  return best;
}

}  // namespace paraiso::tuner
