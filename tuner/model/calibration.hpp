// The machine's rates, for the cost model.
#pragma once

#include <array>

namespace paraiso::tuner {

struct Calibration {
  // Of one core, in doubles per second.
  double operations = 0;
  double divisions = 0;
  double square_roots = 0;
  /// Of one core, in bytes per second, from the first, second and third cache.
  std::array<double, 3> cache_bandwidth{};
  /// In bytes per second: what a stencil can draw on one core, and on all.
  double core_memory_bandwidth = 0;
  double memory_bandwidth = 0;
  double hertz = 3e9;
  double vector_bytes = 64;
};

/// Measured once per processor, in a fraction of a second, and then read from the cache folder.
[[nodiscard]] const Calibration& calibration();

}  // namespace paraiso::tuner
