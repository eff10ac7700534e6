// asin, acos, atan and atan2.
#pragma once

#include "runtime/math/lanes.hpp"
#include "runtime/math/wide.hpp"

namespace paraiso::math {
namespace detail {

/// quadrants * pi/2 + angle. The first product is exact for halves up to 2, since pi/2 ends in zero bits.
template <class T>
PARAISO_ANYWHERE T add_quadrants(T quadrants, Wide<T> angle) {
  return (quadrants * kHalfPi.high + angle.high) + (quadrants * kHalfPi.low + angle.low);
}

/// asin(x) where |x| <= 1/2, and elsewhere acos(|x|) = 2 asin(sqrt((1 - |x|)/2)) with the sign of x.
template <class T>
PARAISO_ANYWHERE Wide<T> small_arc(T x) {
  const T a = magnitude(x);
  const auto direct = a <= 0.5;
  const T z = direct ? a * a : magnitude(0.5 - 0.5 * a);
  const T chord = direct ? x : times_sign(2.0 * square_root(z), x);
  // Fit of (asin(s) - s)/s^3 for s^2 in [0, 0.25].
  return {chord, chord * z *
                     polynomial(z, 0.16666666666666669, 0.07499999999998433, 0.04464285714635543,
                                0.030381944138531247, 0.02237217294214989, 0.017352392720869973,
                                0.013971212973552933, 0.011479177415184906, 0.01032281435018578,
                                0.005457506718640358, 0.01740087944269402, -0.014851887071247204,
                                0.028757851367421566)};
}

/// The angle of the point (x, y), for y >= 0.
template <class T>
PARAISO_ANYWHERE T upper_angle(T y, T x) {
  const T width = magnitude(x);
  const auto steep = y > width;
  T small = steep ? width : y;
  T large = steep ? y : width;
  // The scale keeps their sum finite and their difference normal.
  const T scale = large > 1.0 ? splat<T>(0.25) : splat<T>(0x1p200);
  const auto extreme = large > 0x1p1000 || large < 0x1p-900;
  small = extreme ? small * scale : small;
  large = extreme ? large * scale : large;

  // Near the diagonal, measure from it: atan(t) = pi/4 + atan((t - 1)/(t + 1)).
  const auto diagonal = small + small > large || small == kInfinity;
  T u = (diagonal ? small - large : small) / (diagonal ? small + large : large);
  u = small == large ? T{} : u;  // Two zeros or two infinities.
  T quadrants = diagonal ? splat<T>(0.5) : T{};
  quadrants = steep ? 1.0 - quadrants : quadrants;
  quadrants = times_sign(splat<T>(1), x) < 0.0 ? 2.0 - quadrants : quadrants;
  u = times_sign(steep ? -u : u, x);

  const T z = u * u;
  // Fit of (atan(u) - u)/u^3 for u^2 in [0, 0.25].
  return add_quadrants(
      quadrants,
      {u, u * z *
              polynomial(z, -0.3333333333333333, 0.19999999999999488, -0.14285714285599188,
                         0.11111111100917376, -0.09090908620322523, 0.07692294712540285, -0.06666435677235948,
                         0.05879578429582425, -0.05240099507994713, 0.04628024868570153, -0.03806653672057366,
                         0.025006503566489507, -0.009215792047089858)});
}

}  // namespace detail

template <class T>
PARAISO_ANYWHERE T asin(T x) {
  using namespace detail;
  const T a = magnitude(x);
  const Wide<T> arc = small_arc(a);
  const T angle = a <= 0.5 ? arc.high + arc.low : add_quadrants(splat<T>(1), {-arc.high, -arc.low});
  return a <= 1.0 ? times_sign(angle, x) : splat<T>(kNaN);
}

template <class T>
PARAISO_ANYWHERE T acos(T x) {
  using namespace detail;
  const T a = magnitude(x);
  const Wide<T> arc = small_arc(x);
  const T angle = a <= 0.5 ? add_quadrants(splat<T>(1), {-arc.high, -arc.low})
                           : add_quadrants(x < 0.0 ? splat<T>(2) : T{}, arc);
  return a <= 1.0 ? angle : splat<T>(kNaN);
}

template <class T>
PARAISO_ANYWHERE T atan2(T y, T x) {
  using namespace detail;
  return keep_nan(y, keep_nan(x, times_sign(upper_angle(magnitude(y), x), y)));
}

template <class T>
PARAISO_ANYWHERE T atan(T x) {
  return math::atan2(x, detail::splat<T>(1));
}

}  // namespace paraiso::math
