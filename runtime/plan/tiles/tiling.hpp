// How the region of a pass is cut into tiles.
#pragma once

#include <array>
#include <vector>

#include "runtime/plan/decomposition.hpp"

namespace paraiso::runtime {

using TilePosition = std::array<int, 3>;

/// What a pass covers on one rank.
struct Coverage {
  Margins region{};      ///< Beyond the rank's own box.
  bool reduces = false;  ///< If so, each tile is all the rank's own or not at all.
  bool overlaps = false;
  Margins reach{};  ///< If it overlaps, the tiles that read no halo within this reach are set apart.

  bool operator==(const Coverage&) const = default;
};

class Tiling {
 public:
  Tiling(const Decomposition& grid, const Coverage& coverage);

  [[nodiscard]] int count(int axis) const { return static_cast<int>(cuts_[axis].size()); }
  [[nodiscard]] bool spans_rows() const { return cuts_[0][0].range.size() == cells_[0]; }
  [[nodiscard]] Index widest(int axis) const;
  /// A tile at an end of the grid also owns what the box has beyond it.
  [[nodiscard]] Interval owned(int axis, int position, const Margins& box) const {
    return cuts_[axis][position].range.with_ends(box, axis, cells_[axis]);
  }
  /// Whether its cells are this rank's, and not a neighbour's that it recomputes.
  [[nodiscard]] bool is_own(const TilePosition& position) const { return all_cuts(position, &Cut::is_own); }
  /// The tiles that need no halo, or all the others.
  [[nodiscard]] const std::vector<TilePosition>& tiles(bool inner) const { return order_[inner ? 0 : 1]; }

 private:
  struct Cut {
    Interval range;
    bool is_own;
    bool is_inner;
  };

  void cut_axis(int axis, Index size, Index fold, const Subdomain& subdomain, const Coverage& coverage);
  [[nodiscard]] bool all_cuts(const TilePosition& position, bool Cut::*test) const {
    return cuts_[0][position[0]].*test && cuts_[1][position[1]].*test && cuts_[2][position[2]].*test;
  }

  std::array<Index, 3> cells_;
  std::array<std::vector<Cut>, 3> cuts_;
  std::array<std::vector<TilePosition>, 2> order_;
};

}  // namespace paraiso::runtime
