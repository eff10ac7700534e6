// The evolutionary search for the fastest plan. It knows plans only through the functions that it is given.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "tuner/search/race.hpp"

namespace paraiso::tuner {

struct Tuning {
  std::vector<Trial> ranking;  ///< The winner first, then the other finalists, then the rest.
  vvm::Plan start;

  [[nodiscard]] const Trial& best() const { return ranking.front(); }
  [[nodiscard]] const Trial& untuned() const;
};

struct Search {
  vvm::Plan start;  ///< Always measured, whatever the budget. It wins unless beaten by more than the spread.
  /// Of an earlier search, the best first. They are not tried again, but may breed.
  std::vector<Trial> earlier;
  std::vector<vvm::Plan> seeds;
  double budget_seconds = 0;
  /// A plan that is not among the trials, bred from the first few of them. Nothing if none is left.
  std::function<std::optional<vvm::Plan>(const std::vector<Trial>&)> breed;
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
