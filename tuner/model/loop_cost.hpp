// What one vector loop costs a core whose data is at hand: its ports, its divider and its chains.
#pragma once

#include <algorithm>

#include "tuner/model/calibration.hpp"
#include "vvm/schedule/schedule.hpp"

namespace paraiso::tuner {

/// The model counts in vectors of this size, whatever the processor's are.
constexpr double kVectorBytes = 64;
/// Nothing is known of a `while`'s length, but one that is worth writing outweighs its loads and stores.
constexpr double kAssumedPasses = 16;
constexpr double kCoreOverlapLoss = 0.35;

/// `loss` is how much of the lesser of two costs still shows, though the processor overlaps them.
[[nodiscard]] inline double overlapped(double a, double b, double loss) {
  return std::max(a, b) + loss * std::min(a, b);
}

/// In seconds for each entry that the loop computes.
struct LoopCost {
  // No order of the work can beat any of these three.
  double arithmetic = 0;
  double divider = 0;
  double access = 0;

  double latency = 0;  ///< Waiting for chains.
  double total = 0;
};

struct LoopSetting {
  const Calibration& rates;
  double real_bytes = 0;
  double row_length = 0;
  double visits = 1;     ///< How often a cell is loaded and stored, for each step.
  bool gathers = false;  ///< Its arrays are interleaved by cells.
  bool looks_ahead = false;
};

[[nodiscard]] LoopCost loop_cost(const vvm::Graph& graph, const vvm::Kernel& kernel,
                                 const vvm::VectorLoop& loop, const LoopSetting& setting);

/// Whether it has a `while` that lanes leave at different passes.
[[nodiscard]] bool diverges(const vvm::Graph& graph, const vvm::Body& body);

/// The most values that are alive at once.
[[nodiscard]] int peak_pressure(const vvm::Graph& graph, const vvm::Body& body);

}  // namespace paraiso::tuner
