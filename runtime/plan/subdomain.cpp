#include "runtime/plan/subdomain.hpp"

namespace paraiso::runtime {
namespace {

constexpr int kDirections = 27;

std::array<int, 3> direction_of(int number) { return {number % 3 - 1, number / 3 % 3 - 1, number / 9 - 1}; }

/// The hull of those of its boxes that go all of these ways at once.
Margins depth_toward(const Reach& reach, const std::array<int, 3>& direction) {
  Margins depth{};
  for (const Margins& box : reach.boxes()) {
    const auto goes = [&](int axis) {
      return direction[axis] == 0 || (direction[axis] < 0 ? box.low : box.high)[axis] != 0;
    };
    if (goes(0) && goes(1) && goes(2)) depth = joined(depth, box);
  }
  return depth;
}

struct Stripe {
  Interval range;
  bool is_core;
};

/// The entries along one axis, with all the ghosts at the ends that they touch.
std::vector<Stripe> stripes_along(const Subdomain& subdomain, const Margins& margins, int axis,
                                  const Margins& region, bool sets_core_apart) {
  const Split& split = subdomain.split();
  const bool has_seam = split.periodic[axis] && split.parts[axis] > 1;
  const Interval own = subdomain.own(axis);
  const Interval core = has_seam ? own : own.with_ends(margins, axis, split.cells[axis]);
  std::vector<Stripe> stripes;
  for (const Interval& piece : subdomain.around(axis, region)) {
    const Interval all = piece.with_ends(margins, axis, split.cells[axis]);
    if (!sets_core_apart || all.within(core).is_empty()) {
      stripes.push_back({all, false});
      continue;
    }
    for (const Stripe& each :
         {Stripe{{all.begin, core.begin}, false}, Stripe{core, true}, Stripe{{core.end, all.end}, false}}) {
      if (!each.range.is_empty()) stripes.push_back(each);
    }
  }
  return stripes;
}

}  // namespace

Subdomain::Subdomain(const Split& split, int rank)
    : split_(split),
      rank_(rank),
      position_{rank % split.parts[0], rank / split.parts[0] % split.parts[1],
                rank / split.parts[0] / split.parts[1]} {}

Interval Subdomain::own_of(int axis, Index position) const {
  return {split_.cells[axis] * position / split_.parts[axis],
          split_.cells[axis] * (position + 1) / split_.parts[axis]};
}

Index Subdomain::neighbour_along(int axis, int step) const {
  const Index parts = split_.parts[axis];
  const Index next = position_[axis] + step;
  if (step != 0 && parts == 1) return -1;
  return split_.periodic[axis] ? (next + parts) % parts : next < parts ? next : -1;
}

int Subdomain::rank_toward(const Direction& direction) const {
  Index rank = 0;
  for (int axis = 2; axis >= 0; --axis) {
    const Index position = neighbour_along(axis, direction[axis]);
    if (position < 0) return -1;
    rank = rank * split_.parts[axis] + position;
  }
  return direction == Direction{} ? -1 : static_cast<int>(rank);
}

Intervals Subdomain::around(int axis, const Margins& by) const {
  const Index cells = split_.cells[axis];
  const Interval wanted = own(axis).widened(by, axis);
  Intervals pieces;
  for (const Index shift : {-cells, Index{0}, cells}) {
    if (shift == 0 || split_.periodic[axis])
      add(pieces, Interval{wanted.begin + shift, wanted.end + shift}.within({0, cells}));
  }
  return pieces;
}

Interval Subdomain::inner(int axis, const Margins& reach) const {
  return {own(axis).begin - (neighbour_along(axis, -1) < 0 ? 0 : reach.low[axis]),
          own(axis).end - (neighbour_along(axis, 1) < 0 ? 0 : reach.high[axis])};
}

std::vector<Subdomain::Strip> Subdomain::strips(const Halo& halo) const {
  std::vector<Strip> found;
  for (int number = 0; number < kDirections; ++number) {
    const Direction direction = direction_of(number);
    const Margins depth = depth_toward(halo.reach, direction);
    Strip strip{rank_toward(direction), {}};
    if (strip.rank < 0 || depth == Margins{}) continue;
    for (int axis = 0; axis < 3; ++axis) {
      Interval range = own_of(axis, neighbour_along(axis, direction[axis]));
      if (direction[axis] < 0) range.begin = range.end + depth.low[axis];
      if (direction[axis] > 0) range.end = range.begin + depth.high[axis];
      range = range.with_ends(halo.beyond, axis, split_.cells[axis]);
      strip.region.begin[axis] = range.begin;
      strip.region.end[axis] = range.end;
    }
    found.push_back(strip);
  }
  return found;
}

std::vector<int> Subdomain::neighbours() const {
  std::vector<int> ranks;
  for (int number = 0; number < kDirections; ++number) {
    const int rank = rank_toward(direction_of(number));
    if (rank >= 0 && std::find(ranks.begin(), ranks.end(), rank) == ranks.end()) ranks.push_back(rank);
  }
  return ranks;
}

std::vector<Region> border_boxes(const Subdomain& subdomain, const Margins& margins, const Margins& region,
                                 Zone zone) {
  std::vector<Region> boxes;
  for (const Stripe& z : stripes_along(subdomain, margins, 2, region, zone != Zone::All)) {
    for (const Stripe& y : stripes_along(subdomain, margins, 1, region, zone != Zone::All)) {
      for (const Stripe& x : stripes_along(subdomain, margins, 0, region, zone != Zone::All)) {
        if ((x.is_core && y.is_core && z.is_core) == (zone == Zone::Core))
          boxes.push_back(
              {{x.range.begin, y.range.begin, z.range.begin}, {x.range.end, y.range.end, z.range.end}});
      }
    }
  }
  return boxes;
}

}  // namespace paraiso::runtime
