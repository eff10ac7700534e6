// The machine's rates, for the cost model.
#pragma once

#include <array>

#include "toolchain/machine.hpp"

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

/// For a probe of memory on so many cores: enough to overflow their shared caches, if there is the memory.
[[nodiscard]] std::int64_t overflowing_bytes(const toolchain::Machine& machine, int caches, int cores);

/// Measured once for a processor and a count of its cores, in a fraction of a second, and then read from the
/// cache folder.
[[nodiscard]] const Calibration& calibration();

}  // namespace paraiso::tuner
