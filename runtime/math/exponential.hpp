// exp, and the functions built on it: sinh, cosh, tanh and erf.
#pragma once

#include "runtime/math/lanes.hpp"
#include "runtime/math/wide.hpp"

namespace paraiso::math {
namespace detail {

/// Beyond this, exp has overflowed or underflowed.
constexpr double kExpLimit = 750;

/// exp(x + tail) * 2^shift, for a tail far below 1. It is within 0.2 ulp before its last rounding, so a
/// result that a double can hold comes out exactly.
template <class T>
PARAISO_ANYWHERE T scaled_exp(T x, T tail, double shift) {
  constexpr double kLog2E = 0x1.71547652b82fep+0;
  x = clamp(x, kExpLimit);
  const T k = nearest_integer(x * kLog2E);
  const auto [r, r_low] = ordered_sum(x - k * kLn2.high, tail - k * kLn2.low);
  // Fit of (exp(r) - 1 - r)/r^2 on [-0.35, 0.35].
  const T curve =
      r * r *
      polynomial(r, 0.5, 0.1666666666666667, 0.04166666666666667, 0.008333333333325551, 0.0013888888888883332,
                 0.00019841269876840357, 2.480158732699005e-05, 2.755725286336732e-06, 2.755727183153613e-07,
                 2.5106262550879078e-08, 2.0915433598076003e-09);
  const Wide<T> line = ordered_sum(splat<T>(1), r);
  const T mantissa = line.high + (curve + (line.low + r_low * line.high));
  // Two factors reach the subnormals and infinity, which one cannot.
  const T half = nearest_integer(k * 0.5);
  return mantissa * power_of_two(half) * power_of_two(k - half + shift);
}

}  // namespace detail

template <class T>
PARAISO_ANYWHERE T exp(T x) {
  return detail::keep_nan(x, detail::scaled_exp(x, T{}, 0));
}

template <class T>
PARAISO_ANYWHERE T sinh(T x) {
  using namespace detail;
  const T a = magnitude(x);
  const T z = a * a;
  // Fit of (sinh(a) - a)/a^3 for a in [0, 1].
  const T near = a + a * z *
                         polynomial(z, 0.16666666666666666, 0.008333333333333299, 0.00019841269841324198,
                                    2.7557319191381816e-06, 2.5052117695907823e-08, 1.6057679623801638e-10,
                                    7.746178593018827e-13);
  const T half_exp = scaled_exp(a, T{}, -1);
  return keep_nan(x, times_sign(a < 1.0 ? near : half_exp - 0.25 / half_exp, x));
}

template <class T>
PARAISO_ANYWHERE T cosh(T x) {
  using namespace detail;
  const T half_exp = scaled_exp(magnitude(x), T{}, -1);
  return keep_nan(x, half_exp + 0.25 / half_exp);
}

template <class T>
PARAISO_ANYWHERE T tanh(T x) {
  using namespace detail;
  const T a = magnitude(x);
  const T z = a * a;
  // Fit of (tanh(a) - a)/a^3 for a in [0, 0.625].
  const T near = a + a * z *
                         polynomial(z, -0.3333333333333333, 0.13333333333333042, -0.05396825396789699,
                                    0.021869488519008305, -0.008863235103240878, 0.0035921217511549622,
                                    -0.0014557754120478055, 0.0005896606577757043, -0.0002375906496055562,
                                    9.257116129556769e-05, -3.12011014257974e-05, 6.485163482793113e-06);
  const T far = 1.0 - 2.0 / (scaled_exp(a + a, T{}, 0) + 1.0);
  return keep_nan(x, times_sign(a < 0.625 ? near : far, x));
}

template <class T>
PARAISO_ANYWHERE T erf(T x) {
  using namespace detail;
  constexpr double kSlopeAtZero = 0x1.20dd750429b6dp+0;
  const T a = clamp(magnitude(x), 6);  // erf(6) rounds to 1.
  const T z = a * a;
  // Fit of erf(a)/a - 1 for a in [0, 1].
  const T excess =
      a * polynomial(z, 0.1283791670955126, -0.3761263890318375, 0.11283791670954879, -0.026866170645076792,
                     0.0052239776248180145, -0.000854832698083379, 0.0001205533111164271,
                     -1.4925595266831182e-05, 1.6461000484121368e-06, -1.6350312701054695e-07,
                     1.4659775274047436e-08, -1.1372848856791674e-09, 5.957176147748911e-11);
  const T near = a < 0x1p-30 ? a * kSlopeAtZero : a + excess;  // A tiny excess could be flushed.
  // Fit of erfc(a) exp(a^2) for a in [1, 6], in a variable that runs over [-0.43, 0.42].
  const T scaled_erfc = polynomial(
      (a - 2.5) / (a + 2.5), 0.2108063640611436, -0.3717367339489728, 0.25171319321744945, -0.125033052378951,
      0.03992253907536418, -0.003993701158393779, -0.0026423659469654013, 0.0008759152494369507,
      0.00022837986108773935, -0.00012887442661702094, -3.41746641407333e-05, 1.8594703590481584e-05,
      7.494509948343516e-06, -2.2289087902037833e-06, -1.5776961386342677e-06);
  const T far = 1.0 - scaled_erfc * scaled_exp(-z, T{}, 0);
  return keep_nan(x, times_sign(a < 1.0 ? near : far, x));
}

}  // namespace paraiso::math
