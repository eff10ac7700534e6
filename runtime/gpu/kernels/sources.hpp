// Reads of a table or a whole array at indices that are known only at run time.
#pragma once

#include "runtime/gpu/kernels/entries.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): device code cannot call the members of std::array
namespace paraiso::device {

/// Indices wrap along the axes whose bit is set in kPeriodic, and are clamped along the others.
template <class T, int kPeriodic>
struct Source {
  const T* origin;
  Index extents[3];
  Index strides[3];

  [[nodiscard]] __device__ const T& at(Index i, Index j, Index k) const {
    return origin[offset(0, i) + offset(1, j) + offset(2, k)];
  }

  /// The entries at these indices along the axes whose bit is set. A later kernel copies them.
  [[nodiscard]] __device__ Source slice(Solver& solver, const void* owner, int axes, Index i, Index j,
                                        Index k) const {
    Slice* slice = solver.slices;
    while (slice->owner != nullptr && slice->owner != owner) ++slice;
    slice->owner = owner;
    slice->is_due = true;
    Transfer& copy = slice->transfer;
    copy.from = reinterpret_cast<const char*>(&at(i, j, k));
    copy.entry_bytes = sizeof(T);
    Source result{reinterpret_cast<const T*>(copy.to)};
    for (int axis = 0; axis < 3; ++axis) {
      copy.extents[axis] = result.extents[axis] = (axes >> axis & 1) != 0 ? 1 : extents[axis];
      result.strides[axis] = axis == 0 ? 1 : result.strides[axis - 1] * result.extents[axis - 1];
      copy.from_strides[axis] = strides[axis] * copy.entry_bytes;
      copy.to_strides[axis] = result.strides[axis] * copy.entry_bytes;
    }
    return result;
  }

  [[nodiscard]] __device__ Index offset(int axis, Index entry) const {
    return math::confined(entry, extents[axis], (kPeriodic >> axis & 1) != 0) * strides[axis];
  }
};

template <class T>
__device__ Source<T, 0> table(const Solver& solver, int number) {
  const Table& held = solver.tables[number];
  const Index* extents = held.extents;
  return {static_cast<const T*>(std::is_same_v<T, double> ? held.wide : held.narrow),
          {extents[0], extents[1], extents[2]},
          {1, extents[0], extents[0] * extents[1]}};
}

template <class T, int kPeriodic>
__device__ Source<T, kPeriodic> collected(const Solver& solver, int number) {
  const auto& [origin, extents, strides, slot_bytes] = solver.profiles[number];
  return {reinterpret_cast<const T*>(origin),
          {extents[0], extents[1], extents[2]},
          {strides[0], strides[1], strides[2]}};
}

template <class T, int kPeriodic>
__device__ Source<T, kPeriodic> whole_array(const Solver& solver, int array, int extra_x, int extra_y,
                                            int extra_z) {
  const Index* strides = solver.strides[std::is_same_v<T, Int> ? 1 : 0];
  return {reinterpret_cast<const T*>(solver.whole_arrays[array]),
          {solver.cells[0] + extra_x, solver.cells[1] + extra_y, solver.cells[2] + extra_z},
          {strides[0], strides[1], strides[2]}};
}

}  // namespace paraiso::device
// NOLINTEND(modernize-avoid-c-arrays)
