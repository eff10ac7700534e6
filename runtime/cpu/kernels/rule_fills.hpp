// Applies the rules of walls and of ghosts along one axis. Each acts on what its region holds of them.
#pragma once

#include "runtime/cpu/kernels/solver.hpp"
#include "runtime/math/arithmetic.hpp"

namespace paraiso::runtime {

/// Calls `visit(i, j, k)` for the entries of the region whose position along kAxis is in [begin, end).
template <int kAxis, class Visit>
[[gnu::always_inline]] PARAISO_ANYWHERE void for_slab(Region region, Index begin, Index end,
                                                      const Visit& visit) {
  region.begin[kAxis] = math::max(begin, region.begin[kAxis]);
  region.end[kAxis] = math::min(end, region.end[kAxis]);
  if (region.begin[kAxis] >= region.end[kAxis]) return;
  for (Index k = region.begin[2]; k < region.end[2]; ++k) {
    for (Index j = region.begin[1]; j < region.end[1]; ++j) {
      for (Index i = region.begin[0]; i < region.end[0]; ++i) visit(i, j, k);
    }
  }
}

/// Calls `visit(i, j, k)` for each entry of the region.
template <class Visit>
[[gnu::always_inline]] PARAISO_ANYWHERE void for_entries(const Region& region, const Visit& visit) {
  for_slab<0>(region, region.begin[0], region.end[0], visit);
}

/// The same in the order of a scan. `visit` also gets the position along kAxis of the entry before, which for
/// the first of a line is its own.
template <int kAxis, bool kStartsHigh, class Visit>
[[gnu::always_inline]] PARAISO_ANYWHERE void scan_entries(const Region& region, const Visit& visit) {
  const Index begin = region.begin[kAxis];
  const Index last = region.end[kAxis] - 1;
  for_entries(region, [&](Index i, Index j, Index k) {
    Index& entry = kAxis == 0 ? i : kAxis == 1 ? j : k;
    const Index step = entry == begin ? 0 : kStartsHigh ? -1 : 1;
    if (kStartsHigh) entry = last - (entry - begin);
    visit(i, j, k, entry - step);
  });
}

/// `low(i, j, k)` and `high(i, j, k)` give the ghosts before entry 0, and from entry `entries` on.
template <int kAxis, class Target, class Low, class High>
[[gnu::always_inline]] PARAISO_ANYWHERE void fill_ghosts(const Target& array, const Region& region,
                                                         Index entries, const Low& low, const High& high) {
  for_slab<kAxis>(region, region.begin[kAxis], 0,
                  [&](Index i, Index j, Index k) { array(i, j, k) = low(i, j, k); });
  for_slab<kAxis>(region, entries, region.end[kAxis],
                  [&](Index i, Index j, Index k) { array(i, j, k) = high(i, j, k); });
}

/// Replaces entries 0 and `cells`. One rule may read the other's entry, so both are evaluated first.
template <int kAxis, class Target, class Low, class High>
[[gnu::always_inline]] PARAISO_ANYWHERE void fill_walls(const Target& array, Region region, Index cells,
                                                        const Low& low, const High& high) {
  const bool has_low = region.begin[kAxis] <= 0;
  const bool has_high = region.end[kAxis] > cells;
  region.begin[kAxis] = 0;
  for_slab<kAxis>(region, 0, 1, [&](Index i, Index j, Index k) {
    const Index far_i = kAxis == 0 ? cells : i;
    const Index far_j = kAxis == 1 ? cells : j;
    const Index far_k = kAxis == 2 ? cells : k;
    const auto on_high_wall = has_high ? high(far_i, far_j, far_k) : 0;
    if (has_low) array(i, j, k) = low(i, j, k);
    if (has_high) array(far_i, far_j, far_k) = on_high_wall;
  });
}

}  // namespace paraiso::runtime
