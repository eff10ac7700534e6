// Skewed tiles along one axis: when each op acts on each entry, and where in its array the entry then lies.
//
// An op trails those before it by their reach, so it finds all that it reads, and nothing is computed twice.
// The axis may be cut into bands that start at the same time. There, as at a periodic seam, each op starts
// further in, and the band before does the wedge that this leaves.
//
// Both axes are planned alone. What must come first is no later along either, so it is in an earlier tile.
#pragma once

#include "runtime/plan/tiles/axis_table.hpp"
#include "runtime/plan/tiles/dataflow.hpp"

namespace paraiso::runtime {

/// A band takes its rounds in order. From `tail` on, they also follow the first `head` rounds of the next
/// band.
struct Bands {
  int count = 1;
  bool is_ring = false;
  Index head = 0;
  Index tail = 0;

  [[nodiscard]] int after(int band) const { return band + 1 < count ? band + 1 : is_ring ? 0 : kNone; }
};

struct SkewedAxis {
  struct Act {
    int op;
    Interval entries;
  };
  using Round = std::vector<Act>;

  Bands bands;
  std::vector<std::vector<Round>> rounds;  ///< By band.
  /// By version, unless the pass leaves it alone. A place beyond the ring is a spare, for an entry that finds
  /// its own still in use.
  std::vector<AxisTable<Index>> places;
  Index place_count = 0;
};

struct AxisCut {
  int axis;
  Intervals own;    ///< The cells on which the pass gives results.
  Index thickness;  ///< Of a round.
  int bands;        ///< It gets fewer if their wedges would meet.
  Index ring;       ///< The places round which an array drifts.
};

[[nodiscard]] SkewedAxis skew_axis(const Dataflow& flow, const Decomposition& grid, const AxisCut& cut);

/// Where each entry that the rank holds lies in an array that has drifted so far.
[[nodiscard]] AxisTable<Index> own_places(const Decomposition& grid, int axis, Index ring, Index drift);

}  // namespace paraiso::runtime
