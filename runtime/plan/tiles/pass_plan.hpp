// A pass over memory: one kernel, or several stages or steps that each tile takes together.
//
// A fused pass runs the very kernels and fills of the plain schedule, at their true coordinates, on the
// part of the grid that a tile's results depend on. So walls, periodic seams and coordinates need no
// second meaning. Only the arrays between the kernels differ: a tile holds a few slabs of each.
#pragma once

#include <vector>

#include "runtime/plan/array_list.hpp"
#include "runtime/plan/tiles/axis_table.hpp"
#include "runtime/plan/tiles/tiling.hpp"

namespace paraiso::runtime {

constexpr int kNone = -1;

/// The contents of an array between one kernel or copy that writes it and the next.
struct Version {
  Pool pool = Pool::Real;
  int home = kNone;  ///< Its whole array, by the names at the start of the pass. If none, it lives in slabs.
  int last_op = kNone;
  Margins valid{};
};

struct Input {
  int version = 0;
  int after = kNone;  ///< The last op to change it before this one.
};

/// A kernel, a fill, or else a copy. A fill changes its first input in place.
struct Op {
  const KernelInfo* kernel = nullptr;
  const FillInfo* fill = nullptr;
  int step = 0;
  std::vector<Input> inputs;
  std::vector<int> outputs;
  bool direct = false;  ///< It writes whole arrays, so each tile runs it on exactly its own entries.
  Margins box{};        ///< Where it can act.

  [[nodiscard]] bool may_fail() const { return kernel != nullptr && kernel->may_fail; }
  /// Whether each tile runs it on its own entries, even if nothing reads them.
  [[nodiscard]] bool covers_tile() const { return direct || may_fail(); }
};

struct Dataflow {
  std::vector<Version> versions;
  std::vector<Op> ops;
  std::vector<int> renaming;  ///< Of the arrays, at the end.
};

/// Adds spares to `arrays` where results have nowhere else to go.
[[nodiscard]] Dataflow trace(const Description& description, const Stretch& stretch, bool tiles_span_rows,
                             ArrayList& arrays);

/// What the tiles at one position do along one axis other than the slab axis.
struct TileFootprint {
  std::vector<Intervals> ops;
  std::vector<Interval> fetched;  ///< For each version, the longest run that the tile touches.
  Intervals held;                 ///< What slabs must hold.
};

[[nodiscard]] TileFootprint tile_footprint(const Dataflow& flow, const Decomposition& grid,
                                           const Tiling& tiling, int axis, int position);

/// What the tiles at one position do along the slab axis, in order.
struct PlaneSchedule {
  /// One op acts on some slabs.
  struct Visit {
    int op;
    bool restarts;  ///< A kernel does not go on from where it was, so it must fill its windows first.
    Interval slabs;
  };
  /// A slab of a whole array that a round is the first to touch.
  struct Fetch {
    int version;
    Index slab;
  };
  /// Each round finishes `thickness` slabs of the results. It ends at these positions in the lists.
  struct Round {
    std::size_t visits;
    std::size_t fetches;
  };

  std::vector<Visit> visits;
  std::vector<Fetch> fetches;
  std::vector<Round> rounds;
  /// For each version that has no home, where each of its slabs is in a thread's memory.
  std::vector<AxisTable<Index>> slabs;
  Index slab_count = 0;
};

[[nodiscard]] PlaneSchedule plane_schedule(const Dataflow& flow, const Decomposition& grid,
                                           const Tiling& tiling, int position, Index thickness,
                                           Index slab_bytes);

/// All that is decided about a pass before it runs.
struct PassPlan {
  /// May add spares to `arrays`.
  PassPlan(const Decomposition& grid, const Stretch& stretch, const Coverage& coverage, ArrayList& arrays);

  Tiling tiling;
  Dataflow flow;
  std::vector<TileFootprint> columns;          ///< By position along x.
  std::vector<TileFootprint> rows;             ///< By position along y, if that is not the slab axis.
  std::vector<AxisTable<Index>> row_places;    ///< The same: where each row is in a slab.
  std::vector<PlaneSchedule> plane_schedules;  ///< By position along the slab axis.
  Index thickness = 1;                         ///< Of a round, in slabs.
  Index row_bytes = 0;                         ///< In a slab.
  Index slab_bytes = 0;
};

[[nodiscard]] inline Coverage coverage_of(const Action& pass) {
  return {pass.region, pass.stretch.kernels().back()->reduces, pass.overlaps,
          pass.overlaps ? pass.reach : Margins{}};
}

/// How far in from a wall a fill's rules read, at the low or the high end of its axis.
inline Interval rule_sources(const Decomposition& grid, const FillInfo& fill, bool high) {
  const Index entries = grid.cells(fill.axis) + fill.extra;
  return (high ? Interval{entries - fill.depth, entries} : Interval{0, fill.depth}).within({0, entries});
}

/// The entries at one end of its axis that a fill changes.
inline Interval filled_entries(const Decomposition& grid, const FillInfo& fill, bool high) {
  const Index cells = grid.cells(fill.axis);
  if (fill.bound == Bound::Wall) return high ? Interval{cells, cells + 1} : Interval{0, 1};
  const Interval box = grid.whole_axis(fill.box, fill.axis);
  return high ? Interval{cells + fill.extra, box.end} : Interval{box.begin, 0};
}

}  // namespace paraiso::runtime
