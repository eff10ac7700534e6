// Fills the entries on and beyond the ends of one axis. Each acts on what its region holds of them.
#pragma once

#include "runtime/cpu/kernels/arrays.hpp"
#include "runtime/cpu/kernels/rule_fills.hpp"
#include "runtime/math/grid.hpp"

namespace paraiso::runtime {

template <int kAxis, class Target>
void fill_periodic(const Solver& solver, const void*, const View* views, const Region& region) {
  const Target array{views[0]};
  const Index cells = solver.cells[kAxis];
  const auto fill = [&](Index ghost) {
    const Index source = math::wrapped(ghost, cells);
    const Index width = kAxis == 0 ? 1 : region.end[0] - region.begin[0];
    Region rows = region;
    if (kAxis != 0) rows.end[0] = rows.begin[0] + 1;
    for_slab<kAxis>(rows, ghost, ghost + 1, [&](Index i, Index j, Index k) {
      const auto to = array.row(i, j, k);
      const auto from = array.row(kAxis == 0 ? source : i, kAxis == 1 ? source : j, kAxis == 2 ? source : k);
      if (&to[1] == to.origin + 1) {
        __builtin_memcpy(to.origin, from.origin, width * sizeof to[0]);
      } else {
        for (Index entry = 0; entry < width; ++entry) to[entry] = from[entry];
      }
    });
  };
  for (Index ghost = region.begin[kAxis]; ghost < math::min(Index{0}, region.end[kAxis]); ++ghost)
    fill(ghost);
  for (Index ghost = math::max(cells, region.begin[kAxis]); ghost < region.end[kAxis]; ++ghost) fill(ghost);
}

}  // namespace paraiso::runtime
