// Works back from a tile's own entries to those that each op must compute, along one axis.
#include <algorithm>

#include "runtime/math/grid.hpp"
#include "runtime/plan/tiles/pass_plan.hpp"

namespace paraiso::runtime {
namespace {

/// Starts each run on a whole vector. What that adds is never read, but matters if the kernel may fail.
Intervals aligned(const Intervals& set, const Decomposition& grid) {
  Intervals result;
  for (const Interval& each : set)
    add(result, {round_down(each.begin, grid.description().reals_per_line()), each.end});
  return result;
}

class Needs {
 public:
  Needs(const Dataflow& flow, const Decomposition& grid, int axis)
      : grid_(grid), axis_(axis), needs_(flow.versions.size()) {}

  Intervals& of(int version) { return needs_[version]; }

  /// Returns where the op must act, and notes what it reads for that.
  Intervals act(const Op& op, Intervals where) {
    for (const int version : op.fill != nullptr ? std::vector{op.inputs[0].version} : op.outputs) {
      for (const Interval& each : needs_[version]) add(where, each.within(grid_.whole_axis(op.box, axis_)));
    }
    if (op.fill != nullptr && op.fill->axis == axis_) return fill_ends(op);
    if (axis_ == 0 && op.may_fail() && !op.direct) where = aligned(where, grid_);
    for (std::size_t input = 0; input < op.inputs.size(); ++input) {
      for (const Interval& each : where)
        add(needs_[op.inputs[input].version], each.widened(op.footprint(input), axis_));
    }
    return where;
  }

 private:
  /// One interval that reaches over whichever ends are needed.
  Intervals fill_ends(const Op& op) {
    const FillInfo& fill = *op.fill;
    const Intervals needed = needs_[op.inputs[0].version];
    Interval reach{1, 1};  // which is past the low end and short of the high one
    bool acts = false;
    for (const bool high : {false, true}) {
      const Interval filled = filled_entries(grid_, fill, high);
      const auto is_read = [&](const Interval& each) { return !each.within(filled).is_empty(); };
      if (std::none_of(needed.begin(), needed.end(), is_read)) continue;
      acts = true;
      (high ? reach.end : reach.begin) = high ? filled.end : filled.begin;
      for (const Input& input : op.inputs) {
        Intervals& need = needs_[input.version];
        if (fill.bound != Bound::Wrap) add(need, rule_sources(grid_, fill, high));
        if (input.version == op.inputs[0].version) add(need, filled);
        for (Index ghost = filled.begin; fill.bound == Bound::Wrap && ghost < filled.end; ++ghost) {
          const Index source = math::wrapped(ghost, grid_.cells(axis_));
          add(need, {source, source + 1});
        }
      }
    }
    return acts ? Intervals{reach} : Intervals{};
  }

  const Decomposition& grid_;
  int axis_;
  std::vector<Intervals> needs_;
};

}  // namespace

TileFootprint one_row_footprint(const Dataflow& flow) {
  const Interval row{0, 1};
  return {std::vector(flow.ops.size(), Intervals{row}), std::vector(flow.versions.size(), row), {row}};
}

TileFootprint tile_footprint(const Dataflow& flow, const Decomposition& grid, int axis,
                             const Intervals& own) {
  const auto owned = [&](const Margins& box) {
    Intervals entries;
    for (const Interval& each : own) add(entries, each.with_ends(box, axis, grid.cells(axis)));
    return entries;
  };
  Needs needs(flow, grid, axis);
  TileFootprint footprint{.ops = std::vector<Intervals>(flow.ops.size())};
  for (const Op& op : flow.ops) {
    for (const int version : op.direct ? op.outputs : std::vector<int>{})
      needs.of(version) = owned(flow.versions[version].valid);
  }
  for (std::size_t index = flow.ops.size(); index-- > 0;) {
    const Op& op = flow.ops[index];
    Intervals& where = footprint.ops[index];
    where = needs.act(op, op.covers_tile() ? owned(op.box) : Intervals{});
    if (op.direct || op.kernel == nullptr) continue;
    if (axis == 0) where = aligned(where, grid);
    for (const Interval& each : where) add(footprint.held, each);
  }
  for (int version = 0; version < static_cast<int>(flow.versions.size()); ++version) {
    Interval longest;
    for (const Interval& each : needs.of(version)) {
      if (each.size() > longest.size()) longest = each;
      if (flow.versions[version].home == kNone) add(footprint.held, each);
    }
    footprint.fetched.push_back(longest);
  }
  return footprint;
}

}  // namespace paraiso::runtime
