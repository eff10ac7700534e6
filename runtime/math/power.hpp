// pow and cbrt. Both give the exact result wherever a double can hold it.
#pragma once

#include "runtime/math/exponential.hpp"
#include "runtime/math/lanes.hpp"
#include "runtime/math/logarithm.hpp"
#include "runtime/math/wide.hpp"

namespace paraiso::math {
namespace detail {

/// The mask of lanes that hold an integer or infinity, for a >= 0.
template <class T>
PARAISO_ANYWHERE auto is_whole(T a) {
  return (a < 0x1p52 ? (a + 0x1p52) - 0x1p52 : a) == a;
}

/// base^y, for a positive finite base.
template <class T>
PARAISO_ANYWHERE T positive_pow(T base, T y) {
  // At 2^70 the power of every base but 1 has overflowed or underflowed.
  const Wide<T> exponent = wide_log(base) * Wide<T>{clamp(y, 0x1p70), T{}};
  return scaled_exp(exponent.high, magnitude(exponent.high) < kExpLimit ? exponent.low : T{}, 0);
}

}  // namespace detail

template <class T>
PARAISO_ANYWHERE T pow(T x, T y) {
  using namespace detail;
  const T base = magnitude(x);
  const auto regular = base > 0.0 && base < kInfinity;
  const T limit = (base - 1.0) * times_sign(splat<T>(1), y) > 0.0 ? splat<T>(kInfinity) : T{};
  T result = regular ? positive_pow(base, y) : limit;

  const T count = magnitude(y);
  const auto whole = is_whole(count);
  result = whole && !is_whole(count * 0.5) ? times_sign(result, x) : result;
  result = regular && x < 0.0 && !whole ? splat<T>(kNaN) : result;
  return x == 1.0 || y == 0.0 ? splat<T>(1) : keep_nan(x, keep_nan(y, result));
}

template <class T>
PARAISO_ANYWHERE T cbrt(T x) {
  using namespace detail;
  const T a = magnitude(x);
  const auto [mantissa, exponent] = decompose(a);
  const T third = nearest_integer(exponent * (1.0 / 3));
  const T m = mantissa * power_of_two(exponent - 3.0 * third);
  const auto halley_step = [m](T root) {
    const T quotient = m / (root * root);
    return root + root * ((quotient - root) / (root + root + quotient));
  };
  // Fit of cbrt(m) on [0.35, 2.85], good to 8 bits. Each step triples that; the last squares exactly.
  const T guess = polynomial(m, 0.4301906190025217, 0.9770240441879546, -0.6322605031982532,
                             0.28997731522148384, -0.0714131344016467, 0.007114073031126024);
  const T root = halley_step(leading_half(halley_step(guess))) * power_of_two(third);
  return a > 0.0 && a < kInfinity ? times_sign(root, x) : x;
}

}  // namespace paraiso::math
