// Run-time loops in the graph.
//
// A loop's body is ordinary nodes that depend on its Variable leaves, so passes need not know about loops,
// and what does not depend on them is outside the loop already. A loop is tested at its end: its first
// variable says whether another pass is due. It is closed in one of two ways.
//
// If its body is pointwise, each cell runs it alone. A chain of Carry nodes lists the variables, the Loop
// node binds them, and a Result is a variable's last value. All three are pointwise, so they shift.
//
// Otherwise its body becomes a block of its own. A chain of Argument nodes lists that block's starting
// values, the Repeat node runs it, and an Outcome is a variable's last value, inside the grid.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "vvm/graph/program.hpp"

namespace paraiso::vvm {

struct Carried {
  Value variable;
  Value first;
  Value next;
};

/// `position` tells the variables of one loop apart. `extra` matters only if whole-grid work reads it.
Value variable(Graph& graph, int level, int position, Type type, bool uniform, const Offset& extra = {},
               SetId set = kNoSet);

/// The Result of each variable. Uniform ones have theirs only if all are uniform.
[[nodiscard]] std::vector<Value> close_cell_loop(Graph& graph, std::span<const Carried> variables, int site);

/// A scan has a chain of Carry nodes too, but no condition. It makes one pass for each entry along the axis,
/// from the side `start`. Gives the Outcome of each variable, which holds its value after every pass.
[[nodiscard]] std::vector<Value> close_scan(Graph& graph, std::span<const Carried> variables,
                                            const Border& border, Side start);
/// The variables of a Loop or a Scan, as seen from where it is read.
[[nodiscard]] std::vector<Carried> variables_of(const Graph& graph, const Value& loop);

/// What a Loop reads, at any depth, that is the same in all its passes.
[[nodiscard]] std::vector<Value> invariants_of(const Graph& graph, const Value& loop);

/// What the next values of a scan read that is none of its own.
[[nodiscard]] std::set<Value> scanned_values(const Graph& graph, std::span<const Carried> variables);

/// Values within a pass, without the bounds on what the loop changes.
struct Unbounded {
  std::vector<Value> values;
  bool lost_ghosts = false;  ///< A field that the loop leaves alone had a rule that reads what it changes.
};
/// Nothing if they still need whole-grid work. A wall counts as such unless `drops_walls`.
[[nodiscard]] std::optional<Unbounded> without_bounds(Graph& graph, std::span<const Value> values, int level,
                                                      bool drops_walls);

/// Adds the body to `loops`, and gives the Outcome of each variable. `fields` are those of the graph.
[[nodiscard]] std::vector<Value> close_grid_loop(Graph& graph, Components fields,
                                                 std::span<const Carried> variables,
                                                 std::span<const Value> checks, int site,
                                                 std::vector<LoopBody>& loops);

/// The starting value of each component of a Repeat's body, or the arguments of a Descend.
[[nodiscard]] std::vector<Value> arguments_of(const Graph& graph, const Node& repeat);

/// Empties the bodies that no block repeats.
void drop_unused_loops(Program& program);

[[nodiscard]] bool has_op(const Graph& graph, Op op);

}  // namespace paraiso::vvm
