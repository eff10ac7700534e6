// Work on coarser grids.
//
// A *level* is a block that runs on the grid below its caller's, and may call itself. Its components are its
// results, its arguments, and then the uniform values that it takes from the finest grid. A chain of Argument
// nodes lists all but the results, the Descend node runs it, and an Outcome is a result on the caller's grid.
// Grid arguments go down as means, and results come up as means or by interpolation
// (`runtime/plan/levels.hpp`).
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "vvm/graph/program.hpp"

namespace paraiso::vvm {

/// The payload of a Descend to the level that holds it. Its chain lists only the arguments.
constexpr int kSameLevel = -1;

/// Stands for an argument while a level is built. `depth` counts the loops and levels around that.
Value level_argument(Graph& graph, int depth, int position, Type type, bool uniform);

/// The Outcome of each result.
[[nodiscard]] std::vector<Value> descend(Graph& graph, int level, std::span<const Value> arguments, Type real,
                                         std::size_t results);

struct ClosedLevel {
  int number = 0;              ///< Among the program's loops.
  std::vector<Value> outside;  ///< The uniform values that follow its arguments.
};

/// Adds a level to `loops`, unless that has the same one. If it has `ghosts`, its results are needed on
/// those, and are interpolated. Nothing if they read the cells of a finer grid, or hold a loop.
[[nodiscard]] std::optional<ClosedLevel> close_level(const Graph& graph, int depth,
                                                     std::span<const Value> arguments,
                                                     std::span<const Value> results,
                                                     const std::optional<Box>& ghosts,
                                                     std::vector<LoopBody>& loops);

}  // namespace paraiso::vvm
