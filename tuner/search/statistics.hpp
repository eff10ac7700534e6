// Summaries of timings that one disturbed run does not move.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace paraiso::tuner {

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
