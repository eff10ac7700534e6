#include "runtime/plan/tiles/skewed_plan.hpp"

#include <algorithm>
#include <span>

namespace paraiso::runtime {
namespace {

using Rounds = std::span<const SkewedAxis::Round>;

TileFootprint whole_rows(const Dataflow& flow, const Decomposition& grid) {
  TileFootprint footprint{.fetched = std::vector(flow.versions.size(), grid.whole_axis(0))};
  for (const Op& op : flow.ops) footprint.ops.push_back({grid.whole_axis(op.box, 0)});
  return footprint;
}

TileFootprint footprint_of(const Dataflow& flow, const SkewedAxis::Round& acts) {
  TileFootprint footprint{std::vector<Intervals>(flow.ops.size()),
                          std::vector<Interval>(flow.versions.size())};
  for (const auto& [index, rows] : acts) {
    footprint.ops[index].push_back(rows);
    const Op& op = flow.ops[index];
    for (std::size_t input = 0; input < op.inputs.size() && op.kernel != nullptr; ++input) {
      Interval& fetched = footprint.fetched[op.inputs[input].version];
      if (const Interval read = rows.widened(op.footprint(input), 1); read.size() > fetched.size())
        fetched = read;
    }
  }
  return footprint;
}

class BandScheduler {
 public:
  BandScheduler(const Dataflow& flow, int axis, Index piece) : flow_(flow), axis_(axis), piece_(piece) {}

  PlaneSchedule run(Rounds rounds) {
    for (const SkewedAxis::Round& acts : rounds) {
      for (auto act = acts.begin(); act != acts.end();) {
        const auto others = std::find_if(act + 1, acts.end(), [&](const SkewedAxis::Act& next) {
          const FillInfo* fill = flow_.ops[next.op].fill;
          return fill == nullptr || !fill->follows_rows || next.entries != act->entries;
        });
        // A kernel's row fills come after each few slabs, while those are still near the core.
        const auto [first, end] = act->entries;
        const Index piece = others - act > 1 ? piece_ : end - first;
        for (Index begin = first; begin < end; begin += piece) {
          for (auto each = act; each != others; ++each)
            visit(each->op, {begin, std::min(begin + piece, end)});
        }
        act = others;
      }
      plan_.rounds.push_back({plan_.visits.size(), plan_.fetches.size()});
    }
    return std::move(plan_);
  }

 private:
  void visit(int index, const Interval& slabs) {
    const Op& op = flow_.ops[index];
    plan_.visits.push_back({index, std::exchange(reached_[index], slabs.end) != slabs.begin, slabs});
    for (std::size_t input = 0; input < op.inputs.size() && op.kernel != nullptr; ++input) {
      const int version = op.inputs[input].version;
      if (!flow_.is_initial(version)) continue;
      const Interval read = slabs.widened(op.footprint(input), axis_);
      for (Index& next = fetched_[version] = std::max(fetched_[version], read.begin); next < read.end; ++next)
        plan_.fetches.push_back({version, next});
    }
  }

  const Dataflow& flow_;
  int axis_;
  Index piece_;
  std::vector<Index> reached_ = std::vector(flow_.ops.size(), INT64_MIN);
  std::vector<Index> fetched_ = std::vector(flow_.ends.size(), INT64_MIN);
  PlaneSchedule plan_;
};

/// A band ends by waiting for the start of the next, so the last goes first. In a ring, the start of the
/// first is a tile of its own before them all.
void schedule_bands(SkewedPlan& plan, Index piece) {
  const auto& [bands, rounds, places, place_count] = plan.axes[plan.slab_axis];
  const bool splits_first = bands.is_ring && bands.count > 1;
  const auto add = [&](Rounds own) {
    plan.plane_schedules.push_back(BandScheduler(plan.flow, plan.slab_axis, piece).run(own));
    plan.waits.emplace_back();
  };
  if (splits_first) add(Rounds(plan.axes[plan.slab_axis].rounds[0]).first(bands.head));
  for (int band = bands.count - 1; band >= 0; --band) {
    const Index done = band == 0 && splits_first ? bands.head : 0;
    const int tile = static_cast<int>(plan.waits.size());
    add(Rounds(rounds[band]).subspan(done));
    if (done > 0) plan.waits.back().push_back({0, 0, done});
    if (tile > 0) plan.waits.back().push_back({bands.tail - done, tile - 1, bands.head});
  }
}

void for_each_skewed_pass(const Decomposition& grid, int steps,
                          const std::function<void(const Action&)>& visit) {
  const Description& description = grid.description();
  for_each_routine(description.step_routine(), [&](const RoutineInfo& routine, int /*loops*/) {
    const bool is_blocked = block_steps(description, routine, grid.settings().time_block) > 0;
    for (const auto& run : plan_runs(description, grid.settings(), routine, is_blocked ? steps : 0).runs) {
      for (const Action& action : run) {
        if (action.kind == Action::Kind::Pass && is_skewed(grid, action)) visit(action);
      }
    }
  });
}

}  // namespace

bool is_skewed(const Decomposition& grid, const Action& pass) {
  return grid.settings().skew > 0 && grid.description().is_step(*pass.stretch.routine) &&
         (pass.region == Margins{} || !pass.stretch.kernels().back()->reduces);
}

Room plain_room(const Decomposition& grid) {
  Room room;
  for (int axis = 1; axis < 3; ++axis) {
    for (const Interval& each : grid.stored(axis)) room.places[axis] = room.ring[axis] += each.size();
  }
  return room;
}

Room room_for(const Decomposition& grid) {
  Room room = plain_room(grid);
  const Description& description = grid.description();
  const int time_block = grid.settings().time_block;
  if (grid.settings().skew == 0) return room;
  // Round a periodic axis, the places at one end fall vacant just when the other end needs them.
  const Room plain = room;
  for_each_skewed_pass(grid, time_block, [&](const Action& pass) {
    ArrayList arrays(description);
    Dataflow flow = trace(description, pass.stretch, arrays);
    pass_homes_on(flow, grid, *pass.stretch.routine, arrays);
    for (int axis = 1; axis < description.axes; ++axis) {
      if (description.periodic[axis] && grid.settings().split[axis] == 1) continue;
      for (const Version& version : flow.versions)
        room.ring[axis] = std::max(room.ring[axis], plain.ring[axis] + version.drift[axis]);
    }
  });
  room.places = room.ring;
  for (int steps = time_block; steps > 0; --steps) {
    int bands = 0;
    for_each_skewed_pass(grid, steps, [&](const Action& pass) {
      ArrayList arrays(description);
      const SkewedPlan plan(grid, pass, room, arrays);
      for (int axis = 1; axis < 3; ++axis)
        room.places[axis] = std::max(room.places[axis], plan.axes[axis].place_count);
      bands = std::max(bands, plan.axes[plan.slab_axis].bands.count);
    });
    if (steps == time_block) room.bands = bands;
  }
  return room;
}

SkewedPlan::SkewedPlan(const Decomposition& grid, const Action& pass, const Room& room, ArrayList& arrays)
    : PassPlan{trace(grid.description(), pass.stretch, arrays)}, slab_axis(grid.description().slab_axis()) {
  pass_homes_on(flow, grid, *pass.stretch.routine, arrays);
  columns = {whole_rows(flow, grid)};
  const paraiso_settings& settings = grid.settings();
  Index slab_cells = grid.cells(0);
  for (int axis = 1; axis <= slab_axis; ++axis) {
    const Index own = grid.subdomain().own(axis).size();
    const bool is_cut = settings.tile[axis] > 0 && settings.tile[axis] < own;
    AxisCut cut{axis, grid.subdomain().around(axis, pass.region), is_cut ? settings.tile[axis] : INT32_MAX, 1,
                room.ring[axis]};
    if (axis == slab_axis) {
      cut.bands = is_cut ? static_cast<int>((own - 1) / settings.tile[axis] + 1) : 1;
      if (room.bands > 0) cut.bands = std::min(cut.bands, room.bands);
      cut.thickness = thickness = round_up(settings.skew, least_thickness(grid, pass.stretch, INT32_MAX));
    } else {
      slab_cells *= std::min(cut.thickness, own);
    }
    axes[axis] = skew_axis(flow, grid, cut);
  }
  if (slab_axis != 2) rows = {one_row_footprint(flow)};
  for (const SkewedAxis::Round& acts : slab_axis == 2 ? Rounds(axes[1].rounds[0]) : Rounds())
    rows.push_back(footprint_of(flow, acts));
  schedule_bands(*this, least_thickness(grid, pass.stretch, slab_cells));
}

TilePosition SkewedPlan::position_of(int tile) const {
  const int stride = static_cast<int>(plane_schedules.size());
  return slab_axis == 2 ? TilePosition{0, tile / stride, tile % stride} : TilePosition{0, tile, 0};
}

double SkewedPlan::idle_share(int threads) const {
  std::vector<Index> clocks(threads);
  std::vector<std::vector<Index>> ends;  // by tile and round
  Index work = 0;
  for (int tile = 0; tile < tile_count(); ++tile) {
    Index& clock = *std::ranges::min_element(clocks);
    const PlaneSchedule& planes = plane_schedules[tile % plane_schedules.size()];
    const TileFootprint& footprint = rows[tile / plane_schedules.size()];
    ends.emplace_back();
    for (std::size_t round = 0, next = 0; round < planes.rounds.size(); ++round) {
      for_each_wait(tile, static_cast<Index>(round),
                    [&](int other, Index rounds) { clock = std::max(clock, ends[other][rounds - 1]); });
      const Index start = clock;
      for (; next < planes.rounds[round].visits; ++next) {
        const PlaneSchedule::Visit& visit = planes.visits[next];
        if (flow.ops[visit.op].kernel == nullptr) continue;
        for (const Interval& each : footprint.ops[visit.op]) clock += each.size() * visit.slabs.size();
      }
      work += clock - start;
      ends.back().push_back(clock);
    }
  }
  return 1 - static_cast<double>(work) / static_cast<double>(threads * std::ranges::max(clocks));
}

}  // namespace paraiso::runtime
