// Sets of entries, as boxes that do not overlap.
#pragma once

#include <array>
#include <vector>

#include "runtime/plan/intervals.hpp"

namespace paraiso::runtime {

using Boxes = std::vector<Region>;

inline bool is_empty(const Region& box) {
  return box.begin[0] >= box.end[0] || box.begin[1] >= box.end[1] || box.begin[2] >= box.end[2];
}

inline Region common_part(Region box, const Region& other) {
  for (int axis = 0; axis < 3; ++axis) {
    box.begin[axis] = std::max(box.begin[axis], other.begin[axis]);
    box.end[axis] = std::min(box.end[axis], other.end[axis]);
  }
  return box;
}

inline Boxes inside(const Boxes& boxes, const Region& bounds) {
  Boxes kept;
  for (const Region& box : boxes) {
    if (!is_empty(common_part(box, bounds))) kept.push_back(common_part(box, bounds));
  }
  return kept;
}

/// Covers the box in order, x fastest, with parts of at most so many entries.
inline Boxes portions_of(const Region& box, Index most) {
  std::array<Index, 3> size{};
  for (Index axis = 0, room = most; axis < 3; room /= size[axis++])
    size[axis] = std::clamp<Index>(box.end[axis] - box.begin[axis], 1, room);
  Boxes portions;
  for (Index k = box.begin[2]; k < box.end[2]; k += size[2]) {
    for (Index j = box.begin[1]; j < box.end[1]; j += size[1]) {
      for (Index i = box.begin[0]; i < box.end[0]; i += size[0])
        portions.push_back(common_part({{i, j, k}, {i + size[0], j + size[1], k + size[2]}}, box));
    }
  }
  return portions;
}

/// Whole planes are cut off first, and then whole rows, since those coalesce best.
inline Boxes outside(const Boxes& boxes, const Region& hole) {
  Boxes kept;
  for (Region rest : boxes) {
    const Region common = common_part(rest, hole);
    if (is_empty(common)) kept.push_back(rest);
    for (int axis = 2; axis >= 0 && !is_empty(common); --axis) {
      Region before = rest;
      Region after = rest;
      rest.begin[axis] = before.end[axis] = common.begin[axis];
      rest.end[axis] = after.begin[axis] = common.end[axis];
      if (!is_empty(before)) kept.push_back(before);
      if (!is_empty(after)) kept.push_back(after);
    }
  }
  return kept;
}

}  // namespace paraiso::runtime
