#include "runtime/plan/profiles.hpp"

#include <bit>

namespace paraiso::runtime {

ProfileLayout::ProfileLayout(const Decomposition& grid)
    : grid_(grid),
      slots_(static_cast<Index>(std::bit_ceil(static_cast<unsigned>(grid.settings().time_block)))) {
  for (const ProfileInfo& info : grid.description().profiles) places_.push_back(place_for(info));
}

ProfileLayout::Place ProfileLayout::place_for(const ProfileInfo& info) {
  const Description& description = grid_.description();
  const bool has_bins = info.kind == ProfileInfo::Kind::Bins;
  Place place{.entry_bytes = has_bins ? Index{sizeof(double)} : description.entry_bytes(info.pool),
              .entries = {{}, {1, 1, 1}}};
  Index count = 1;
  Index first = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if ((info.axes >> axis & 1) == 0) continue;
    Interval inside{0, has_bins ? info.count : grid_.cells(axis) + info.extra[axis]};
    if (info.kind == ProfileInfo::Kind::Layers && axis == info.wall_axis) {
      const Margins& margins = description.margins;
      const Index depth = 1 + std::max(-margins.low[axis], margins.high[axis]);
      inside =
          inside.within(info.is_at_high_wall ? Interval{inside.end - depth, inside.end} : Interval{0, depth});
    }
    Interval held = info.kind == ProfileInfo::Kind::Plain ? grid_.whole_axis(axis) : inside;
    // Vectors of a row are then aligned.
    if (axis == 0 && info.kind == ProfileInfo::Kind::Plain)
      held = {round_down(held.begin, kWidestVector), round_up(held.end, kWidestVector)};
    place.entries.begin[axis] = inside.begin;
    place.entries.end[axis] = inside.end;
    place.strides[axis] = count;
    first += held.begin * count;
    count *= held.size();
  }
  place.origin = bytes_ - first * place.entry_bytes;
  place.slot_bytes = round_up(count * place.entry_bytes, kCacheLine);
  bytes_ += (info.has_slots ? slots_ : 1) * place.slot_bytes;
  return place;
}

Boxes tabulated_boxes(const Decomposition& grid, const TabulateInfo& info) {
  std::array<Intervals, 3> runs;
  for (int axis = 0; axis < 3; ++axis) {
    const Interval all = grid.whole_axis(info.box, axis).within(grid.whole_axis(axis));
    if ((info.axes >> axis & 1) == 0 || info.writes_fields) {
      runs[axis] = {(info.axes >> axis & 1) == 0 ? Interval{0, 1} : all};
      continue;
    }
    for (const Interval& held : grid.held()[axis])
      add(runs[axis], held.widened(grid.description().margins, axis).within(all));
  }
  Boxes boxes;
  for (const Interval& z : runs[2]) {
    for (const Interval& y : runs[1]) {
      for (const Interval& x : runs[0]) boxes.push_back({{x.begin, y.begin, z.begin}, {x.end, y.end, z.end}});
    }
  }
  return boxes;
}

}  // namespace paraiso::runtime
