// sin, cos and tan.
#pragma once

#include <cstdint>

#include "runtime/math/lanes.hpp"
#include "runtime/math/wide.hpp"

namespace paraiso::math {
namespace detail {

/// The angle quadrant * pi/2 + rest, where |rest| <= pi/4. Only the quadrant's last two bits count.
template <class T>
struct Angle {
  Bits<T> quadrant;
  Wide<T> rest;
};

/// From here on, a count of quadrants times a 33-bit piece of pi/2 is no longer exact.
constexpr double kHugeAngle = 0x1p20;

/// Multiplies by just those bits of 1/(2 pi) that decide the fraction of a turn (Payne and Hanek 1983).
[[gnu::cold]] PARAISO_ANYWHERE Angle<double> reduce_huge_angle(double a) {
  // floor(2^1216 / (2 pi)), after one word for the bits before the binary point.
  static constexpr std::uint64_t kTurnsPerRadian[] = {
      0x0000000000000000, 0x28be60db9391054a, 0x7f09d5f47d4d3770, 0x36d8a5664f10e410, 0x7f9458eaf7aef158,
      0x6dc91b8e909374b8, 0x01924bba82746487, 0x3f877ac72c4a69cf, 0xba208d7d4baed121, 0x3a671c09ad17df90,
      0x4e64758e60d4ce7d, 0x272117e2ef7e4a0e, 0xc7fe25fff7816603, 0xfbcbc462d6829b47, 0xdb4d9fb3c9f2c26d,
      0xd3d18fd9a797fa8b, 0x5d49eeb1faf97c5e, 0xcf41ce7de294a4ba, 0x9afed7ec47e35742, 0x1580cc11bf1edaea};
  const std::uint64_t mantissa = (to_bits(a) & kFractionMask) + kFractionMask + 1;
  const int first_bit = static_cast<int>(to_bits(a) >> kFractionBits) - kExponentBias - kFractionBits + 64;
  const auto partial_product = [&](int word) {
    const std::uint64_t* words = kTurnsPerRadian + first_bit / 64 + word;
    const __uint128_t pair = __uint128_t{words[0]} << 64 | words[1];
    return (pair << (first_bit % 64) >> 64) * mantissa;
  };
  // In units of 2^-128 turns, so that whole turns overflow away.
  const __uint128_t turns = (partial_product(0) << 64) + partial_product(1) + (partial_product(2) >> 64);
  const __uint128_t quadrant = (turns + (__uint128_t{1} << 125)) >> 126;
  const auto rest = static_cast<__int128_t>(turns - (quadrant << 126));
  const auto high = static_cast<double>(rest);
  const auto low = static_cast<double>(rest - static_cast<__int128_t>(high));
  return {static_cast<std::uint64_t>(quadrant), Wide<double>{high * 0x1p-126, low * 0x1p-126} * kHalfPi};
}

/// Subtracts a multiple of pi/2 piece by piece (Cody and Waite 1980).
template <class T>
PARAISO_ANYWHERE Angle<T> reduce_moderate_angle(T a) {
  constexpr double kQuadrantsPerRadian = 0x1.45f306dc9c883p-1;
  constexpr double kHalfPiPieces[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                                      0x1.b839a252049c1p-104};
  const T rounded = a * kQuadrantsPerRadian + kRounder;
  const T k = rounded - kRounder;
  const Wide<T> coarse = wide_sum(a - k * kHalfPiPieces[0], -k * kHalfPiPieces[1]);
  const Wide<T> fine = wide_sum(coarse.high, -k * kHalfPiPieces[2]);
  return {to_bits(rounded), {fine.high, coarse.low + fine.low - k * kHalfPiPieces[3]}};
}

/// For a >= 0.
template <class T>
PARAISO_ANYWHERE Angle<T> reduce_angle(T a) {
  const auto huge = a >= kHugeAngle && a < kInfinity;
  if constexpr (kIsScalar<T>) {
    return huge ? reduce_huge_angle(a) : reduce_moderate_angle(a);
  } else {
    Angle<T> angle = reduce_moderate_angle(a);
    std::int64_t any_huge = 0;
    for (int lane = 0; lane < kLanes<T>; ++lane) any_huge |= huge[lane];
    if (any_huge == 0) return angle;
    for (int lane = 0; lane < kLanes<T>; ++lane) {
      const Angle<double> one = reduce_angle<double>(a[lane]);
      angle.quadrant[lane] = one.quadrant;
      angle.rest.high[lane] = one.rest.high;
      angle.rest.low[lane] = one.rest.low;
    }
    return angle;
  }
}

template <class T>
struct SineCosine {
  T sine;
  T cosine;
};

template <class T>
PARAISO_ANYWHERE SineCosine<T> sine_cosine(T x) {
  const auto [quadrant, rest] = reduce_angle(magnitude(x));
  const T r = rest.high;
  const T z = r * r;
  const Wide<T> parabola = ordered_sum(splat<T>(1), -0.5 * z);
  // Fits of (sin(r) - r)/r^3 and (cos(r) - 1 + r^2/2)/r^4 for r^2 in [0, 0.617].
  const T sine_tail =
      r * z *
      polynomial(z, -0.16666666666666666, 0.008333333333333331, -0.0001984126984126506, 2.755731921933466e-06,
                 -2.505210623088241e-08, 1.6058531370931902e-10, -7.586682497157786e-13);
  const T cosine_tail = z * z *
                        polynomial(z, 0.041666666666666664, -0.0013888888888887395, 2.480158729876295e-05,
                                   -2.755731727031051e-07, 2.087614597263508e-09, -1.1382611119025631e-11);
  const T sine = r + (sine_tail + rest.low * parabola.high);
  const T cosine = parabola.high + (parabola.low + (cosine_tail - rest.low * r));

  const auto odd = (quadrant & 1) != 0;
  const T sine_sign = times_sign(from_bits<T>(quadrant << 62), x);
  const T cosine_sign = from_bits<T>((quadrant + 1) << 62);
  return {times_sign(odd ? cosine : sine, sine_sign), times_sign(odd ? sine : cosine, cosine_sign)};
}

template <class T>
PARAISO_ANYWHERE T nan_unless_finite(T x, T result) {
  return magnitude(x) < kInfinity ? result : splat<T>(kNaN);
}

}  // namespace detail

template <class T>
PARAISO_ANYWHERE T sin(T x) {
  return detail::nan_unless_finite(x, detail::sine_cosine(x).sine);
}

template <class T>
PARAISO_ANYWHERE T cos(T x) {
  return detail::nan_unless_finite(x, detail::sine_cosine(x).cosine);
}

template <class T>
PARAISO_ANYWHERE T tan(T x) {
  const auto [sine, cosine] = detail::sine_cosine(x);
  return detail::nan_unless_finite(x, sine / cosine);
}

}  // namespace paraiso::math
