// The order in which a search tries plans.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "tuner/space/plan_space.hpp"

namespace paraiso::tuner {

/// The model's plans; the knobs that need no compiling; the leader's loops cut in each way, and the best of
/// each loop together; every layout; and then bred plans, but for the time that it takes to move each knob of
/// the leader.
class Itinerary {
 public:
  Itinerary(PlanSpace& space, std::vector<vvm::Plan> seeds, const Calibration& rates = calibration())
      : space_(space), rates_(rates), queue_(std::move(seeds)) {}

  /// It is tried after the layouts.
  void add_rival(const vvm::Plan& plan) { rivals_.push_back(plan); }

  /// As `Search::propose`.
  [[nodiscard]] std::vector<vvm::Plan> propose(const std::vector<Trial>& trials, double seconds_left);

 private:
  enum class Leg : std::uint8_t { Seeds, Settings, Cuttings, Combination, Layouts, Breeding, Sweep };

  /// Fills the queue, or moves on to another leg. False once nothing is left.
  bool advance(const std::vector<Trial>& trials, double seconds_left);
  [[nodiscard]] std::vector<vvm::Plan> brood(const std::vector<Trial>& trials);
  /// Of the leader, those that this sweep has not made.
  [[nodiscard]] std::vector<Move> moves_left(const std::vector<Trial>& trials) const;
  /// Queues the moves, and counts the first as made. False if there are none.
  bool queue_moves(const std::vector<Move>& moves);
  /// Of `moves_left`, those that need no compiling, with the model's favourite first.
  [[nodiscard]] std::vector<Move> settings_left(const std::vector<Trial>& trials);

  PlanSpace& space_;
  const Calibration& rates_;
  std::vector<vvm::Plan> queue_;
  std::vector<vvm::Plan> rivals_;
  Leg leg_ = Leg::Seeds;
  double budget_ = 0;
  double first_seconds_ = 0;  ///< What it took to compile and measure the first plan.
  int proposals_ = 0;
  int proposals_before_sweep_ = 0;
  std::set<std::string> swept_;
};

}  // namespace paraiso::tuner
