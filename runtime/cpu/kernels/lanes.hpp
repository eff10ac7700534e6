// The basic operations on vectors. Each gives in every lane the bits of its scalar namesake in runtime/math.
#pragma once

#include "runtime/cpu/kernels/bools.hpp"

namespace paraiso::math {

using runtime::RealBits, runtime::Words;

template <class T>
concept Vector = std::is_same_v<T, Reals> || std::is_same_v<T, Ints>;

PARAISO_INLINE Ints wrapping_add(Ints a, Ints b) { return Ints(Words(a) + Words(b)); }
PARAISO_INLINE Ints wrapping_sub(Ints a, Ints b) { return Ints(Words(a) - Words(b)); }
PARAISO_INLINE Ints wrapping_mul(Ints a, Ints b) { return Ints(Words(a) * Words(b)); }
PARAISO_INLINE Ints wrapping_neg(Ints a) { return Ints(-Words(a)); }
PARAISO_INLINE Ints abs(Ints a) { return a < 0 ? wrapping_neg(a) : a; }
PARAISO_INLINE Ints min(Ints a, Ints b) { return a < b ? a : b; }
PARAISO_INLINE Ints max(Ints a, Ints b) { return a > b ? a : b; }

template <Vector V>
PARAISO_INLINE V sign(V a) {
  return a > 0 ? V{} + 1 : a < 0 ? V{} - 1 : a;
}
[[gnu::noinline]] inline Reals mod(Reals a, Reals b) {
  return runtime::lane_by_lane([](auto x, auto y) { return mod(x, y); }, a, b);
}
[[gnu::noinline]] inline Reals floor_div(Reals a, Reals b) {
  return runtime::lane_by_lane([](auto x, auto y) { return floor_div(x, y); }, a, b);
}

/// There is no vector instruction for this, but a double holds the quotient of two ints closely enough.
PARAISO_INLINE Ints truncated_div(Ints a, Ints b) {
  // One register of doubles at a time: unoptimised, g++ 12 crashes on a wider conversion.
  using runtime::Doubles;
  using Part [[gnu::vector_size(sizeof(Doubles) / 2)]] = runtime::Int;
  constexpr unsigned count = runtime::kLanes * sizeof(double) / runtime::kVectorBytes;
  struct Parts {
    Part each[count];
  };
  auto parts = __builtin_bit_cast(Parts, a);
  const auto divisors = __builtin_bit_cast(Parts, b);
#pragma GCC unroll 2
  for (unsigned k = 0; k < count; ++k) {
    parts.each[k] = __builtin_convertvector(
        __builtin_convertvector(parts.each[k], Doubles) / __builtin_convertvector(divisors.each[k], Doubles),
        Part);
  }
  return __builtin_bit_cast(Ints, parts);
}
PARAISO_INLINE Ints floor_div(Ints a, Ints b) {
  const Ints divisor = ((b == 0) | (b == -1)) ? Ints{} + 1 : b;
  const Ints truncated = truncated_div(a, divisor);
  const Ints below = (truncated * divisor != a) & ((a ^ divisor) < 0);
  return b == 0 ? Ints{} : b == -1 ? wrapping_neg(a) : truncated + below;
}
PARAISO_INLINE Ints mod(Ints a, Ints b) {
  return b == 0 ? Ints{} : wrapping_sub(a, wrapping_mul(floor_div(a, b), b));
}

PARAISO_INLINE RealBits sign_bits() { return RealBits(-Reals{}); }
PARAISO_INLINE Reals abs(Reals a) { return Reals(RealBits(a) & ~sign_bits()); }
PARAISO_INLINE Reals copysign(Reals a, Reals b) {
  return Reals(RealBits(abs(a)) | (RealBits(b) & sign_bits()));
}
PARAISO_INLINE Bools is_finite(Reals a) {
  return less(abs(a), runtime::splat(static_cast<runtime::Real>(__builtin_inf())));
}

#ifdef PARAISO_X86
// These instructions give their second operand where the two are unordered, as recipes do.
PARAISO_INLINE Reals min(Reals a, Reals b) { return PARAISO_X86(min)(a, b); }
PARAISO_INLINE Reals max(Reals a, Reals b) { return PARAISO_X86(max)(a, b); }
PARAISO_INLINE Reals sqrt(Reals a) { return PARAISO_X86(sqrt)(a); }
PARAISO_INLINE Reals floor(Reals a) { return PARAISO_X86(floor)(a); }
PARAISO_INLINE Reals ceil(Reals a) { return PARAISO_X86(ceil)(a); }
#else
PARAISO_INLINE Reals min(Reals a, Reals b) { return a < b ? a : b; }
PARAISO_INLINE Reals max(Reals a, Reals b) { return a > b ? a : b; }
PARAISO_INLINE Reals sqrt(Reals a) {
  return runtime::lane_by_lane([](auto x) { return sqrt(x); }, a);
}
PARAISO_INLINE Reals floor(Reals a) {
  return runtime::lane_by_lane([](auto x) { return floor(x); }, a);
}
PARAISO_INLINE Reals ceil(Reals a) {
  return runtime::lane_by_lane([](auto x) { return ceil(x); }, a);
}
#endif

PARAISO_INLINE Reals fma(Reals a, Reals b, Reals c) {
#if defined(PARAISO_X86) && defined(__FMA__)
  return PARAISO_X86(fmadd)(a, b, c);
#else
  return runtime::lane_by_lane([](auto x, auto y, auto z) { return fma(x, y, z); }, a, b, c);
#endif
}

PARAISO_INLINE Reals hypot(Reals a, Reals b) {
  constexpr runtime::Real kLimit = kHypotLimit<runtime::Real>;
  const Reals size = max(abs(a), abs(b));
  const auto scale = [&](runtime::Real large, runtime::Real small) {
    return size > kLimit ? runtime::splat(large) : size < 1 / kLimit ? runtime::splat(small) : Reals{} + 1;
  };
  a *= scale(1 / (kLimit * kLimit), kLimit * kLimit);
  b *= scale(1 / (kLimit * kLimit), kLimit * kLimit);
  return sqrt(a * a + b * b) * scale(kLimit * kLimit, 1 / (kLimit * kLimit));
}

PARAISO_INLINE Reals to_reals(Ints a) { return __builtin_convertvector(a, Reals); }

/// Toward zero, saturating, and NaN gives 0.
PARAISO_INLINE Ints to_ints(Reals a) {
  constexpr runtime::Real kLimit = 2147483648.0;
  const Ints inside = __builtin_convertvector(abs(a) < kLimit ? a : Reals{}, Ints);
  return select(less_equal(runtime::splat(kLimit), a), Ints{} + INT32_MAX,
                select(less_equal(a, runtime::splat(-kLimit)), Ints{} + INT32_MIN, inside));
}

}  // namespace paraiso::math
