// Basic operations that are spelled alike for a double and for a vector of doubles.
#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/math/anywhere.hpp"

namespace paraiso::math::detail {

constexpr double kInfinity = __builtin_inf();
constexpr double kNaN = __builtin_nan("");
constexpr int kFractionBits = 52;
constexpr int kExponentBias = 1023;
constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;
constexpr std::uint64_t kFractionMask = (std::uint64_t{1} << kFractionBits) - 1;

/// Adding this to a number below 2^51 rounds it to an integer, which then fills the low bits of the sum.
/// It stands in for conversions to and from 64-bit integers, which AVX2 lacks.
constexpr double kRounder = 0x1.8p52;

template <class T>
constexpr bool kIsScalar = std::is_same_v<T, double>;

template <class T>
constexpr int kLanes = sizeof(T) / sizeof(std::uint64_t);

template <class T>
struct BitsOf {
  using Type [[gnu::vector_size(sizeof(T))]] = std::uint64_t;
};

template <>
struct BitsOf<double> {
  using Type = std::uint64_t;
};

template <class T>
using Bits = typename BitsOf<T>::Type;

template <class T>
PARAISO_ANYWHERE Bits<T> to_bits(T x) {
  return __builtin_bit_cast(Bits<T>, x);
}

template <class T>
PARAISO_ANYWHERE T from_bits(Bits<T> bits) {
  return __builtin_bit_cast(T, bits);
}

template <class T>
PARAISO_ANYWHERE T splat(double value) {
  return value - T{};  // A sum would turn -0 into +0.
}

template <class T>
PARAISO_ANYWHERE T magnitude(T x) {
  return from_bits<T>(to_bits(x) & ~kSignBit);
}

/// `x`, negated where `sign` has its sign bit set.
template <class T>
PARAISO_ANYWHERE T times_sign(T x, T sign) {
  return from_bits<T>(to_bits(x) ^ (to_bits(sign) & kSignBit));
}

/// Limits `x` to [-limit, limit].
template <class T>
PARAISO_ANYWHERE T clamp(T x, double limit) {
  x = x > limit ? splat<T>(limit) : x;
  return x < -limit ? splat<T>(-limit) : x;
}

/// `result`, or `x` where that is NaN. The bits of a computed NaN depend on the order in which the compiler
/// puts operands, so no function returns one.
template <class T>
PARAISO_ANYWHERE T keep_nan(T x, T result) {
  return magnitude(x) <= kInfinity ? result : x;
}

template <class T>
PARAISO_ANYWHERE T square_root(T x) {
  if constexpr (kIsScalar<T>) {
    return __builtin_sqrt(x);
  } else {
    for (int lane = 0; lane < kLanes<T>; ++lane) x[lane] = __builtin_sqrt(x[lane]);
    return x;
  }
}

/// The nearest integer, for |x| < 2^51.
template <class T>
PARAISO_ANYWHERE T nearest_integer(T x) {
  return (x + kRounder) - kRounder;
}

/// 2^k, for an integer k from -1022 to 1023.
template <class T>
PARAISO_ANYWHERE T power_of_two(T k) {
  return from_bits<T>(to_bits(k + (kRounder + kExponentBias)) << kFractionBits);
}

template <class T>
struct Binary {
  T mantissa;  ///< From sqrt(1/2) to sqrt(2).
  T exponent;  ///< An integer.
};

/// Writes a positive finite `x` as mantissa * 2^exponent.
template <class T>
PARAISO_ANYWHERE Binary<T> decompose(T x) {
  const auto subnormal = x < 0x1p-1022;
  const T normal = x * (subnormal ? splat<T>(0x1p54) : splat<T>(1));
  const T bias = subnormal ? splat<T>(kExponentBias + 54) : splat<T>(kExponentBias);
  // The offset carries into the exponent where the mantissa reaches sqrt(2).
  const std::uint64_t least = to_bits(0.7071067811865476);
  const Bits<T> bits = to_bits(normal) + (to_bits(1.0) - least);
  const T biased = from_bits<T>((bits >> kFractionBits) | to_bits(kRounder)) - kRounder;
  return {from_bits<T>((bits & kFractionMask) + least), biased - bias};
}

/// constant + x*higher[0] + x^2*higher[1] + ..., by Horner's rule.
template <class T, class... Higher>
[[gnu::always_inline]] PARAISO_ANYWHERE T polynomial(T x, double constant, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return splat<T>(constant);
  } else {
    return constant + x * polynomial(x, higher...);
  }
}

}  // namespace paraiso::math::detail
