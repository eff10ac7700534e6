// The transcendental functions of the recipe language, for the interpreter and for generated solvers.
//
// Each is a template on `double` or a GCC vector of doubles. It uses only basic IEEE operations and selects,
// so every lane and every machine gives the same bits, provided that the compiler contracts nothing. Flushing
// subnormals changes no normal result of a normal argument. Special cases are those of C; errors stay below
// 3 ulp.
//
// A polynomial marked "fit" interpolates the stated function at Chebyshev nodes. Its coefficients come from
// mpmath's `chebyfit(function, interval, count)` at 60 digits or more, lowest order first, rounded to double.
#pragma once

#include "runtime/math/exponential.hpp"
#include "runtime/math/inverse_trigonometric.hpp"
#include "runtime/math/logarithm.hpp"
#include "runtime/math/power.hpp"
#include "runtime/math/trigonometric.hpp"

namespace paraiso::math {

PARAISO_ANYWHERE float cbrt(float x) { return static_cast<float>(cbrt<double>(x)); }
PARAISO_ANYWHERE float exp(float x) { return static_cast<float>(exp<double>(x)); }
PARAISO_ANYWHERE float log(float x) { return static_cast<float>(log<double>(x)); }
PARAISO_ANYWHERE float log10(float x) { return static_cast<float>(log10<double>(x)); }
PARAISO_ANYWHERE float sin(float x) { return static_cast<float>(sin<double>(x)); }
PARAISO_ANYWHERE float cos(float x) { return static_cast<float>(cos<double>(x)); }
PARAISO_ANYWHERE float tan(float x) { return static_cast<float>(tan<double>(x)); }
PARAISO_ANYWHERE float asin(float x) { return static_cast<float>(asin<double>(x)); }
PARAISO_ANYWHERE float acos(float x) { return static_cast<float>(acos<double>(x)); }
PARAISO_ANYWHERE float atan(float x) { return static_cast<float>(atan<double>(x)); }
PARAISO_ANYWHERE float sinh(float x) { return static_cast<float>(sinh<double>(x)); }
PARAISO_ANYWHERE float cosh(float x) { return static_cast<float>(cosh<double>(x)); }
PARAISO_ANYWHERE float tanh(float x) { return static_cast<float>(tanh<double>(x)); }
PARAISO_ANYWHERE float erf(float x) { return static_cast<float>(erf<double>(x)); }
PARAISO_ANYWHERE float pow(float x, float y) { return static_cast<float>(pow<double>(x, y)); }
PARAISO_ANYWHERE float atan2(float y, float x) { return static_cast<float>(atan2<double>(y, x)); }

}  // namespace paraiso::math
