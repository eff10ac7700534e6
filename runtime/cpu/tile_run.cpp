#include "runtime/cpu/tile_run.hpp"

#include <algorithm>

#include "runtime/cpu/sweep.hpp"

namespace paraiso::runtime {
namespace {

/// The table for an axis with one entry.
constexpr std::array<Index, 1> kOnlyPlane = {0};

/// A folded row is too long to fetch the next of, so a loop fetches further along its own.
constexpr Index kFoldedLinesAhead = 8;

/// In longer rows, a vector less is not worth loads that straddle cache lines.
constexpr Index kMostSkewedLines = 32;

/// Moves the first entry of a kernel's widest loop to the start of a cache line, if that saves one.
Index skew_of(const KernelInfo& kernel, Index width, Index line) {
  const Index low = kernel.reach.low[0];
  const Index end = width + kernel.reach.high[0];
  const bool saves = round_up(end - low, line) < round_up(end, line) + round_up(-low, line);
  return saves && width <= kMostSkewedLines * line ? -round_up(-low, line) - low : 0;
}

}  // namespace

TileRun::TileRun(const PassPlan& plan, const TilePosition& position, const Resources& resources,
                 Workspace& workspace, void* totals, std::span<const View> versions)
    : plan_(plan),
      flow_(plan.flow),
      resources_(resources),
      column_(plan.columns[position[0]]),
      rows_(plan.rows[axis_ == 2 ? position[1] : 0]),
      row_places_(plan.row_places.empty() ? nullptr : plan.row_places[position[1]].origin()),
      planes_(plan.plane_schedules[position[axis_]]),
      space_(workspace),
      totals_(totals),
      versions_(versions),
      free_window_(workspace.windows.data()) {
  space_.views.clear();
  space_.patches.clear();
  space_.first_patch.clear();
  for (std::size_t op = 0; op < flow_.ops.size(); ++op) add_patches(op);
  space_.first_patch.push_back(space_.patches.size());
}

void TileRun::take_round(Index round, const char* uniforms) {
  aim_prefetcher(round + 1);
  for (std::size_t next = round == 0 ? 0 : planes_.rounds[round - 1].visits;
       next < planes_.rounds[round].visits; ++next) {
    const PlaneSchedule::Visit& visit = planes_.visits[next];
    const Op& op = flow_.ops[visit.op];
    for (std::size_t patch = space_.first_patch[visit.op]; patch < space_.first_patch[visit.op + 1]; ++patch)
      act(op, visit, space_.patches[patch], uniforms + op.step * resources_.solver.uniform_stride);
  }
}

View TileRun::view_of(int number, Index x) const {
  if (!versions_.empty()) return versions_[number];
  const Version& version = flow_.versions[number];
  if (version.home != kNone) return resources_.arrays.view(version.home, x);
  // Entry 0 stays on a cache line, so the first entry that is held lands in the first few.
  const Index first = column_.held.empty() ? 0 : column_.held.front().begin;
  char* origin =
      space_.slabs.data() - round_down(first * description_.entry_stride(version.pool), kCacheLine);
  const Index* slabs = planes_.slabs[number].origin();
  return axis_ == 2 ? View{origin, row_places_, slabs} : View{origin, slabs, kOnlyPlane.data()};
}

/// Storing past the cache pays only for an array that the pass has not just read.
bool TileRun::streams(const Op& op, int version) const {
  const Version& written = flow_.versions[version];
  const auto is_read = [&](const Input& input) { return flow_.versions[input.version].home == written.home; };
  return settings_.stream != 0 && op.direct && resources_.arrays.has_plain_rows(written.pool) &&
         std::none_of(op.inputs.begin(), op.inputs.end(), is_read);
}

/// In entries. That of the arrays furthest from the core serves for all.
Index TileRun::prefetch_distance(const Op& op) const {
  if (description_.fold > 1) return settings_.lookahead * kFoldedLinesAhead * description_.reals_per_line();
  if (description_.axes == 1) return settings_.lookahead * kPage / 2 / description_.real_bytes;
  const auto is_whole = [&](const Input& input) { return flow_.versions[input.version].home != kNone; };
  const bool whole = op.direct || std::ranges::any_of(op.inputs, is_whole);
  const Index row_bytes = whole ? resources_.arrays.row_stride() : axis_ == 2 ? plan_.row_bytes : 0;
  return settings_.lookahead * op.kernel->block[1] * (row_bytes / description_.entry_stride(Pool::Real));
}

void TileRun::add_windows(const KernelInfo& kernel, Tile& tile) {
  tile.rows_per_plane = tile.region.end[1] - tile.region.begin[1] - kernel.reach.low[1];
  tile.pitch = window_pitch(kernel, description_.real_bytes, tile.region.end[0] - tile.region.begin[0]);
  tile.skew = skew_of(kernel, tile.region.end[0] - tile.region.begin[0], description_.reals_per_line());
  tile.windows = reinterpret_cast<Window*>(free_window_);
  free_window_ += round_up(kernel.windows.size() * Index{sizeof(Window)}, kCacheLine);
  const Index lead = round_up(Index{-kernel.reach.low[0]} * description_.real_bytes, kCacheLine);
  for (int window = 0; window < kernel.windows.size(); ++window) {
    const Index row_bytes = kernel.windows[window].values * tile.pitch;
    const Index bytes = window_rows(kernel.windows[window], tile.rows_per_plane) * row_bytes;
    new (tile.windows + window) Window{free_window_ + lead, free_window_ + lead, row_bytes, bytes};
    free_window_ += bytes;
  }
  const Index block = kernel.block[1] * kernel.block[2] * description_.fold;
  loops_per_round_ +=
      kernel.loop_count * (tile.region.end[1] - tile.region.begin[1]) * plan_.thickness / block;
}

void TileRun::add_patches(std::size_t index) {
  const Op& op = flow_.ops[index];
  const bool streaming =
      !op.outputs.empty() &&
      std::all_of(op.outputs.begin(), op.outputs.end(), [&](int version) { return streams(op, version); });
  if (streaming) streamed_from_ = std::min(streamed_from_, op.outputs[0]);

  space_.first_patch.push_back(space_.patches.size());
  for (const Interval& x : column_.ops[index]) {
    const View* views = space_.views.data() + space_.views.size();
    for (const Input& input : op.inputs) space_.views.push_back(view_of(input.version, x.begin));
    for (const int version : op.outputs) space_.views.push_back(view_of(version, x.begin));
    const Index span = span_of(op.kernel, x);
    for (const Interval& y : rows_.ops[index]) {
      for (Index begin = x.begin; begin < x.end; begin += span)
        add_patch(op, {{begin, y.begin, 0}, {std::min(begin + span, x.end), y.end, 1}}, views, streaming);
    }
  }
}

void TileRun::add_patch(const Op& op, const Region& region, const View* views, bool streaming) {
  Tile tile{.region = region, .views = views, .totals = totals_, .prefetcher = &space_.prefetcher};
  if (op.kernel != nullptr) {
    add_windows(*op.kernel, tile);
    tile.ahead = prefetch_distance(op);
    if (!space_.loop_ticks.empty() && op.kernel->first_loop >= 0)
      tile.loop_ticks = &space_.loop_ticks[op.kernel->first_loop];
  }
  // The fills along x are about to read the ends of each row, so those stay in the cache.
  const Index line = description_.reals_per_line();
  if (streaming && (op.kernel == nullptr || region.begin[0] % line == 0))
    tile.streamed = {line, std::max<Index>(round_down(region.end[0] - region.begin[0] - 1, line) - line, 0)};
  space_.patches.push_back(tile);
}

void TileRun::aim_prefetcher(std::size_t round) {
  std::vector<Prefetcher::Span>& spans = space_.spans;
  spans.clear();
  Index bytes = 0;
  const bool ahead = settings_.prefetch != 0 && round < planes_.rounds.size();
  for (std::size_t next = planes_.rounds[round - 1].fetches; ahead && next < planes_.rounds[round].fetches;
       ++next) {
    const PlaneSchedule::Fetch& fetch = planes_.fetches[next];
    if (fetch.version >= streamed_from_) continue;
    const Version& version = flow_.versions[fetch.version];
    const Interval x = column_.fetched[fetch.version];
    const View view = resources_.arrays.view(version.home, x.begin);
    const Index stride = description_.entry_stride(version.pool);
    for (Index j = rows_.fetched[fetch.version].begin; j < rows_.fetched[fetch.version].end; ++j) {
      if ((axis_ == 2 ? j : fetch.slab) % description_.fold != 0) continue;
      const char* row = axis_ == 2 ? view.row(j, fetch.slab) : view.row(fetch.slab, 0);
      const Prefetcher::Span span{row + round_down(x.begin * stride, kCacheLine), row + x.end * stride};
      bytes += span.end - span.begin;
      if (!spans.empty() && span.begin > spans.back().begin && span.begin - spans.back().end <= kCacheLine) {
        spans.back().end = span.end;
      } else {
        spans.push_back(span);
      }
    }
  }
  const Index quota = round_up(bytes / std::max<Index>(loops_per_round_, 1) + 1, kCacheLine);
  space_.prefetcher = {spans.data(), spans.data() + spans.size(), quota};
}

void TileRun::act(const Op& op, const PlaneSchedule::Visit& visit, Tile& tile, const char* uniforms) const {
  const Interval& slabs = visit.slabs;
  if (op.kernel != nullptr) {
    if (visit.restarts) tile.region.begin[axis_] = slabs.begin;
    const Index warm_up = visit.restarts ? op.kernel->reach.low[axis_] : 0;
    op.kernel->sweep(resources_.solver, uniforms, tile, slabs.begin + warm_up, slabs.end);
    return;
  }
  tile.region.begin[axis_] = slabs.begin;
  tile.region.end[axis_] = slabs.end;
  if (op.fill != nullptr) {
    op.fill->run(resources_.solver, uniforms, tile.views, tile.region);
  } else {
    copy_region(description_, tile.views[0], tile.views[1], flow_.versions[op.outputs[0]].pool, tile.region,
                tile.streamed.count > 0);
  }
}

}  // namespace paraiso::runtime
