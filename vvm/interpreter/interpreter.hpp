// The reference: evaluates a block node by node, each over the whole grid. It knows nothing of plans.
#pragma once

#include <cstdint>
#include <vector>

#include "vvm/graph/program.hpp"

namespace paraiso::vvm {

struct State {
  /// Each component's entries inside the grid, x fastest. A uniform one has one entry.
  std::vector<std::vector<Scalar>> components;
  std::vector<Component> declared;
  double time = 0;
  double time_step = 0;
  std::int64_t step_count = 0;
  /// Of those in a block, the one at the first site. The rest is then spoilt.
  std::optional<Failure> failure;
};

[[nodiscard]] State zero_state(const Program& program, const Problem& problem);

/// Applies the block's writes to `state` and returns its results. The clock is the caller's to advance.
std::vector<Scalar> interpret(const Program& program, const Block& block, const Problem& problem,
                              State& state);

}  // namespace paraiso::vvm
