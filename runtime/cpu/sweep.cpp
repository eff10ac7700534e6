// Plans a sweep, and sizes the memory that it needs.
#include "runtime/cpu/sweep.hpp"

#include <algorithm>

namespace paraiso::runtime {
namespace {

/// Thinner rounds would spend too much of their time between row loops.
constexpr Index kLeastRoundCells = 2048;
/// Addresses this far apart compete for the same sets of a core's cache.
constexpr Index kCachePeriod = Index{64} << 10;

template <class Measure>
Index most(const std::vector<TileFootprint>& sections, std::size_t op, const Measure& measure) {
  Index greatest = 0;
  for (const TileFootprint& section : sections) {
    Index sum = 0;
    for (const Interval& each : section.ops[op]) sum += measure(each);
    greatest = std::max(greatest, sum);
  }
  return greatest;
}

}  // namespace

Index window_pitch(const KernelInfo& kernel, Index width) {
  return round_up(Index{-kernel.reach.low[0]} * kDescription.real_bytes, kCacheLine) +
         round_up((width + kernel.reach.high[0]) * kDescription.real_bytes, kCacheLine);
}

Sweep::Sweep(const Stretch& stretch, const Coverage& coverage, const Grid& grid)
    : stretch_(stretch),
      coverage_(coverage),
      grid_(grid),
      tiling_(grid.settings, grid.part, coverage),
      flow_(trace(stretch, tiling_.spans_rows(), grid.arrays)) {
  const Tiling& tiling = tiling_;
  for (int x = 0; x < tiling.count(0); ++x)
    columns_.push_back(tile_footprint(flow_, grid.solver, tiling, 0, x));
  if (slab_axis() == 2) {
    for (int y = 0; y < tiling.count(1); ++y)
      rows_.push_back(tile_footprint(flow_, grid.solver, tiling, 1, y));
  } else {
    const Interval one_row{0, 1};
    rows_.push_back({std::vector(flow_.ops.size(), Intervals{one_row}),
                     std::vector(flow_.versions.size(), one_row),
                     {one_row}});
  }
  lay_out_slabs();

  const Index slab_cells = tiling.widest(0) * (slab_axis() == 2 ? tiling.widest(1) : 1);
  thickness_ = std::max<Index>(kLeastRoundCells / slab_cells, 1);
  for (const Op& op : flow_.ops) {
    if (op.kernel == nullptr) continue;
    thickness_ = round_up(thickness_, op.kernel->block[slab_axis()]);
    if (op.kernel->totals != nullptr) totals_ = op.kernel->totals;
  }
  for (int position = 0; position < tiling.count(slab_axis()); ++position) {
    plane_schedules_.push_back(plane_schedule(flow_, grid.solver, tiling, position, thickness_, slab_bytes_));
  }
  reserve_workspaces();
}

void Sweep::lay_out_slabs() {
  const Index stride = std::max(entry_stride(Pool::Real), entry_stride(Pool::Int));
  Index widest = 0;
  Index most_held = 0;
  for (const TileFootprint& column : columns_) {
    if (column.held.empty()) continue;
    widest = std::max(widest, column.held.back().end - column.held.front().begin);
    for (const Interval& each : column.held) most_held = std::max(most_held, each.size());
  }
  row_bytes_ = skewed(round_up(widest * stride, kCacheLine));
  // A row has room for both ends of a periodic axis, but the parts in use should still fill the cache evenly.
  if (widest > 2 * most_held && row_bytes_ > kCachePeriod / 4) {
    row_bytes_ = round_up(row_bytes_, kCachePeriod) + skewed(round_up(most_held * stride, kCacheLine));
  }

  Index most_rows = 1;
  for (const TileFootprint& section : rows_) {
    if (slab_axis() != 2) break;
    const Interval held =
        section.held.empty() ? Interval{} : Interval{section.held.front().begin, section.held.back().end};
    AxisTable<Index>& places = row_places_.emplace_back(table_entries(grid_.solver, 1, held), 0);
    Index count = 0;
    for (const Interval& each : section.held) {
      for (Index j = each.begin; j < each.end; ++j) places[j] = count++ * row_bytes_;
    }
    most_rows = std::max(most_rows, count);
  }
  slab_bytes_ = skewed(most_rows * row_bytes_ + kCacheLine);
}

void Sweep::reserve_workspaces() const {
  Index slab_count = 0;
  std::size_t most_fetches = 0;
  for (const PlaneSchedule& plan : plane_schedules_) {
    slab_count = std::max(slab_count, plan.slab_count);
    for (std::size_t round = 1; round < plan.rounds.size(); ++round) {
      most_fetches = std::max(most_fetches, plan.rounds[round].fetches - plan.rounds[round - 1].fetches);
    }
  }
  Index most_rows = 0;
  for (const TileFootprint& section : rows_) {
    for (const Interval& each : section.fetched) most_rows = std::max(most_rows, each.size());
  }

  Index window_bytes = 0;
  const Index totals_bytes = totals_ == nullptr ? 0 : totals_->bytes;
  std::size_t views = 0;
  std::size_t pieces = 0;
  for (std::size_t index = 0; index < flow_.ops.size(); ++index) {
    const Op& op = flow_.ops[index];
    const auto one = [](const Interval&) { return 1; };
    const Index count = most(columns_, index, one) * most(rows_, index, one);
    pieces += count;
    views += most(columns_, index, one) * (op.inputs.size() + op.outputs.size());
    if (op.kernel == nullptr) continue;
    const KernelInfo& kernel = *op.kernel;
    window_bytes += count * round_up(kernel.windows.size() * Index{sizeof(Window)}, kCacheLine);
    const Index pitches =
        most(columns_, index, [&](const Interval& x) { return window_pitch(kernel, x.size()); });
    for (const WindowShape& shape : kernel.windows) {
      window_bytes += shape.values * pitches * most(rows_, index, [&](const Interval& y) {
                        return window_rows(shape, y.size() - kernel.reach.low[1]);
                      });
    }
  }
  for (Workspace& workspace : grid_.workspaces) {
    workspace.slabs.reserve(slab_count * slab_bytes_);
    workspace.windows.reserve(window_bytes);
    workspace.totals.reserve(totals_bytes);
    workspace.discarded_totals.reserve(totals_bytes);
    workspace.views.reserve(views);
    workspace.pieces.reserve(pieces);
    workspace.first_piece.reserve(flow_.ops.size() + 1);
    workspace.spans.reserve(most_fetches * most_rows);
  }
}

}  // namespace paraiso::runtime
