// Reads of a table or a whole array at indices that are known only at run time.
#pragma once

#include "runtime/cpu/kernels/arrays.hpp"
#include "runtime/math/grid.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): <array> would slow the compiling of every solver
namespace paraiso::runtime {

template <class T>
PARAISO_INLINE LanesOf<T> gathered(const T* origin, Ints offsets) {
  constexpr bool kIsInt = std::is_same_v<T, Int>;
#if defined(__AVX512F__) && defined(PARAISO_SINGLE)
  return LanesOf<T>(_mm512_i32gather_epi32(__m512i(offsets), origin, 4));
#elif defined(__AVX2__) && (defined(__AVX512F__) || defined(PARAISO_SINGLE))
  if constexpr (sizeof(T) == 4)
    return LanesOf<T>(_mm256_i32gather_epi32(reinterpret_cast<const int*>(origin), __m256i(offsets), 4));
#ifdef __AVX512F__
  if constexpr (!kIsInt) return _mm512_i32gather_pd(__m256i(offsets), origin, 8);
#endif
#elif defined(__AVX2__)
  if constexpr (kIsInt) return Ints(_mm_i32gather_epi32(origin, __m128i(offsets), 4));
  if constexpr (!kIsInt) return _mm256_i32gather_pd(origin, __m128i(offsets), 8);
#else
  LanesOf<T> lanes{};
  for (int lane = 0; lane < kLanes; ++lane) lanes[lane] = origin[offsets[lane]];
  return lanes;
#endif
}

/// Indices wrap along the axes whose bit is set in kPeriodic, and are clamped along the others.
template <class T, int kPeriodic>
class Source {
 public:
  PARAISO_INLINE Source(const void* origin, const Index (&extents)[3], const Index (&strides)[3])
      : origin_(static_cast<const T*>(origin)),
        extents_{extents[0], extents[1], extents[2]},
        strides_{strides[0], strides[1], strides[2]},
        is_small_((extents[0] - 1) * strides[0] + (extents[1] - 1) * strides[1] +
                      (extents[2] - 1) * strides[2] <=
                  INT32_MAX) {}

  [[nodiscard]] PARAISO_INLINE T at(Index i, Index j, Index k) const {
    return origin_[offset<0>(i) + offset<1>(j) + offset<2>(k)];
  }

  /// Each index is one number, or one for each lane.
  template <class I, class J, class K>
  [[nodiscard]] PARAISO_INLINE auto gather(I i, J j, K k) const {
    if (is_small_) [[likely]] {
      return gathered(origin_, lane_offsets<0>(i) + lane_offsets<1>(j) + lane_offsets<2>(k));
    }
    LanesOf<T> lanes{};
    for (int lane = 0; lane < kLanes; ++lane)
      lanes[lane] = at((i + Ints{})[lane], (j + Ints{})[lane], (k + Ints{})[lane]);
    return lanes;
  }

  /// A copy of the entries at these indices along the axes whose bit is set.
  [[nodiscard]] Source slice(Solver& solver, const void* owner, int axes, Index i, Index j, Index k) const {
    const auto length = [&](int axis) { return (axes >> axis & 1) != 0 ? 1 : extents_[axis]; };
    const Index width = length(0), height = length(1), depth = length(2);
    T* copy = static_cast<T*>(solver.scratch(owner, width * height * depth * sizeof(T)));
    const T* corner = origin_ + offset<0>(i) + offset<1>(j) + offset<2>(k);
    for (Index row = 0; row < height * depth; ++row) {
      const T* from =
          corner + (depth == 1 ? row * strides_[1] : row % height * strides_[1] + row / height * strides_[2]);
      for (Index entry = 0; entry < width; ++entry) copy[row * width + entry] = from[entry * strides_[0]];
    }
    return {copy, {width, height, depth}, {1, width, width * height}};
  }

  /// One row, for `run`.
  [[nodiscard]] PARAISO_INLINE Source row(Index j, Index k) const {
    return {origin_ + offset<1>(j) + offset<2>(k), {extents_[0], 1, 1}, strides_};
  }

  /// Whether these entries of a row exist and lie side by side, as `load` needs.
  [[nodiscard]] PARAISO_INLINE bool holds(Index begin, Index end) const {
    return begin >= 0 && end <= extents_[0] && strides_[0] == 1;
  }
  [[nodiscard]] PARAISO_INLINE auto load(Index first) const { return Row<const T>{origin_}.load(first); }

  /// The entries of a row from `first` on: a plain load, but for the row's ends.
  [[nodiscard]] PARAISO_INLINE auto run(Int first) const {
    if (holds(first, Index{first} + kLanes)) [[likely]] {
      return load(first);
    }
    return gather(math::wrapping_add(splat(first), counting(0)), 0, 0);
  }

 private:
  template <int kAxis>
  [[nodiscard]] PARAISO_INLINE Index offset(Index entry) const {
    return math::confined(entry, extents_[kAxis], (kPeriodic >> kAxis & 1) != 0) * strides_[kAxis];
  }

  template <int kAxis>
  [[nodiscard]] PARAISO_INLINE Int lane_offsets(Int entry) const {
    return static_cast<Int>(offset<kAxis>(entry));
  }
  template <int kAxis>
  [[nodiscard]] PARAISO_INLINE Ints lane_offsets(Ints entries) const {
    const Ints extent = splat(static_cast<Int>(extents_[kAxis]));
    if constexpr ((kPeriodic >> kAxis & 1) == 0) {
      entries = math::min(math::max(entries, Ints{}), extent - 1);
    } else if (any(math::less(entries, Ints{}) | math::less_equal(extent, entries))) {
      entries = math::mod(entries, extent);
    }
    return entries * static_cast<Int>(strides_[kAxis]);
  }

  const T* origin_;
  Index extents_[3];
  Index strides_[3];
  bool is_small_;  ///< Whether 32 bits reach every entry.
};

template <class T>
PARAISO_INLINE Source<T, 0> table(const Solver& solver, int number) {
  const Table& held = solver.tables[number];
  return {std::is_same_v<T, double> ? held.wide : held.narrow,
          held.extents,
          {1, held.extents[0], held.extents[0] * held.extents[1]}};
}

template <class T, int kPeriodic>
PARAISO_INLINE Source<T, kPeriodic> collected(const Solver& solver, int number) {
  const Profile& held = solver.profiles[number];
  return {held.origin, held.extents, held.strides};
}

template <class T, int kPeriodic>
PARAISO_INLINE Source<T, kPeriodic> whole_array(const Solver& solver, int array, int extra_x, int extra_y,
                                                int extra_z) {
  return {solver.whole_arrays[array],
          {solver.cells[0] + extra_x, solver.cells[1] + extra_y, solver.cells[2] + extra_z},
          solver.strides[std::is_same_v<T, Int> ? 1 : 0]};
}

}  // namespace paraiso::runtime
// NOLINTEND(modernize-avoid-c-arrays)
