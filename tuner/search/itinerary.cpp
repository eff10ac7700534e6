#include "tuner/search/itinerary.hpp"

#include <algorithm>
#include <map>

namespace paraiso::tuner {
namespace {

/// Of the time, by when each leg must end.
constexpr double kSeedsShare = 0.25;
constexpr double kSettingsShare = 0.45;
constexpr double kCuttingsShare = 0.65;
/// As many as may be compiled side by side.
constexpr std::size_t kLookAhead = 8;
constexpr int kBrood = 3;
/// A move that the model cannot see seldom gains, so it waits behind those that are predicted to lose a
/// little.
constexpr double kUnseenMove = 0.8;

bool is_tried(const std::vector<Trial>& trials, const vvm::Plan& plan) {
  return std::ranges::find(trials, plan, &Trial::plan) != trials.end();
}

}  // namespace

std::vector<vvm::Plan> Itinerary::brood(const std::vector<Trial>& trials) {
  std::vector<vvm::Plan> children;
  for (int birth = 0; birth < kBrood; ++birth) {
    if (const auto child = space_.breed(trials, rates_)) children.push_back(*child);
  }
  return children;
}

std::vector<Move> Itinerary::moves_left(const std::vector<Trial>& trials) const {
  std::vector<Move> moves = space_.moves_from(trials.front().plan);
  std::erase_if(
      moves, [&](const Move& move) { return swept_.contains(move.change) || is_tried(trials, move.plan); });
  // The others have had a leg of their own, and time may run out.
  std::ranges::stable_partition(
      moves, [&](const Move& move) { return move.plan.code_knobs() != trials.front().plan.code_knobs(); });
  return moves;
}

bool Itinerary::queue_moves(const std::vector<Move>& moves) {
  if (moves.empty()) return false;
  swept_.insert(moves.front().change);
  for (const Move& move : moves) queue_.push_back(move.plan);
  return true;
}

std::vector<Move> Itinerary::settings_left(const std::vector<Trial>& trials) {
  std::multimap<double, Move, std::greater<>> by_speed;
  const vvm::Plan& leader = trials.front().plan;
  const double leaders = space_.estimate(leader, {}, rates_).cell_updates_per_second;
  for (const Move& move : moves_left(trials)) {
    if (move.plan.code_knobs() != leader.code_knobs() || !space_.holds(move.plan)) continue;
    const double speed = space_.estimate(move.plan, {}, rates_).cell_updates_per_second;
    // The model counts on a part of the shared cache, and there may be room for a taller tile.
    const bool is_taller = leader.tile[1] > 0 && move.plan.tile[1] == 2 * leader.tile[1];
    by_speed.emplace(is_taller          ? std::max(speed, leaders)
                     : speed == leaders ? kUnseenMove * speed
                                        : speed,
                     move);
  }
  std::vector<Move> moves;
  for (const auto& [speed, move] : by_speed) moves.push_back(move);
  return moves;
}

bool Itinerary::advance(const std::vector<Trial>& trials, double seconds_left) {
  const vvm::Plan& leader = trials.front().plan;
  switch (leg_) {
    case Leg::Seeds:
    case Leg::Settings:
      leg_ = Leg::Settings;
      if (seconds_left > (1 - kSettingsShare) * budget_ && queue_moves(settings_left(trials))) return true;
      leg_ = Leg::Cuttings;
      queue_ = space_.cuttings_of(leader, rates_);
      return true;
    case Leg::Cuttings:
      leg_ = Leg::Combination;
      queue_ = {space_.best_of_each_loop(trials, rates_)};
      return true;
    case Leg::Combination:
      leg_ = Leg::Layouts;
      queue_ = space_.layouts_of(leader);
      queue_.insert(queue_.begin(), space_.with_deepest_unroll(leader));
      queue_.insert(queue_.end(), rivals_.begin(), rivals_.end());
      return true;
    case Leg::Layouts:
    case Leg::Breeding: {
      const double seconds_each = (budget_ - seconds_left) / std::max(proposals_, 1);
      swept_.clear();
      // Half as much again, for the leaders that the sweep itself finds.
      if (seconds_left > 1.5 * seconds_each * static_cast<double>(moves_left(trials).size()))
        queue_ = brood(trials);
      leg_ = queue_.empty() ? Leg::Sweep : Leg::Breeding;
      proposals_before_sweep_ = proposals_;
      return true;
    }
    case Leg::Sweep:
      if (queue_moves(moves_left(trials))) return true;
      leg_ = Leg::Breeding;
      queue_ = {space_.best_of_each_loop(trials, rates_)};
      if (proposals_ > proposals_before_sweep_) return true;
      queue_ = brood(trials);
      return !queue_.empty();
  }
  return false;
}

std::vector<vvm::Plan> Itinerary::propose(const std::vector<Trial>& trials, double seconds_left) {
  if (budget_ == 0) first_seconds_ = std::ranges::max(trials, {}, &Trial::seconds).seconds.value_or(0);
  budget_ = std::max(budget_, seconds_left);
  const double spent = 1 - seconds_left / budget_;
  // Each move of a sweep starts from the leader of the moment.
  if (leg_ == Leg::Sweep || leg_ == Leg::Settings || (leg_ == Leg::Seeds && spent > kSeedsShare) ||
      (leg_ == Leg::Cuttings && spent > kCuttingsShare))
    queue_.clear();
  // A new plan would take about as long to compile as the first did.
  if (seconds_left < first_seconds_) {
    if (const auto moves = settings_left(trials); !moves.empty()) return {moves.front().plan};
  }
  while (true) {
    std::vector<vvm::Plan> next;
    for (auto plan = queue_.begin(); plan != queue_.end() && next.size() < kLookAhead;) {
      if (!is_tried(trials, *plan) && space_.holds(*plan)) {
        next.push_back(*plan++);
      } else {
        plan = leg_ == Leg::Sweep && next.empty() ? queue_.end() : queue_.erase(plan);
      }
    }
    if (!next.empty()) {
      ++proposals_;
      return next;
    }
    queue_.clear();
    if (!advance(trials, seconds_left)) return {};
  }
}

}  // namespace paraiso::tuner
