#include "runtime/plan/tiles/tiling.hpp"

#include <algorithm>

namespace paraiso::runtime {
namespace {

/// Compares as if the bits of the three positions were interleaved.
bool precedes_in_morton_order(const TilePosition& a, const TilePosition& b) {
  int deciding = 2;
  for (const int axis : {1, 0}) {
    const int highest = a[deciding] ^ b[deciding];
    const int own = a[axis] ^ b[axis];
    if (highest < own && highest < (highest ^ own)) deciding = axis;
  }
  return a[deciding] < b[deciding];
}

}  // namespace

Tiling::Tiling(const Decomposition& grid, const Coverage& coverage) : cells_(grid.subdomain().split().cells) {
  const paraiso_settings& settings = grid.settings();
  for (int axis = 0; axis < 3; ++axis)
    cut_axis(axis, settings.tile[axis] == 0 ? cells_[axis] : std::min(settings.tile[axis], cells_[axis]),
             grid.fold(axis), grid.subdomain(), coverage);
  for (int z = 0; z < count(2); ++z) {
    for (int y = 0; y < count(1); ++y) {
      for (int x = 0; x < count(0); ++x)
        order_[all_cuts({x, y, z}, &Cut::is_inner) ? 0 : 1].push_back({x, y, z});
    }
  }
  for (std::vector<TilePosition>& tiles : order_) {
    if (settings.morton != 0) std::sort(tiles.begin(), tiles.end(), precedes_in_morton_order);
  }
}

/// Tiles count from the start of the rank's own cells, and what it recomputes joins the first and the last.
void Tiling::cut_axis(int axis, Index size, Index fold, const Subdomain& subdomain,
                      const Coverage& coverage) {
  const Interval own = subdomain.own(axis);
  const Interval inner = coverage.overlaps ? subdomain.inner(axis, coverage.reach) : Interval{};
  std::vector<Index> stops;
  for (Index stop = own.begin + size; stop < own.end; stop += size) stops.push_back(round_up(stop, fold));
  if (coverage.reduces) stops.insert(stops.end(), {own.begin, own.end});
  if (!inner.is_empty()) stops.insert(stops.end(), {inner.begin, inner.end});
  std::sort(stops.begin(), stops.end());
  for (const Interval& piece : subdomain.around(axis, coverage.region)) {
    for (Index begin = piece.begin; begin < piece.end; begin = cuts_[axis].back().range.end) {
      const auto stop = std::upper_bound(stops.begin(), stops.end(), begin);
      const Interval range{begin, stop == stops.end() ? piece.end : std::min(*stop, piece.end)};
      cuts_[axis].push_back(
          {range, range.within(own).size() == range.size(), range.within(inner).size() == range.size()});
    }
  }
}

Index Tiling::widest(int axis) const {
  Index most = 0;
  for (const Cut& cut : cuts_[axis]) most = std::max(most, cut.range.size());
  return most;
}

}  // namespace paraiso::runtime
