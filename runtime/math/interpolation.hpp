// The weights by which a point reads and feeds the entries around it, and the sum of what points deposit.
#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/math/anywhere.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): device code cannot call the members of std::array
namespace paraiso::math {

/// Along one axis.
template <class T, int kWidth>
struct Weights {
  std::int64_t first = 0;
  T of[kWidth] = {1};
  std::int64_t stride = 1;
};

/// A sinc under a Kaiser window (Hicks 2002, Geophysics 67, 156), for a point `share` beyond entry 3 of 8.
/// The sine is the same for all entries but for its sign, so it cancels when they are scaled to a sum of 1.
template <class T>
PARAISO_ANYWHERE void sinc_weights(double share, T (&weights)[8]) {
  constexpr double kShape = 6.31;  // his best for waves of four cells or more
  constexpr int kBesselTerms = 18;
  double each[8];
  double sum = 0;
  for (int tap = 0; tap < 8; ++tap) {
    const double distance = share - (tap - 3);
    const double quarter_square = kShape * kShape / 4 * (1 - distance * distance / 16);
    double window = 1;
    for (int term = kBesselTerms; term > 0; --term)
      window = 1 + window * quarter_square * (1.0 / (term * term));
    const double decay = tap == 3 ? 1 - share : tap == 4 ? -share : share * (1 - share) / distance;
    sum += each[tap] = (tap % 2 == 1 ? window : -window) * decay;
  }
  for (int tap = 0; tap < 8; ++tap) weights[tap] = static_cast<T>(each[tap] / sum);
}

/// A point that lies `offset` entries beyond the entry `cell`, which is at most one either way, lies some
/// share of the way from an entry to the next.
template <class Integer, class T>
[[gnu::always_inline]] PARAISO_ANYWHERE Integer entry_below(Integer cell, T offset) {
  return offset < 0 ? cell - 1 : cell;
}

template <class T>
[[gnu::always_inline]] PARAISO_ANYWHERE T share_beyond(T offset) {
  return offset + (offset < 0 ? T{1} : T{0});
}

/// From those two. A width of 1 is for an axis that the grid lacks.
template <int kWidth, class T>
PARAISO_ANYWHERE Weights<T, kWidth> weights_beyond(std::int64_t entry, T s) {
  if constexpr (kWidth == 1) return {};
  Weights<T, kWidth> weights{entry - (kWidth / 2 - 1)};
  if constexpr (kWidth == 2) {
    weights.of[0] = 1 - s;
    weights.of[1] = s;
  } else if constexpr (kWidth == 4) {
    weights.of[0] = s * (1 - s) * (s - 2) / 6;
    weights.of[1] = (s + 1) * (s - 1) * (s - 2) / 2;
    weights.of[2] = (s + 1) * s * (2 - s) / 2;
    weights.of[3] = (s + 1) * s * (s - 1) / 6;
  } else if constexpr (kWidth == 8) {
    sinc_weights(static_cast<double>(s), weights.of);
  }
  return weights;
}

template <int kWidth, class T>
PARAISO_ANYWHERE Weights<T, kWidth> weights_at(std::int64_t cell, T offset) {
  return weights_beyond<kWidth>(entry_below(cell, offset), share_beyond(offset));
}

/// Linear weights that read no ghost: the line through the last two entries goes on to the wall.
template <class T>
PARAISO_ANYWHERE Weights<T, 2> extrapolating(const Weights<T, 2>& weights, std::int64_t entries) {
  if (entries == 1) return {0, {1, 0}, 0};
  const int moved = weights.first < 0 ? 1 : weights.first > entries - 2 ? -1 : 0;
  const T share = weights.of[1] - static_cast<T>(moved);
  return {weights.first + moved, {1 - share, share}};
}

/// The entries that a point reads are taken four at a time: two along x, in each of two rows. Each of the
/// four has a sum of its own, so that they fit a vector.
constexpr int kTaps = 4;

#ifdef __CUDACC__
template <class T>
struct AtTaps {
  T of[kTaps];
  PARAISO_ANYWHERE T& operator[](int tap) { return of[tap]; }
  PARAISO_ANYWHERE T operator[](int tap) const { return of[tap]; }
};
#else
template <class T>
using AtTaps [[gnu::vector_size(kTaps * sizeof(T))]] = T;
#endif

struct TapGroup {
  std::int64_t i[2];
  std::int64_t j[2];
  std::int64_t k;
  bool is_last;

  /// Of an array, at an offset.
  template <class Array>
  [[nodiscard, gnu::always_inline]] PARAISO_ANYWHERE auto read(const Array& array, int x, int y,
                                                               int z) const {
#ifndef __CUDACC__
    // Sorted points go on to the next rows, and are the first to touch this plane's.
    const auto* low = &array(i[0] + x, j[0] + y, k + z);
    if (is_last) __builtin_prefetch(low + 3 * (&array(i[0] + x, j[1] + y, k + z) - low));
#endif
    return AtTaps<std::remove_reference_t<decltype(array(0, 0, 0))>>{
        array(i[0] + x, j[0] + y, k + z), array(i[1] + x, j[0] + y, k + z), array(i[0] + x, j[1] + y, k + z),
        array(i[1] + x, j[1] + y, k + z)};
  }
};

/// Calls `visit(group, weights)` with x fastest. On a line, both rows are the one that there is.
template <class T, int kX, int kY, int kZ, class Visit>
[[gnu::always_inline]] PARAISO_ANYWHERE void for_taps(const Weights<T, kX>& x, const Weights<T, kY>& y,
                                                      const Weights<T, kZ>& z, const Visit& visit) {
#ifndef __CUDACC__
#pragma GCC unroll 2
#endif
  for (int c = 0; c < kZ; ++c) {
    for (int b = 0; b < kY; b += 2) {
      const int above = kY == 1 ? 0 : b + 1;
      const T low = (kY == 1 ? T{0.5} : y.of[b]) * z.of[c];
      const T high = (kY == 1 ? T{0.5} : y.of[above]) * z.of[c];
      for (int a = 0; a < kX; a += 2) {
        const TapGroup group{{x.first + a * x.stride, x.first + (a + 1) * x.stride},
                             {y.first + b * y.stride, y.first + above * y.stride},
                             z.first + c * z.stride,
                             c == kZ - 1 && b + 2 >= kY && a + 2 == kX};
        visit(group, AtTaps<T>{x.of[a] * low, x.of[a + 1] * low, x.of[a] * high, x.of[a + 1] * high});
      }
    }
  }
}

template <class Sums>
[[gnu::always_inline]] PARAISO_ANYWHERE auto total_of(const Sums& sums) {
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

/// The sum of `term(0)` to `term(count - 1)`, whatever their order. Each is cut in two at bits that the
/// greatest decides, so that both parts add without rounding (Demmel and Nguyen 2013).
template <class Term>
PARAISO_ANYWHERE double orderless_sum(std::int64_t count, const Term& term) {
  double greatest = 0;
  double plain = 0;
  for (std::int64_t each = 0; each < count; ++each) {
    const double value = term(each);
    const double size = value < 0 ? -value : value;
    greatest = size > greatest ? size : greatest;
    plain += value;
  }
  if (count <= 2 || !(greatest < 0x1p950)) return plain;
  constexpr std::uint64_t kExponent = std::uint64_t{0x7ff} << 52;
  const auto power_below = [](double value) {
    return __builtin_bit_cast(double, __builtin_bit_cast(std::uint64_t, value) & kExponent);
  };
  const double room = 16 * power_below(static_cast<double>(count));
  const double coarse = 1.5 * room * power_below(greatest);
  const double fine = coarse * 0x1p-52 * room;
  double high = 0;
  double low = 0;
  for (std::int64_t each = 0; each < count; ++each) {
    const double value = term(each);
    const double head = (value + coarse) - coarse;
    high += head;
    low += ((value - head) + fine) - fine;
  }
  return high + low;
}

}  // namespace paraiso::math
// NOLINTEND(modernize-avoid-c-arrays)
