// How generated code reads and writes arrays and windows.
#pragma once

#include <utility>

#include "runtime/cpu/kernels/lanes.hpp"
#include "runtime/cpu/kernels/solver.hpp"
#include "runtime/exec/profile_entries.hpp"

namespace paraiso::runtime {

template <class T>
using LanesOf = decltype(splat(std::remove_const_t<T>{}));

/// A vector at any address. With memcpy, g++ takes some for integers, and passes them through the stack.
template <class T>
struct [[gnu::packed, gnu::may_alias]] Unaligned {
  LanesOf<T> lanes;
};

/// The lanes of `low` from kFirst on, and then those of `high`.
template <int kFirst, class Vector, int... kLane>
PARAISO_INLINE Vector slid(Vector low, Vector high, std::integer_sequence<int, kLane...> /*lanes*/) {
  return __builtin_shufflevector(low, high, (kFirst + kLane)...);
}
constexpr std::make_integer_sequence<int, kLanes> kAllLanes;

/// Where an offset falls within a vector.
constexpr int lane_of(int offset) { return (offset % kLanes + kLanes) % kLanes; }

/// Entries of type T that lie kStride apart.
template <class T, int kStride = 1>
struct Row {
  T* origin;

  PARAISO_INLINE T& operator[](Index i) const { return origin[i * kStride]; }

  [[nodiscard]] PARAISO_INLINE LanesOf<T> load(Index i) const {
    if constexpr (kStride == 1) return reinterpret_cast<const Unaligned<T>*>(origin + i)->lanes;
    LanesOf<T> lanes{};
#pragma GCC unroll 16
    for (int lane = 0; lane < kLanes; ++lane) lanes[lane] = (*this)[i + lane];
    return lanes;
  }

  /// The same as `load(i + kOffset)`, out of the vectors that its neighbours load too.
  template <int kOffset>
  [[nodiscard]] PARAISO_INLINE LanesOf<T> shuffled(Index i) const {
    constexpr int kFirst = lane_of(kOffset);
    return slid<kFirst>(load(i + (kOffset - kFirst)), load(i + (kOffset - kFirst + kLanes)), kAllLanes);
  }

  PARAISO_INLINE void store(Index i, LanesOf<T> lanes) const {
    if constexpr (kStride == 1) {
      reinterpret_cast<Unaligned<T>*>(origin + i)->lanes = lanes;
    } else {
#pragma GCC unroll 16
      for (int lane = 0; lane < kLanes; ++lane) (*this)[i + lane] = lanes[lane];
    }
  }

  PARAISO_INLINE void prefetch(Index i) const { __builtin_prefetch(origin + i * kStride, 0, 2); }

  /// Stores a whole, aligned vector past the cache, so that its line is not read first.
  PARAISO_INLINE void stream(Index i, LanesOf<T> lanes) const {
#ifdef PARAISO_X86
    if constexpr (kStride == 1 && std::is_same_v<T, Real>) {
      PARAISO_X86(stream)(origin + i, lanes);
      return;
    }
#endif
    store(i, lanes);
  }

  /// For a row's tail. It leaves the entries from `end` on alone: they belong to another tile.
  PARAISO_INLINE void store_before(Index end, Index i, LanesOf<T> lanes) const {
#ifdef __AVX512F__
    if constexpr (kStride == 1 && std::is_same_v<T, Real>) {
      PARAISO_X86(mask_storeu)(origin + i, (1U << (end - i)) - 1, lanes);
      return;
    }
#endif
#pragma GCC unroll 16
    for (int lane = 0; lane < kLanes - 1; ++lane) {
      if (i + lane < end) (*this)[i + lane] = lanes[lane];
    }
  }
};

template <class T, int kStride>
struct Array {
  /// Its entry 0 is entry (i, j, k) of the array.
  [[nodiscard]] PARAISO_INLINE Row<T, kStride> row(Index i, Index j, Index k) const {
    return {reinterpret_cast<T*>(view.row(j, k)) + i * kStride};
  }
  PARAISO_INLINE T& operator()(Index i, Index j, Index k) const { return row(i, j, k)[0]; }

  /// Whether the vector at entry `i` is the one that prefetches for its cache line.
  PARAISO_INLINE static bool starts_line(Index i) {
    return kStride > 1 || (i & (kCacheLine / Index{sizeof(T)} - 1)) < kLanes;
  }

  View view;
};

/// One value in a row of a window. Ints use the first half of the room for doubles.
template <class T>
PARAISO_INLINE Row<T> window_row(char* row, Index pitch, int value, Index skew = 0) {
  return {reinterpret_cast<T*>(row + value * pitch) + skew};
}

/// Entry `i` of a window's first value. Left to itself, g++ would keep a pointer for each value, and spill
/// them.
PARAISO_INLINE Row<Real> window_at(Row<Real> first_value, Index i) {
  Real* entry = first_value.origin + i;
  asm("" : "+r"(entry));
  return {entry};
}

/// Hides how an index counts. Left to itself, g++ would advance a pointer for each of many rows, in memory.
PARAISO_INLINE Index opaque(Index i) {
  asm("" : "+r"(i));
  return i;
}

/// Holds a value of any type, between the pieces of a loop.
struct Carried {
  template <class T>
  [[nodiscard]] PARAISO_INLINE T load() const {
    T value;
    __builtin_memcpy(&value, &room, sizeof value);
    return value;
  }
  template <class T>
  PARAISO_INLINE void store(T value) {
    __builtin_memcpy(&room, &value, sizeof value);
  }

  Reals room;
};

/// The last strip of a row may be half as long again, so that none is very short.
constexpr Index strip_end(Index i, Index end, Index vectors) {
  return end - i <= (vectors + vectors / 2) * kLanes ? end : i + vectors * kLanes;
}

PARAISO_INLINE Row<const Real> coordinates(const Solver& solver, int axis, bool at_faces, Index first) {
  return {static_cast<const Real*>(solver.coordinates[axis][at_faces ? 1 : 0]) + first};
}

/// In a folded loop: the entries of a profile from (i, j, k) on along y.
template <class T, int kAxes, bool kHasSlots>
PARAISO_INLINE LanesOf<T> folded_profile(const Solver& solver, int number, Index step, Index i, Index j,
                                         Index k) {
  const T* first = profile_entry<T, kAxes, kHasSlots>(solver, number, step, i, j, k);
  if constexpr ((kAxes & 2) == 0) return splat(*first);
  if constexpr ((kAxes & 1) == 0) return Row<const T>{first}.load(0);
  LanesOf<T> lanes{};
  for (int lane = 0; lane < kLanes; ++lane) lanes[lane] = first[lane * solver.profiles[number].strides[1]];
  return lanes;
}

/// Where the loop along a row starts, so that entry 0 starts a vector.
constexpr Index first_vector(Index low) { return -((kLanes - 1 - low) / kLanes * kLanes); }

}  // namespace paraiso::runtime
