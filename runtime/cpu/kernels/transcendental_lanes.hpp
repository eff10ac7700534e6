// The transcendentals of runtime/math for vectors. They are not inlined, to keep compilation quick.
#pragma once

#include "runtime/cpu/kernels/lanes.hpp"
#include "runtime/math/transcendentals.hpp"

namespace paraiso::runtime {

#ifdef PARAISO_SINGLE
/// Floats go through doubles, as scalars do, half a vector at a time.
template <class Function, class... Vectors>
PARAISO_INLINE Reals as_doubles(const Function& function, Vectors... arguments) {
  using Half = HalfOfReals;
  const auto apply = [&](Half Halves::*half) {
    return __builtin_convertvector(
        function(__builtin_convertvector(__builtin_bit_cast(Halves, arguments).*half, Doubles)...), Half);
  };
  return __builtin_bit_cast(Reals, Halves{apply(&Halves::low), apply(&Halves::high)});
}
#else
template <class Function, class... Vectors>
PARAISO_INLINE Reals as_doubles(const Function& function, Vectors... arguments) {
  return function(arguments...);
}
#endif

}  // namespace paraiso::runtime

namespace paraiso::math {

// Generated code writes `math::sin(a)`. For a vector, overloading picks these over the generic templates.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a function's name
#define PARAISO_UNARY(name)                                                          \
  [[gnu::noinline]] inline Reals name(Reals a) {                                     \
    return runtime::as_doubles([](auto x) { return name<runtime::Doubles>(x); }, a); \
  }
#define PARAISO_BINARY(name)                                                                       \
  [[gnu::noinline]] inline Reals name(Reals a, Reals b) {                                          \
    return runtime::as_doubles([](auto x, auto y) { return name<runtime::Doubles>(x, y); }, a, b); \
  }
// NOLINTEND(bugprone-macro-parentheses)

PARAISO_UNARY(cbrt)
PARAISO_UNARY(exp)
PARAISO_UNARY(log)
PARAISO_UNARY(log10)
PARAISO_UNARY(sin)
PARAISO_UNARY(cos)
PARAISO_UNARY(tan)
PARAISO_UNARY(asin)
PARAISO_UNARY(acos)
PARAISO_UNARY(atan)
PARAISO_UNARY(sinh)
PARAISO_UNARY(cosh)
PARAISO_UNARY(tanh)
PARAISO_UNARY(erf)
PARAISO_BINARY(pow)
PARAISO_BINARY(atan2)

#undef PARAISO_UNARY
#undef PARAISO_BINARY

}  // namespace paraiso::math
