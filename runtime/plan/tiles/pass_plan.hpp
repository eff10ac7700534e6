// A pass over memory: one kernel, or several stages or steps that each tile takes together.
//
// A fused pass runs the very kernels and fills of the plain schedule, at their true coordinates, on the
// part of the grid that a tile's results depend on. So walls, periodic seams and coordinates need no
// second meaning. Only the arrays between the kernels differ: a tile holds a few slabs of each.
#pragma once

#include <vector>

#include "runtime/plan/tiles/axis_table.hpp"
#include "runtime/plan/tiles/dataflow.hpp"
#include "runtime/plan/tiles/tiling.hpp"

namespace paraiso::runtime {

/// What the tiles at one position do along one axis other than the slab axis.
struct TileFootprint {
  std::vector<Intervals> ops;
  std::vector<Interval> fetched;  ///< For each version, the longest run that the tile touches.
  Intervals held;                 ///< What slabs must hold.
};

/// For a tile that owns these cells of the axis.
[[nodiscard]] TileFootprint tile_footprint(const Dataflow& flow, const Decomposition& grid, int axis,
                                           const Intervals& own);

/// Along y, where that is the slab axis or the grid lacks it.
[[nodiscard]] TileFootprint one_row_footprint(const Dataflow& flow);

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
  Dataflow flow;
  std::vector<TileFootprint> columns;          ///< By position along x.
  std::vector<TileFootprint> rows;             ///< By position along y, if that is not the slab axis.
  std::vector<AxisTable<Index>> row_places;    ///< The same: where each row is in a slab.
  std::vector<PlaneSchedule> plane_schedules;  ///< By position along the slab axis.
  Index thickness = 1;                         ///< Of a round, in slabs.
  Index row_bytes = 0;                         ///< In a slab.
  Index slab_bytes = 0;
};

/// Each tile computes for itself all that its results depend on, so tiles may run in any order.
struct OverlappedPlan : PassPlan {
  /// May add spares to `arrays`.
  OverlappedPlan(const Decomposition& grid, const Stretch& stretch, const Coverage& coverage,
                 ArrayList& arrays);

  Tiling tiling;
};

/// The fewest slabs of so many cells that are worth a call of each kernel.
[[nodiscard]] Index least_thickness(const Decomposition& grid, const Stretch& stretch, Index slab_cells);

[[nodiscard]] inline Coverage coverage_of(const Action& pass) {
  return {pass.region, pass.stretch.kernels().back()->reduces, pass.overlaps,
          pass.overlaps ? pass.reach : Margins{}};
}

}  // namespace paraiso::runtime
