// Sets of points in the graph.
//
// A *point value* has an entry for each point of one set. Pointwise nodes take it as they take a grid value,
// but it has no offsets. A Locate says in which cell each point is, and a Spot where it lies among the
// entries of one place. Through a Spot, a Sample reads a grid value, and a Deposit makes one.
#pragma once

#include "vvm/graph/program.hpp"

namespace paraiso::vvm {

/// What the payload of a Spot, a Sample or a Deposit says.
struct Stencil {
  int width = 2;
  int axes = 1;
  AxisSet staggered = 0;
  AxisSet extrapolated = 0;  ///< Along these a linear Sample reads no ghosts.

  [[nodiscard]] static Stencil of(const Node& node);
  [[nodiscard]] std::int64_t payload() const {
    return width << 9 | axes << 6 | staggered << 3 | extrapolated;
  }
  [[nodiscard]] int width_along(int axis) const { return axis < axes ? width : 1; }
  /// The entries that a point may read, from its cell.
  [[nodiscard]] Box reach() const;
  /// Those that any point may read of a value with these `extra` ones.
  [[nodiscard]] Box box(const Offset& extra) const;
};

/// Counts from 0, as i32.
Value point_index(Graph& graph, SetId set);
/// The i32 `cells` must be inside the grid.
Value locate(Graph& graph, SetId set, const std::array<Value, kMaxAxes>& cells);
/// Each real offset is from the entry that has the cell's number: at most a half either way, or along a
/// staggered axis from 0 to 1.
Value spot(Graph& graph, Value located, const std::array<Value, kMaxAxes>& offsets, const Stencil& stencil);
Value sample(Graph& graph, Value value, const Offset& extra, Value spot);
/// The sum of the weighted `charges` at each entry, as `runtime/plan/deposits.hpp` spreads them.
Value deposit(Graph& graph, Value charges, Value spot);

/// As Graph::histogram.
Value point_sums(Graph& graph, Value bin, Value weight, SetId set, int bins);
/// As Graph::reduce.
Value reduce_points(Graph& graph, Op op, Value value, SetId set);

/// Whether a step finds the set's points in the same cells throughout, and each time.
[[nodiscard]] bool rests_in(const Program& program, const Block& step, SetId set);
/// The step, which first reads the probes.
[[nodiscard]] Block with_probes(const Program& program);
/// Whether that gives what the probes' own block does, at a cost in proportion to their points.
[[nodiscard]] bool probes_can_join_step(const Program& program);

}  // namespace paraiso::vvm
