// The basic operations whose meaning in a recipe is not that of a C++ operator, on scalars.
// The interpreter and generated code share them, so that both give the same bits.
#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/math/anywhere.hpp"

namespace paraiso::math {

template <class T>
concept Integer = std::is_integral_v<T>;
template <class T>
concept Real = std::is_floating_point_v<T>;
template <class T>
concept Number = Integer<T> || Real<T>;

template <Integer T>
PARAISO_ANYWHERE T wrapping_add(T a, T b) {
  return static_cast<T>(static_cast<std::make_unsigned_t<T>>(a) + static_cast<std::make_unsigned_t<T>>(b));
}
template <Integer T>
PARAISO_ANYWHERE T wrapping_sub(T a, T b) {
  return static_cast<T>(static_cast<std::make_unsigned_t<T>>(a) - static_cast<std::make_unsigned_t<T>>(b));
}
template <Integer T>
PARAISO_ANYWHERE T wrapping_mul(T a, T b) {
  return static_cast<T>(static_cast<std::make_unsigned_t<T>>(a) * static_cast<std::make_unsigned_t<T>>(b));
}
template <Integer T>
PARAISO_ANYWHERE T wrapping_neg(T a) {
  return wrapping_sub(T{0}, a);
}

// Generated code spells these as it does their vector forms.
PARAISO_ANYWHERE bool negation(bool a) { return !a; }
template <Number T>
PARAISO_ANYWHERE T select(bool condition, T a, T b) {
#ifdef __CUDA_ARCH__
  // nvcc would make `a < 0 ? a : 0` its own minimum, which keeps a -0.
  if constexpr (std::is_same_v<T, double>) {
    asm("{ .reg .pred p; setp.ne.s32 p, %3, 0; selp.f64 %0, %1, %2, p; }"
        : "=d"(a)
        : "d"(a), "d"(b), "r"(int{condition}));
    return a;
  } else if constexpr (std::is_same_v<T, float>) {
    asm("{ .reg .pred p; setp.ne.s32 p, %3, 0; selp.f32 %0, %1, %2, p; }"
        : "=f"(a)
        : "f"(a), "f"(b), "r"(int{condition}));
    return a;
  }
#endif
  return condition ? a : b;
}
PARAISO_ANYWHERE bool less(Number auto a, Number auto b) { return a < b; }
PARAISO_ANYWHERE bool less_equal(Number auto a, Number auto b) { return a <= b; }
PARAISO_ANYWHERE bool equal(Number auto a, Number auto b) { return a == b; }
PARAISO_ANYWHERE bool not_equal(Number auto a, Number auto b) { return a != b; }

template <Number T>
PARAISO_ANYWHERE T min(T a, T b) {
  return select(a < b, a, b);
}
template <Number T>
PARAISO_ANYWHERE T max(T a, T b) {
  return select(a > b, a, b);
}
/// Zeros and NaN stay as they are.
template <Number T>
PARAISO_ANYWHERE T sign(T a) {
  return a > 0 ? T{1} : a < 0 ? T{-1} : a;
}
template <Integer T>
PARAISO_ANYWHERE T abs(T a) {
  return a < 0 ? wrapping_neg(a) : a;
}
/// CUDA 12.1 cannot compile the built-in tests of a float.
template <Real T>
PARAISO_ANYWHERE bool is_finite(T a) {
  constexpr auto kInfinity = static_cast<T>(__builtin_inf());
  return -kInfinity < a && a < kInfinity;
}

// IEEE 754 defines each of these exactly, so every C library agrees.
PARAISO_ANYWHERE double abs(double a) { return __builtin_fabs(a); }
PARAISO_ANYWHERE float abs(float a) { return __builtin_fabsf(a); }
PARAISO_ANYWHERE double sqrt(double a) { return __builtin_sqrt(a); }
PARAISO_ANYWHERE float sqrt(float a) { return __builtin_sqrtf(a); }
PARAISO_ANYWHERE double floor(double a) { return __builtin_floor(a); }
PARAISO_ANYWHERE float floor(float a) { return __builtin_floorf(a); }
PARAISO_ANYWHERE double ceil(double a) { return __builtin_ceil(a); }
PARAISO_ANYWHERE float ceil(float a) { return __builtin_ceilf(a); }
PARAISO_ANYWHERE double copysign(double a, double b) { return __builtin_copysign(a, b); }
PARAISO_ANYWHERE float copysign(float a, float b) { return __builtin_copysignf(a, b); }
PARAISO_ANYWHERE double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
PARAISO_ANYWHERE float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
PARAISO_ANYWHERE double truncated_mod(double a, double b) { return __builtin_fmod(a, b); }
PARAISO_ANYWHERE float truncated_mod(float a, float b) { return __builtin_fmodf(a, b); }

/// A GPU divides a zero by its slow path, and a gas at rest or a limiter has many. So it skips those.
template <Real T>
PARAISO_ANYWHERE T divide(T a, T b) {
#ifdef __CUDA_ARCH__
  if (a == 0) return abs(b) > 0 ? a * copysign(T{1}, b) : a * (b + static_cast<T>(__builtin_inf()));
  // Volatile, or nvcc would divide first and choose afterwards.
  if constexpr (std::is_same_v<T, double>) {
    asm volatile("div.rn.f64 %0, %0, %1;" : "+d"(a) : "d"(b));
  } else {
    asm volatile("div.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  }
  return a;
#else
  return a / b;
#endif
}

/// `hypot` scales numbers beyond this, or within its inverse, so that their squares stay in range.
template <Real T>
constexpr T kHypotLimit = sizeof(T) == sizeof(float) ? 0x1p40 : 0x1p400;

template <Real T>
PARAISO_ANYWHERE T hypot(T a, T b) {
  constexpr T kUp = kHypotLimit<T> * kHypotLimit<T>;
  const T size = max(abs(a), abs(b));
  const bool large = size > kHypotLimit<T>;
  const bool small = size < 1 / kHypotLimit<T>;
  a *= large ? 1 / kUp : small ? kUp : 1;
  b *= large ? 1 / kUp : small ? kUp : 1;
  return sqrt(a * a + b * b) * (large ? kUp : small ? 1 / kUp : 1);
}

/// Has the sign of b, as in Python. A divisor of zero gives zero.
template <Integer T>
PARAISO_ANYWHERE T mod(T a, T b) {
  if (b == 0 || b == -1) return 0;
  const T rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}
template <Integer T>
PARAISO_ANYWHERE T floor_div(T a, T b) {
  if (b == 0) return 0;
  if (b == -1) return wrapping_neg(a);
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

template <Real T>
PARAISO_ANYWHERE T mod(T a, T b) {
  const T rest = truncated_mod(a, b);
  if (rest == 0) return copysign(T{0}, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}
/// Agrees with `mod` even where a/b rounds up to a whole number, as 1/0.1 does.
template <Real T>
PARAISO_ANYWHERE T floor_div(T a, T b) {
  const T rest = truncated_mod(a, b);
  if (!is_finite(rest)) return a / b;
  const T nearly_whole = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0) ? T{1} : T{0});
  const T below = floor(nearly_whole);
  return nearly_whole - below > T{0.5} ? below + 1 : below;
}

/// Reals go to ints toward zero, saturating, and NaN gives 0. Ints wrap.
template <class To, Number From>
PARAISO_ANYWHERE To convert(From a) {
  if constexpr (Real<From> && Integer<To> && !std::is_same_v<To, bool>) {
    constexpr auto kLimit = std::uint64_t{1} << (8 * sizeof(To) - 1);
    if (a >= static_cast<From>(kLimit)) return static_cast<To>(kLimit - 1);
    if (a <= -static_cast<From>(kLimit)) return static_cast<To>(kLimit);
    return is_finite(a) ? static_cast<To>(a) : 0;
  } else {
    return static_cast<To>(a);
  }
}

/// For grid reductions: a NaN on either side wins, so the order of the entries does not matter.
template <Number T>
PARAISO_ANYWHERE T sticky_min(T a, T b) {
  return a < b || a != a ? a : b;  // NOLINT(misc-redundant-expression): true for NaN
}
template <Number T>
PARAISO_ANYWHERE T sticky_max(T a, T b) {
  return a > b || a != a ? a : b;  // NOLINT(misc-redundant-expression): true for NaN
}

}  // namespace paraiso::math
