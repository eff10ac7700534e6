// Runs a sweep: each tile follows its plane schedule.
#include <algorithm>

#include "runtime/cpu/copying.hpp"
#include "runtime/cpu/sweep.hpp"

namespace paraiso::runtime {
namespace {

/// The table for an axis with one entry.
constexpr std::array<Index, 1> kOnlyPlane = {0};

/// In longer rows, a vector less is not worth loads that straddle cache lines.
constexpr Index kMostSkewedLines = 32;

/// Moves the first entry of a kernel's widest loop to the start of a cache line, if the loop then covers
/// fewer.
Index skew_of(const KernelInfo& kernel, Index width) {
  const Index line = kCacheLine / kDescription.real_bytes;
  const Index low = kernel.reach.low[0];
  const Index end = width + kernel.reach.high[0];
  const bool saves = round_up(end - low, line) < round_up(end, line) + round_up(-low, line);
  return saves && width <= kMostSkewedLines * line ? -round_up(-low, line) - low : 0;
}

}  // namespace

class Sweep::OnTile {
 public:
  OnTile(const Sweep& sweep, const TilePosition& position, Workspace& workspace)
      : sweep_(sweep),
        flow_(sweep.flow_),
        grid_(sweep.grid_),
        column_(sweep.columns_[position[0]]),
        rows_(sweep.rows_[axis_ == 2 ? position[1] : 0]),
        row_places_(axis_ == 2 ? sweep.row_places_[position[1]].origin() : nullptr),
        plan_(sweep.plane_schedules_[position[axis_]]),
        space_(workspace),
        totals_((sweep.tiling_.is_own(position) ? workspace.totals : workspace.discarded_totals).data()),
        free_window_(workspace.windows.data()) {
    space_.views.clear();
    space_.pieces.clear();
    space_.first_piece.clear();
    for (std::size_t op = 0; op < flow_.ops.size(); ++op) add_pieces(op);
    space_.first_piece.push_back(space_.pieces.size());
  }

  void run(const char* uniforms, Index stride) {
    std::size_t next = 0;
    for (std::size_t round = 0; round < plan_.rounds.size(); ++round) {
      aim_prefetcher(round + 1);
      for (; next < plan_.rounds[round].actions; ++next) {
        const PlaneSchedule::Action& action = plan_.actions[next];
        const Op& op = flow_.ops[action.op];
        for (std::size_t piece = space_.first_piece[action.op]; piece < space_.first_piece[action.op + 1];
             ++piece) {
          act(op, action, space_.pieces[piece], uniforms + op.step * stride);
        }
      }
    }
    if (grid_.settings.stream != 0) finish_streaming();
  }

 private:
  [[nodiscard]] View view_of(int number, Index x) const {
    const Version& version = flow_.versions[number];
    if (version.home != kNone) return grid_.arrays.view(version.home, x);
    // Entry 0 stays on a cache line, so the first entry that is held lands in the first few.
    const Index first = column_.held.empty() ? 0 : column_.held.front().begin;
    char* origin = space_.slabs.data() - round_down(first * entry_stride(version.pool), kCacheLine);
    const Index* slabs = plan_.slabs[number].origin();
    return axis_ == 2 ? View{origin, row_places_, slabs} : View{origin, slabs, kOnlyPlane.data()};
  }

  /// Storing past the cache pays only for an array that the pass has not just read.
  [[nodiscard]] bool streams(const Op& op, int version) const {
    const Version& written = flow_.versions[version];
    const auto is_read = [&](const Input& input) {
      return flow_.versions[input.version].home == written.home;
    };
    return grid_.settings.stream != 0 && op.direct && grid_.arrays.has_plain_rows(written.pool) &&
           std::none_of(op.inputs.begin(), op.inputs.end(), is_read);
  }

  /// In entries. It is only a guide for prefetching, so that of the arrays furthest from the core serves for
  /// all.
  [[nodiscard]] Index row_stride(const Op& op) const {
    if (kDescription.axes == 1) return kPage / 2 / kDescription.real_bytes;
    const auto is_whole = [&](const Input& input) { return flow_.versions[input.version].home != kNone; };
    const bool whole = op.direct || std::any_of(op.inputs.begin(), op.inputs.end(), is_whole);
    return (whole        ? grid_.arrays.row_stride()
            : axis_ == 2 ? sweep_.row_bytes_
                         : 0) /
           entry_stride(Pool::Real);
  }

  void add_windows(const KernelInfo& kernel, Tile& tile) {
    tile.rows_per_plane = tile.region.end[1] - tile.region.begin[1] - kernel.reach.low[1];
    tile.pitch = window_pitch(kernel, tile.region.end[0] - tile.region.begin[0]);
    tile.skew = skew_of(kernel, tile.region.end[0] - tile.region.begin[0]);
    tile.windows = reinterpret_cast<Window*>(free_window_);
    free_window_ += round_up(kernel.windows.size() * Index{sizeof(Window)}, kCacheLine);
    const Index lead = round_up(Index{-kernel.reach.low[0]} * kDescription.real_bytes, kCacheLine);
    for (int window = 0; window < kernel.windows.size(); ++window) {
      const Index row_bytes = kernel.windows[window].values * tile.pitch;
      const Index bytes = window_rows(kernel.windows[window], tile.rows_per_plane) * row_bytes;
      new (tile.windows + window) Window{free_window_ + lead, free_window_ + lead, row_bytes, bytes};
      free_window_ += bytes;
    }
    const Index block = kernel.block[1] * kernel.block[2];
    loops_per_round_ +=
        (kernel.windows.size() + 1) * (tile.region.end[1] - tile.region.begin[1]) * sweep_.thickness_ / block;
  }

  void add_pieces(std::size_t index) {
    const Op& op = flow_.ops[index];
    const bool streaming =
        !op.outputs.empty() &&
        std::all_of(op.outputs.begin(), op.outputs.end(), [&](int version) { return streams(op, version); });
    if (streaming) streamed_from_ = std::min(streamed_from_, op.outputs[0]);

    space_.first_piece.push_back(space_.pieces.size());
    for (const Interval& x : column_.ops[index]) {
      const View* views = space_.views.data() + space_.views.size();
      for (const Input& input : op.inputs) space_.views.push_back(view_of(input.version, x.begin));
      for (const int version : op.outputs) space_.views.push_back(view_of(version, x.begin));
      for (const Interval& y : rows_.ops[index]) {
        Tile tile{.region = {{x.begin, y.begin, 0}, {x.end, y.end, 1}},
                  .views = views,
                  .totals = totals_,
                  .prefetcher = &space_.prefetcher};
        if (op.kernel != nullptr) {
          add_windows(*op.kernel, tile);
          tile.ahead = grid_.settings.lookahead * op.kernel->block[1] * row_stride(op);
        }
        // The fills along x are about to read the ends of each row, so those stay in the cache.
        const Index line = kCacheLine / kDescription.real_bytes;
        if (streaming && (op.kernel == nullptr || x.begin % line == 0)) {
          tile.streamed = {line, std::max<Index>(round_down(x.size() - 1, line) - line, 0)};
        }
        space_.pieces.push_back(tile);
      }
    }
  }

  void aim_prefetcher(std::size_t round) {
    std::vector<Prefetcher::Span>& spans = space_.spans;
    spans.clear();
    Index bytes = 0;
    const bool ahead = grid_.settings.prefetch != 0 && round < plan_.rounds.size();
    for (std::size_t next = plan_.rounds[round - 1].fetches; ahead && next < plan_.rounds[round].fetches;
         ++next) {
      const PlaneSchedule::Fetch& fetch = plan_.fetches[next];
      if (fetch.version >= streamed_from_) continue;
      const Version& version = flow_.versions[fetch.version];
      const Interval x = column_.fetched[fetch.version];
      const View view = grid_.arrays.view(version.home, x.begin);
      const Index stride = entry_stride(version.pool);
      for (Index j = rows_.fetched[fetch.version].begin; j < rows_.fetched[fetch.version].end; ++j) {
        const char* row = axis_ == 2 ? view.row(j, fetch.slab) : view.row(fetch.slab, 0);
        const Prefetcher::Span span{row + round_down(x.begin * stride, kCacheLine), row + x.end * stride};
        bytes += span.end - span.begin;
        if (!spans.empty() && span.begin > spans.back().begin &&
            span.begin - spans.back().end <= kCacheLine) {
          spans.back().end = span.end;
        } else {
          spans.push_back(span);
        }
      }
    }
    const Index quota = round_up(bytes / std::max<Index>(loops_per_round_, 1) + 1, kCacheLine);
    space_.prefetcher = {spans.data(), spans.data() + spans.size(), quota};
  }

  void act(const Op& op, const PlaneSchedule::Action& action, Tile& tile, const char* uniforms) const {
    const Interval& slabs = action.slabs;
    if (op.kernel != nullptr) {
      if (action.restarts) tile.region.begin[axis_] = slabs.begin;
      const Index warm_up = action.restarts ? op.kernel->reach.low[axis_] : 0;
      op.kernel->sweep(grid_.solver, uniforms, tile, slabs.begin + warm_up, slabs.end);
      return;
    }
    tile.region.begin[axis_] = slabs.begin;
    tile.region.end[axis_] = slabs.end;
    if (op.fill != nullptr) {
      op.fill->run(grid_.solver, uniforms, tile.views, tile.region);
    } else {
      copy_region(tile.views[0], tile.views[1], flow_.versions[op.outputs[0]].pool, tile.region,
                  tile.streamed.count > 0);
    }
  }

  const int axis_ = slab_axis();
  const Sweep& sweep_;
  const Dataflow& flow_;
  const Grid& grid_;
  const TileFootprint& column_;
  const TileFootprint& rows_;
  const Index* row_places_;
  const PlaneSchedule& plan_;
  Workspace& space_;
  void* totals_;
  char* free_window_;
  Index loops_per_round_ = 0;
  int streamed_from_ = INT32_MAX;  ///< Versions from here on are results that must not be fetched.
};

void Sweep::run_tiles(bool inner, const char* uniforms, const Exchange* travelling) const {
  const std::vector<TilePosition>& tiles = tiling_.tiles(inner);
  grid_.threads.share(static_cast<Index>(tiles.size()), [&](Index tile, int thread) {
    if (travelling != nullptr && thread == 0) travelling->poll();
    OnTile(*this, tiles[tile], grid_.workspaces[thread]).run(uniforms, grid_.solver.uniform_stride);
  });
}

void Sweep::start(const char* uniforms, const Exchange* travelling) const {
  for (std::size_t thread = 0; totals_ != nullptr && thread < grid_.workspaces.size(); ++thread) {
    totals_->start(grid_.workspaces[thread].totals.data());
    totals_->start(grid_.workspaces[thread].discarded_totals.data());
  }
  run_tiles(true, uniforms, travelling);
}

void Sweep::run_rest(const char* uniforms) const { run_tiles(false, uniforms, nullptr); }

void Sweep::finish(char* uniforms) const {
  if (totals_ != nullptr) {
    void* all = grid_.workspaces[0].totals.data();
    for (std::size_t thread = 1; thread < grid_.workspaces.size(); ++thread)
      totals_->merge(all, grid_.workspaces[thread].totals.data());
    if (const paraiso_network* network = grid_.settings.network)
      network->combine(network->context, all, totals_->bytes, totals_->merge);
    totals_->conclude(all, uniforms);
  }
  grid_.arrays.rename(flow_.renaming.data(), static_cast<int>(flow_.renaming.size()));
}

}  // namespace paraiso::runtime
