// Orders a tile's work along the slab axis. Each slab of each op is made once, when first needed, and
// its memory goes to another as soon as it has been read for the last time.
#include <algorithm>

#include "runtime/math/grid.hpp"
#include "runtime/plan/tiles/pass_plan.hpp"

namespace paraiso::runtime {
namespace {

/// At least the slabs that a tile touches, away from the ends of the axis.
Interval reach_of(const Dataflow& flow, const Interval& own, int axis) {
  Interval all = own;
  for (const Op& op : flow.ops) {
    if (op.kernel == nullptr) continue;
    const Interval before = all;
    for (const ArrayRead& read : op.kernel->reads) {
      for (const Interval& each : {before.widened(read.footprint, axis), before.widened(read.offsets, axis)})
        all = {std::min(all.begin, each.begin), std::max(all.end, each.end)};
    }
  }
  return all;
}

class PlanePlanner {
 public:
  PlanePlanner(const Dataflow& flow, const Decomposition& grid, const Interval& own)
      : flow_(flow),
        grid_(grid),
        entries_(table_entries(grid, axis_, reach_of(flow, own, axis_))),
        done_(flow.ops.size(), {entries_, 0}),
        reached_(flow.ops.size(), kNowhere),
        last_touch_(flow.versions.size(), {entries_, kNone}) {}

  /// Makes sure that the op has acted on these slabs, as far as it can.
  void pull(int index, Interval slabs) {
    if (index == kNone) return;
    const Op& op = flow_.ops[index];
    slabs = slabs.within(grid_.whole_axis(op.fill != nullptr ? grid_.description().margins : op.box, axis_));
    for (Index begin = slabs.begin; begin < slabs.end;) {
      Index end = begin;
      for (; end < slabs.end && done_[index][end] == 0; ++end) done_[index][end] = 1;
      if (end > begin) make(index, {begin, end});
      begin = end + 1;
    }
  }

  void end_round() { plan_.rounds.push_back({plan_.visits.size(), plan_.fetches.size()}); }

  PlaneSchedule finish(Index slab_bytes) {
    // Slab 0 is what a kernel finds where it reads more than it uses.
    plan_.slab_count = 1;
    for (const Version& version : flow_.versions) {
      plan_.slabs.push_back(version.home == kNone ? AxisTable<Index>(entries_, 0) : AxisTable<Index>());
    }
    std::vector<Index> free;
    std::vector<Index> freed;  // by this visit, which may still read them
    int visit = 0;
    for (const Touch& touch : touches_) {
      if (touch.visit != visit) free.insert(free.end(), freed.begin(), freed.end());
      if (touch.visit != visit) freed.clear();
      visit = touch.visit;
      for (Index slab = touch.slabs.begin; slab < touch.slabs.end; ++slab) {
        Index& place = plan_.slabs[touch.version][slab];
        if (place == 0 && touch.writes) {
          if (free.empty()) free.push_back(plan_.slab_count++ * slab_bytes);
          place = free.back();  // the most recently used is the likeliest to be in the cache
          free.pop_back();
        }
        int& last = last_touch_[touch.version][slab];
        if (place == 0 || last != visit) continue;
        freed.push_back(place);
        last = kNone;
      }
    }
    return std::move(plan_);
  }

 private:
  static constexpr Index kNowhere = INT64_MIN;

  struct Touch {
    int visit;
    int version;
    Interval slabs;
    bool writes;
  };

  /// Notes that the newest visit uses these slabs.
  void touch(int version, Interval slabs, bool writes) {
    slabs = slabs.within(grid_.whole_axis(axis_));
    const int visit = static_cast<int>(plan_.visits.size()) - 1;
    const bool has_home = flow_.versions[version].home != kNone;
    if (!has_home) touches_.push_back({visit, version, slabs, writes});
    for (Index slab = slabs.begin; slab < slabs.end; ++slab) {
      if (has_home && last_touch_[version][slab] == kNone) plan_.fetches.push_back({version, slab});
      last_touch_[version][slab] = visit;
    }
  }

  /// `read(input)` says which slabs of an input the visit reads.
  template <class Read>
  void act(int index, const PlaneSchedule::Visit& visit, const Interval& written, const Read& read) {
    const Op& op = flow_.ops[index];
    for (int input = 0; input < static_cast<int>(op.inputs.size()); ++input)
      pull(op.inputs[input].after, read(input));
    plan_.visits.push_back(visit);
    for (const int version : op.outputs) touch(version, written, true);
    if (op.fill != nullptr) touch(op.inputs[0].version, written, true);
    for (int input = 0; input < static_cast<int>(op.inputs.size()); ++input)
      touch(op.inputs[input].version, read(input), false);
  }

  void make(int index, const Interval& slabs) {
    const Op& op = flow_.ops[index];
    if (op.kernel != nullptr) {
      const bool restarts = reached_[index] != slabs.begin;
      reached_[index] = slabs.end;
      act(index, {index, restarts, slabs}, slabs, [&](int input) {
        const ArrayRead& read = op.kernel->reads[input];
        return slabs.widened(restarts ? read.footprint : read.offsets, axis_);
      });
    } else if (op.fill != nullptr && op.fill->axis == axis_) {
      fill_end(index, slabs, false);
      pull(op.inputs[0].after, slabs);
      fill_end(index, slabs, true);
    } else {
      const Interval acted = slabs.within(grid_.whole_axis(op.box, axis_));
      pull(op.inputs[0].after, slabs);
      if (!acted.is_empty()) act(index, {index, false, acted}, acted, [&](int) { return acted; });
    }
  }

  void fill_end(int index, const Interval& slabs, bool high) {
    const Op& op = flow_.ops[index];
    const Interval filled = slabs.within(filled_entries(grid_, *op.fill, high));
    for (Index slab = filled.begin; slab < filled.end; ++slab) {
      // A kernel that also has a staggered result writes slab n too, and must not do so afterwards.
      pull(op.inputs[0].after, {slab, slab + 1});
      const Index wrapped = math::wrapped(slab, grid_.cells(axis_));
      const Interval sources = op.fill->bound == Bound::Wrap ? Interval{wrapped, wrapped + 1}
                                                             : rule_sources(grid_, *op.fill, high);
      act(index, {index, false, {slab, slab + 1}}, {slab, slab + 1}, [&](int) { return sources; });
    }
  }

  const Dataflow& flow_;
  const Decomposition& grid_;
  const int axis_ = grid_.description().slab_axis();
  Interval entries_;
  std::vector<AxisTable<char>> done_;       ///< By op.
  std::vector<Index> reached_;              ///< By op: where a kernel's windows let it go on.
  std::vector<AxisTable<int>> last_touch_;  ///< By version: a visit.
  std::vector<Touch> touches_;
  PlaneSchedule plan_;
};

}  // namespace

PlaneSchedule plane_schedule(const Dataflow& flow, const Decomposition& grid, const Tiling& tiling,
                             int position, Index thickness, Index slab_bytes) {
  const int axis = grid.description().slab_axis();
  const Interval own = tiling.owned(axis, position, {});
  PlanePlanner planner(flow, grid, own);
  for (Index begin = round_down(own.begin, grid.fold(axis)); begin < own.end; begin += thickness) {
    const auto round = [&](const Margins& box) {
      const Interval all = tiling.owned(axis, position, box);
      return Interval{begin <= own.begin ? all.begin : begin,
                      begin + thickness >= own.end ? all.end : begin + thickness};
    };
    for (int index = 0; index < static_cast<int>(flow.ops.size()); ++index) {
      const Op& op = flow.ops[index];
      if (op.covers_tile()) planner.pull(index, round(op.box));
      if (!op.direct) continue;
      for (const int version : op.outputs) planner.pull(flow.versions[version].last_op, round(op.box));
    }
    planner.end_round();
  }
  return planner.finish(slab_bytes);
}

}  // namespace paraiso::runtime
