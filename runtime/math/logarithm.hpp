// log and log10. Both rest on log(m) = 2 atanh(s), with s = (m - 1)/(m + 1).
#pragma once

#include "runtime/math/lanes.hpp"
#include "runtime/math/wide.hpp"

namespace paraiso::math {
namespace detail {

/// log(x) to about 64 bits, for a positive finite x.
template <class T>
PARAISO_ANYWHERE Wide<T> wide_log(T x) {
  constexpr Wide<double> kTwoThirds = {0x1.5555555555555p-1, 0x1.5555555555555p-55};
  const auto [m, k] = decompose(x);
  const Wide<T> divisor = ordered_sum(splat<T>(1), m);
  const T quotient = (m - 1.0) / divisor.high;
  const Wide<T> back = wide_product(quotient, divisor.high);
  const Wide<T> s = {quotient, ((m - 1.0) - back.high - back.low - quotient * divisor.low) / divisor.high};

  const Wide<T> square = s * s;
  const Wide<T> cube = square * s;
  const Wide<T> cubic = cube * kTwoThirds;
  const T z = square.high + square.low;
  // Fit of (2 atanh(s) - 2s - 2s^3/3)/s^5 for s^2 in [0, 0.0295].
  const T rest =
      (cube.high + cube.low) * z *
      polynomial(z, 0.4, 0.2857142857142938, 0.2222222222164882, 0.1818181833699257, 0.15384594791762352,
                 0.13334813971292003, 0.11705988156500907, 0.11725771221811145);

  const Wide<T> linear = ordered_sum(k * kLn2.high, 2.0 * s.high);
  const Wide<T> sum = ordered_sum(linear.high, cubic.high);
  return ordered_sum(sum.high, rest + (k * kLn2.low + 2.0 * s.low + cubic.low + linear.low + sum.low));
}

/// `result` where x is positive and finite, and elsewhere what every logarithm gives.
template <class T>
PARAISO_ANYWHERE T with_log_limits(T x, T result) {
  result = x < kInfinity ? result : x;
  result = x == 0.0 ? splat<T>(-kInfinity) : result;
  return x < 0.0 ? splat<T>(kNaN) : result;
}

}  // namespace detail

template <class T>
PARAISO_ANYWHERE T log(T x) {
  using namespace detail;
  const auto [m, k] = decompose(x);
  const T f = m - 1.0;
  const T s = f / (m + 1.0);
  const T z = s * s;
  // Fit of (2 atanh(s) - 2s)/s^3 for s^2 in [0, 0.0295].
  const T rest =
      z * polynomial(z, 0.6666666666666666, 0.4000000000000089, 0.2857142857079543, 0.2222222239356661,
                     0.18181795442371984, 0.1538625044794019, 0.13268485680654427, 0.13089629160674623);
  // 2s = f - s f, and f is exact, so the rounding of s touches only a small term.
  return with_log_limits(x, k * kLn2.high + (f - (s * (f - rest) - k * kLn2.low)));
}

template <class T>
PARAISO_ANYWHERE T log10(T x) {
  using namespace detail;
  constexpr Wide<double> kLog10E = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
  const Wide<T> result = wide_log(x) * kLog10E;
  return with_log_limits(x, result.high + result.low);
}

}  // namespace paraiso::math
