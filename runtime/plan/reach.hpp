// How far beyond a box something is needed, in each direction. A star-shaped stencil needs no corners.
#pragma once

#include <array>

#include "runtime/plan/intervals.hpp"

namespace paraiso::runtime {

using Axes = std::array<bool, 3>;

/// A union of widenings of one box. Without any, it is that box alone.
class Reach {
 public:
  Reach() = default;
  explicit Reach(const Margins& box) { add(box); }

  void add(Margins box) {
    box = joined(box, {});
    if (box == Margins{}) return;
    for (auto known = boxes_.begin(); known != boxes_.end(); ++known) {
      if (!join_exactly(*known, box)) continue;
      box = joined(box, *known);
      boxes_.erase(known);
      return add(box);
    }
    boxes_.push_back(box);
    if (boxes_.size() > kMostBoxes) boxes_ = {hull()};
  }
  void add(const Reach& other) {
    for (const Margins& box : other.boxes_) add(box);
  }

  /// What is read from all of this, by something that reads so far.
  [[nodiscard]] Reach widened(const Reach& by) const {
    Reach result = *this;
    result.add(by);
    for (const Margins& own : boxes_) {
      for (const Margins& other : by.boxes_) result.add(added(own, other));
    }
    return result;
  }

  [[nodiscard]] Reach along(const Axes& axes) const {
    Reach result;
    for (Margins box : boxes_) {
      for (int axis = 0; axis < 3; ++axis) {
        if (!axes[axis]) box.low[axis] = box.high[axis] = 0;
      }
      result.add(box);
    }
    return result;
  }

  [[nodiscard]] Margins hull() const {
    Margins all{};
    for (const Margins& box : boxes_) all = joined(all, box);
    return all;
  }
  [[nodiscard]] const std::vector<Margins>& boxes() const { return boxes_; }

 private:
  static constexpr std::size_t kMostBoxes = 24;

  /// Whether their union is a box.
  static bool join_exactly(const Margins& a, const Margins& b) {
    int differing = 0;
    for (int axis = 0; axis < 3; ++axis)
      differing += a.low[axis] != b.low[axis] || a.high[axis] != b.high[axis] ? 1 : 0;
    return differing <= 1 || joined(a, b) == a || joined(a, b) == b;
  }

  std::vector<Margins> boxes_;
};

/// What a rank needs of one array from its neighbours.
struct Halo {
  int array = 0;
  Reach reach;
  Margins beyond{};  ///< What the array holds beyond the grid, which belongs to the ranks at its ends.
};

}  // namespace paraiso::runtime
