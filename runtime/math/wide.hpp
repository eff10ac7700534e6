// Numbers of twice the precision, held as unevaluated sums (Dekker 1971). Nothing here needs a fused
// multiply-add, and nothing survives one that the compiler adds: build with -ffp-contract=off.
#pragma once

#include <cstdint>

#include "runtime/math/lanes.hpp"

namespace paraiso::math::detail {

template <class T>
struct Wide {
  T high;
  T low;
};

constexpr Wide<double> kHalfPi = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};

/// The high part has 40 bits, so its product with any exponent is exact.
constexpr Wide<double> kLn2 = {0x1.62e42fefa2p-1, 0x1.9ef35793c7673p-41};

/// The leading 26 bits of `x`. The product of two such numbers is exact.
template <class T>
PARAISO_ANYWHERE T leading_half(T x) {
  return from_bits<T>(to_bits(x) & (~std::uint64_t{0} << 27));
}

/// The exact sum, if |larger| >= |smaller| or `larger` is zero.
template <class T>
PARAISO_ANYWHERE Wide<T> ordered_sum(T larger, T smaller) {
  const T sum = larger + smaller;
  return {sum, smaller - (sum - larger)};
}

/// The exact sum.
template <class T>
PARAISO_ANYWHERE Wide<T> wide_sum(T a, T b) {
  const T sum = a + b;
  const T b_share = sum - a;
  return {sum, (a - (sum - b_share)) + (b - b_share)};
}

/// The product, to about 100 bits.
template <class T>
PARAISO_ANYWHERE Wide<T> wide_product(T a, T b) {
  const T a_high = leading_half(a);
  const T b_high = leading_half(b);
  const T a_low = a - a_high;
  const T b_low = b - b_high;
  const T product = a * b;
  return {product, (a_high * b_high - product) + a_high * b_low + a_low * b_high + a_low * b_low};
}

template <class T, class Factor>
PARAISO_ANYWHERE Wide<T> operator*(Wide<T> a, Wide<Factor> b) {
  const Wide<T> product = wide_product(a.high, b.high - T{});
  return {product.high, product.low + (a.high * b.low + a.low * b.high)};
}

}  // namespace paraiso::math::detail
