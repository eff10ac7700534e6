// What makes a vector wait for itself: the passes of a `while`, and the steps of an ensemble.
#pragma once

#include "vvm/schedule/schedule.hpp"

namespace paraiso::tuner {

/// In vector operations, for one vector of a row loop with its neighbours in flight.
struct ChainCost {
  double passes = 1;   ///< How many times its work is taken to be done.
  double latency = 0;  ///< Below which a pass cannot go.
  bool diverges = false;
};

/// Nothing is known of a loop's length, but one that is worth writing outweighs its loads and stores.
constexpr double kAssumedPasses = 16;

/// The most values that are alive at once.
[[nodiscard]] int peak_pressure(const vvm::Graph& graph, const vvm::Body& body);

[[nodiscard]] ChainCost chain_cost(const vvm::Graph& graph, const vvm::Kernel& kernel,
                                   const vvm::RowLoop& row_loop);

}  // namespace paraiso::tuner
