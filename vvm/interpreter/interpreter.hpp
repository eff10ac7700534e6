// The reference: evaluates a block node by node, each over the whole grid. It knows nothing of plans.
#pragma once

#include <cstdint>
#include <vector>

#include "vvm/graph/program.hpp"
#include "vvm/graph/recording.hpp"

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
  const LoopBody* level = nullptr;  ///< Whose state it is, on a coarser grid.
};

[[nodiscard]] State zero_state(const Program& program, const Problem& problem);

/// A value of the program's Geometry on a box that is not empty, x fastest.
[[nodiscard]] std::vector<double> geometry_on(const Program& program, const Problem& problem,
                                              const Value& value, const Extents& begin, const Extents& end);

/// Those of the entries from `begin` up to `end` along an axis, on any spacing.
[[nodiscard]] std::vector<double> coordinates(const Program& program, const Problem& problem, int axis,
                                              bool at_faces, std::int64_t begin, std::int64_t end);

/// The entries' number at a coordinate, with a fraction: linear between two entries, and beyond the last two.
/// A periodic axis goes on.
[[nodiscard]] double entry_at(const Program& program, const Problem& problem, int axis, bool at_faces,
                              double coordinate);

/// Where the corners of cells lie in space, for a box of them that is not empty, x fastest.
[[nodiscard]] std::vector<Point> nodes_in_space(const Program& program, const Problem& problem,
                                                const Extents& begin, const Extents& end);

/// Applies the block's writes to `state` and returns its results. The clock is the caller's to advance.
std::vector<Scalar> interpret(const Program& program, const Block& block, const Problem& problem,
                              State& state);

}  // namespace paraiso::vvm
