// One rank's box of the grid, and its neighbours. Entries keep their coordinates in the whole grid.
#pragma once

#include "runtime/plan/reach.hpp"

namespace paraiso::runtime {

struct Split {
  std::array<Index, 3> cells{};
  std::array<Index, 3> parts{};
  Axes periodic{};

  [[nodiscard]] Axes axes() const { return {parts[0] > 1, parts[1] > 1, parts[2] > 1}; }
  [[nodiscard]] Index thinnest(int axis) const { return cells[axis] / parts[axis]; }
};

class Subdomain {
 public:
  /// Entries that another rank owns.
  struct Strip {
    int rank;
    Region region;
  };

  /// Ranks count along x first.
  Subdomain(const Split& split, int rank);

  [[nodiscard]] const Split& split() const { return split_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] Index position(int axis) const { return position_[axis]; }
  [[nodiscard]] Interval own_of(int axis, Index position) const;
  [[nodiscard]] Interval own(int axis) const { return own_of(axis, position_[axis]); }
  /// Its own cells and those within `by` of them. Beyond a periodic seam those are at the other end.
  [[nodiscard]] Intervals around(int axis, const Margins& by) const;
  /// Its own cells, less those from which a read of this reach could leave them.
  [[nodiscard]] Interval inner(int axis, const Margins& reach) const;

  /// No halo is deeper than the thinnest part.
  [[nodiscard]] std::vector<Strip> strips(const Halo& halo) const;
  [[nodiscard]] std::vector<int> neighbours() const;

 private:
  using Direction = std::array<int, 3>;

  /// Negative if there is none.
  [[nodiscard]] Index neighbour_along(int axis, int step) const;
  [[nodiscard]] int rank_toward(const Direction& direction) const;

  Split split_;
  int rank_;
  std::array<Index, 3> position_{};
};

/// The core is what a rank can do before its halos are in, and the rim is the rest.
enum class Zone { Core, Rim, All };

/// Covers the zone of the rank's own box and `region` around it, with `margins` at the ends of the grid.
[[nodiscard]] std::vector<Region> border_boxes(const Subdomain& subdomain, const Margins& margins,
                                               const Margins& region, Zone zone);

}  // namespace paraiso::runtime
