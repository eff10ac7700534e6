// Contestants timed in turns, which is the only fair way on a machine whose speed drifts.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "tuner/measure/trial_runner.hpp"

namespace paraiso::tuner {

struct Trial {
  vvm::Plan plan;
  Verdict verdict = Verdict::Correct;
  std::string fault;
  /// In cell updates per second, with the machine's drift taken out.
  std::vector<double> speeds;
  bool finalist = false;          ///< Its speeds are from the last race, with the other finalists.
  bool tied = false;              ///< With the winner: the difference is within the spread.
  Profile profile;                ///< As of its latest measurement.
  std::optional<double> seconds;  ///< Into the search, when it was first measured.

  [[nodiscard]] double speed() const;
  /// How uncertain that is, as a share of it.
  [[nodiscard]] double spread() const;
  [[nodiscard]] bool beats(const Trial& other) const;
};

/// Gives each correct trial `rounds` new speeds, or as many whole rounds as there is time for, and returns
/// how many. `measure(n)` times trial n once. With no round, the speeds stay as they were.
int race(const std::vector<Trial*>& trials, int rounds,
         const std::function<Measurement(std::size_t)>& measure);

/// 0 if there are no values.
inline double median(std::vector<double> values) {
  if (values.empty()) return 0;
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// The median distance from the median, as a share of the median.
inline double relative_spread(std::vector<double> values) {
  const double centre = median(values);
  for (double& value : values) value = std::abs(value / centre - 1);
  return median(values);
}

}  // namespace paraiso::tuner
