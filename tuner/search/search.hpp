// The evolutionary search for the fastest plan. It knows plans only through the functions that it is given.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "tuner/search/race.hpp"

namespace paraiso::tuner {

struct Tuning {
  std::vector<Trial> ranking;  ///< The fastest first.
  vvm::Plan start;

  [[nodiscard]] const Trial& best() const { return ranking.front(); }
  [[nodiscard]] const Trial& untuned() const;
};

struct Search {
  vvm::Plan start;  ///< Always measured, whatever the budget.
  /// Of an earlier search, the best first. They are not tried again, but may breed.
  std::vector<Trial> earlier;
  double budget_seconds = 0;
  /// The plan to try next, which is not among the trials, and then those that are likely to follow it. None
  /// if none is left. The first trial is the leader.
  std::function<std::vector<vvm::Plan>(const std::vector<Trial>&, double seconds_left)> propose;
  /// May compile some of those side by side, while nothing is being timed.
  std::function<void(const std::vector<vvm::Plan>&, base::Deadline)> prepare = [](const auto&,
                                                                                  base::Deadline) {};
  std::function<Measurement(const vvm::Plan&, base::Deadline)> measure;
  /// Hears that a plan will not be measured again soon.
  std::function<void(const vvm::Plan&)> retire = [](const vvm::Plan&) {};
  /// Hears of each new trial, and whether it now leads.
  std::function<void(const Trial&, bool leads)> report = [](const Trial&, bool) {};
  base::Clock::time_point began = base::Clock::now();  ///< What the trials' seconds count from.
};

/// Races each new plan against the leader, until the plans or the time run out or Ctrl-C is pressed, and
/// then the best against each other. Throws InternalError if the start is wrong.
[[nodiscard]] Tuning tune(const Search& search);

}  // namespace paraiso::tuner
