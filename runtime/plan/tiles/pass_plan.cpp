#include "runtime/plan/tiles/pass_plan.hpp"

#include <algorithm>

namespace paraiso::runtime {
namespace {

/// Thinner rounds would spend too much of their time between row loops.
constexpr Index kLeastRoundCells = 2048;
/// Addresses this far apart compete for the same sets of a core's cache.
constexpr Index kCachePeriod = Index{64} << 10;

Index row_bytes_for(const std::vector<TileFootprint>& columns, Index stride) {
  Index widest = 0;
  Index most_held = 0;
  for (const TileFootprint& column : columns) {
    if (column.held.empty()) continue;
    widest = std::max(widest, column.held.back().end - column.held.front().begin);
    for (const Interval& each : column.held) most_held = std::max(most_held, each.size());
  }
  const Index bytes = skewed(round_up(widest * stride, kCacheLine));
  // A row has room for both ends of a periodic axis, but the parts in use should still fill the cache evenly.
  if (widest <= 2 * most_held || bytes <= kCachePeriod / 4) return bytes;
  return round_up(bytes, kCachePeriod) + skewed(round_up(most_held * stride, kCacheLine));
}

/// Returns the most rows that any slab has.
Index place_rows(const Decomposition& grid, OverlappedPlan& plan) {
  Index most_rows = 1;
  for (int y = 0; y < plan.tiling.count(1); ++y) {
    const Intervals& held =
        plan.rows.emplace_back(tile_footprint(plan.flow, grid, 1, {plan.tiling.owned(1, y, {})})).held;
    const Interval hull = held.empty() ? Interval{} : Interval{held.front().begin, held.back().end};
    AxisTable<Index>& places = plan.row_places.emplace_back(table_entries(grid, 1, hull), 0);
    Index count = 0;
    for (const Interval& each : held) {
      for (Index j = each.begin; j < each.end; ++j) places[j] = count++ * plan.row_bytes;
    }
    most_rows = std::max(most_rows, count);
  }
  return most_rows;
}

}  // namespace

Index least_thickness(const Decomposition& grid, const Stretch& stretch, Index slab_cells) {
  const int axis = grid.description().slab_axis();
  Index thickness = std::max<Index>(kLeastRoundCells / slab_cells, 1);
  for (const KernelInfo* kernel : stretch.kernels()) thickness = round_up(thickness, kernel->block[axis]);
  return round_up(thickness, grid.fold(axis));
}

OverlappedPlan::OverlappedPlan(const Decomposition& grid, const Stretch& stretch, const Coverage& coverage,
                               ArrayList& arrays)
    : PassPlan{trace(grid.description(), stretch, arrays)}, tiling(grid, coverage) {
  give_fresh_homes(flow, tiling.spans_rows(), arrays);
  const int axis = grid.description().slab_axis();
  for (int x = 0; x < tiling.count(0); ++x)
    columns.push_back(tile_footprint(flow, grid, 0, {tiling.owned(0, x, {})}));
  row_bytes = row_bytes_for(columns, grid.description().widest_stride());
  if (axis != 2) rows.push_back(one_row_footprint(flow));
  slab_bytes = skewed((axis == 2 ? place_rows(grid, *this) : 1) * row_bytes + kCacheLine);

  thickness = least_thickness(grid, stretch, tiling.widest(0) * (axis == 2 ? tiling.widest(1) : 1));
  for (int position = 0; position < tiling.count(axis); ++position)
    plane_schedules.push_back(plane_schedule(flow, grid, tiling, position, thickness, slab_bytes));
}

}  // namespace paraiso::runtime
