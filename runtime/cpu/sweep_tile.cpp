// Runs a sweep: each tile follows its plane schedule.
#include <algorithm>

#include "runtime/cpu/resources.hpp"
#include "runtime/cpu/sweep.hpp"

namespace paraiso::runtime {
namespace {

/// The table for an axis with one entry.
constexpr std::array<Index, 1> kOnlyPlane = {0};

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

class Sweep::OnTile {
 public:
  OnTile(const Sweep& sweep, const TilePosition& position, Workspace& workspace)
      : plan_(sweep.plan_),
        flow_(plan_.flow),
        resources_(sweep.resources_),
        column_(plan_.columns[position[0]]),
        rows_(plan_.rows[axis_ == 2 ? position[1] : 0]),
        row_places_(axis_ == 2 ? plan_.row_places[position[1]].origin() : nullptr),
        planes_(plan_.plane_schedules[position[axis_]]),
        space_(workspace),
        totals_((plan_.tiling.is_own(position) ? workspace.totals : workspace.discarded_totals).data()),
        free_window_(workspace.windows.data()) {
    space_.views.clear();
    space_.patches.clear();
    space_.first_patch.clear();
    for (std::size_t op = 0; op < flow_.ops.size(); ++op) add_patches(op);
    space_.first_patch.push_back(space_.patches.size());
  }

  void run(const char* uniforms, Index stride) {
    std::size_t next = 0;
    for (std::size_t round = 0; round < planes_.rounds.size(); ++round) {
      aim_prefetcher(round + 1);
      for (; next < planes_.rounds[round].visits; ++next) {
        const PlaneSchedule::Visit& visit = planes_.visits[next];
        const Op& op = flow_.ops[visit.op];
        for (std::size_t patch = space_.first_patch[visit.op]; patch < space_.first_patch[visit.op + 1];
             ++patch) {
          act(op, visit, space_.patches[patch], uniforms + op.step * stride);
        }
      }
    }
    if (settings_.stream != 0) finish_streaming();
  }

 private:
  [[nodiscard]] View view_of(int number, Index x) const {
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
  [[nodiscard]] bool streams(const Op& op, int version) const {
    const Version& written = flow_.versions[version];
    const auto is_read = [&](const Input& input) {
      return flow_.versions[input.version].home == written.home;
    };
    return settings_.stream != 0 && op.direct && resources_.arrays.has_plain_rows(written.pool) &&
           std::none_of(op.inputs.begin(), op.inputs.end(), is_read);
  }

  /// In entries. It only guides prefetching, so that of the arrays furthest from the core serves for all.
  [[nodiscard]] Index row_stride(const Op& op) const {
    if (description_.axes == 1) return kPage / 2 / description_.real_bytes;
    const auto is_whole = [&](const Input& input) { return flow_.versions[input.version].home != kNone; };
    const bool whole = op.direct || std::any_of(op.inputs.begin(), op.inputs.end(), is_whole);
    return (whole        ? resources_.arrays.row_stride()
            : axis_ == 2 ? plan_.row_bytes
                         : 0) /
           description_.entry_stride(Pool::Real);
  }

  void add_windows(const KernelInfo& kernel, Tile& tile) {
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
    const Index block = kernel.block[1] * kernel.block[2];
    loops_per_round_ +=
        kernel.loop_count * (tile.region.end[1] - tile.region.begin[1]) * plan_.thickness / block;
  }

  void add_patches(std::size_t index) {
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

  void add_patch(const Op& op, const Region& region, const View* views, bool streaming) {
    Tile tile{.region = region, .views = views, .totals = totals_, .prefetcher = &space_.prefetcher};
    if (op.kernel != nullptr) {
      add_windows(*op.kernel, tile);
      tile.ahead = settings_.lookahead * op.kernel->block[1] * row_stride(op);
      if (!space_.loop_ticks.empty() && op.kernel->first_loop >= 0)
        tile.loop_ticks = &space_.loop_ticks[op.kernel->first_loop];
    }
    // The fills along x are about to read the ends of each row, so those stay in the cache.
    const Index line = description_.reals_per_line();
    if (streaming && (op.kernel == nullptr || region.begin[0] % line == 0))
      tile.streamed = {line,
                       std::max<Index>(round_down(region.end[0] - region.begin[0] - 1, line) - line, 0)};
    space_.patches.push_back(tile);
  }

  void aim_prefetcher(std::size_t round) {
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

  void act(const Op& op, const PlaneSchedule::Visit& visit, Tile& tile, const char* uniforms) const {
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

  const PassPlan& plan_;
  const Dataflow& flow_;
  const Resources& resources_;
  const Description& description_ = resources_.description;
  const paraiso_settings& settings_ = resources_.grid.settings();
  const int axis_ = description_.slab_axis();
  const TileFootprint& column_;
  const TileFootprint& rows_;
  const Index* row_places_;
  const PlaneSchedule& planes_;
  Workspace& space_;
  void* totals_;
  char* free_window_;
  Index loops_per_round_ = 0;
  int streamed_from_ = INT32_MAX;  ///< Versions from here on are results that must not be fetched.
};

void Sweep::run_tiles(bool inner, const char* uniforms, const Exchange* travelling) const {
  const std::vector<TilePosition>& tiles = plan_.tiling.tiles(inner);
  resources_.threads.share(static_cast<Index>(tiles.size()), [&](Index tile, int thread) {
    if (travelling != nullptr && thread == 0) travelling->poll();
    OnTile(*this, tiles[tile], resources_.workspaces[thread]).run(uniforms, resources_.solver.uniform_stride);
  });
}

void Sweep::start(char* uniforms, const Exchange* travelling) {
  for (const Workspace& workspace : resources_.workspaces) {
    if (totals_ == nullptr) break;
    totals_->start(workspace.totals.data());
    totals_->start(workspace.discarded_totals.data());
  }
  run_tiles(true, uniforms, travelling);
}

void Sweep::finish(char* uniforms) {
  run_tiles(false, uniforms, nullptr);
  resources_.arrays.rename({plan_.flow.renaming.data(), static_cast<int>(plan_.flow.renaming.size())});
}

void Sweep::conclude(char* uniforms) {
  void* all = resources_.workspaces[0].totals.data();
  for (const Workspace& other : std::span(resources_.workspaces).subspan(1))
    totals_->merge(all, other.totals.data());
  if (const paraiso_network* network = resources_.grid.settings().network)
    network->combine(network->context, all, totals_->bytes, totals_->merge);
  totals_->conclude(all, uniforms);
}

}  // namespace paraiso::runtime
