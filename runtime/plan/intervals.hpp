// Runs of entries along one axis.
#pragma once

#include <algorithm>
#include <vector>

#include "runtime/plan/description.hpp"

namespace paraiso::runtime {

/// In entries. A fused kernel starts its rows on a whole vector, which may be before those that it needs.
constexpr int kWidestVector = 16;

constexpr Index round_up(Index value, Index multiple) { return (value + multiple - 1) / multiple * multiple; }
constexpr Index round_down(Index value, Index multiple) {
  return value - (value % multiple + multiple) % multiple;
}

inline Index volume(const Region& box) {
  return (box.end[0] - box.begin[0]) * (box.end[1] - box.begin[1]) * (box.end[2] - box.begin[2]);
}

struct Interval {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] Index size() const { return end - begin; }
  [[nodiscard]] bool is_empty() const { return end <= begin; }
  [[nodiscard]] Interval within(const Interval& other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  [[nodiscard]] Interval widened(const Margins& by, int axis) const {
    return {begin + by.low[axis], end + by.high[axis]};
  }
  /// With what the box has beyond the grid, at each end of the axis that it touches.
  [[nodiscard]] Interval with_ends(const Margins& box, int axis, Index cells) const {
    return {begin == 0 ? box.low[axis] : begin, end == cells ? cells + box.high[axis] : end};
  }

  bool operator==(const Interval&) const = default;
};

/// Disjoint and in order. At a periodic seam, entries are needed at both ends of the axis.
using Intervals = std::vector<Interval>;

inline void add(Intervals& set, Interval added) {
  if (added.is_empty()) return;
  auto first =
      std::find_if(set.begin(), set.end(), [&](const Interval& each) { return each.end >= added.begin; });
  auto last = first;
  for (; last != set.end() && last->begin <= added.end; ++last) {
    added = {std::min(added.begin, last->begin), std::max(added.end, last->end)};
  }
  set.insert(set.erase(first, last), added);
}

inline Margins joined(Margins a, const Margins& b) {
  for (int axis = 0; axis < 3; ++axis) {
    a.low[axis] = std::min(a.low[axis], b.low[axis]);
    a.high[axis] = std::max(a.high[axis], b.high[axis]);
  }
  return a;
}

inline Margins added(Margins a, const Margins& b) {
  for (int axis = 0; axis < 3; ++axis) {
    a.low[axis] += b.low[axis];
    a.high[axis] += b.high[axis];
  }
  return a;
}

}  // namespace paraiso::runtime
