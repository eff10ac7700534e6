// Tables over the entries of one axis. Kernels find rows and planes through them.
#pragma once

#include <vector>

#include "runtime/plan/decomposition.hpp"

namespace paraiso::runtime {

/// A value for each of a run of entries along one axis.
template <class T>
class AxisTable {
 public:
  AxisTable() = default;
  AxisTable(const Interval& entries, T value) : first_(entries.begin), values_(entries.size(), value) {}

  T& operator[](Index entry) { return values_[entry - first_]; }
  const T& operator[](Index entry) const { return values_[entry - first_]; }
  [[nodiscard]] const T* origin() const { return values_.data() - first_; }

 private:
  Index first_ = 0;
  std::vector<T> values_;
};

/// What a table must cover for work that stays within `used`: a little more, since kernels look up rows that
/// they only prefetch; and at an end of the axis all of it, since a fill may read anywhere.
inline Interval table_entries(const Decomposition& grid, int axis, const Interval& used) {
  const Index slack = 256 + grid.whole_axis(axis).size() - grid.cells(axis);
  const Interval wanted = {used.begin - slack, used.end + slack};
  return wanted.begin > 0 && wanted.end < grid.cells(axis) ? wanted : grid.whole_axis(axis);
}

}  // namespace paraiso::runtime
