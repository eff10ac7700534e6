// A bool in each lane: what comparisons give, and what selects.
#pragma once

#include "runtime/cpu/kernels/vectors.hpp"

#if defined(__AVX512F__) && defined(__AVX512VL__) && defined(__AVX512DQ__)
// A mask register serves reals and ints alike. As a vector, a bool would change its width between the two.
#ifdef PARAISO_SINGLE
#define PARAISO_MASK(name) PARAISO_PASTE(_k, name, _mask16)
#define PARAISO_INTS(name) _mm512_##name
#define PARAISO_COMPARE _mm512_cmp_ps_mask
#else
#define PARAISO_MASK(name) PARAISO_PASTE(_k, name, _mask8)
#define PARAISO_INTS(name) _mm256_##name
#define PARAISO_COMPARE _mm512_cmp_pd_mask
#endif

namespace paraiso::runtime {

using NativeInts = decltype(PARAISO_INTS(set1_epi32)(0));

struct Bools {
  std::conditional_t<kLanes == 16, __mmask16, __mmask8> bits;

  PARAISO_INLINE Bools operator&(Bools other) const { return {PARAISO_MASK(and)(bits, other.bits)}; }
  PARAISO_INLINE Bools operator|(Bools other) const { return {PARAISO_MASK(or)(bits, other.bits)}; }
  PARAISO_INLINE Bools operator^(Bools other) const { return {PARAISO_MASK(xor)(bits, other.bits)}; }
  PARAISO_INLINE Bools operator~() const { return {PARAISO_MASK(not )(bits)}; }
  PARAISO_INLINE int operator[](int lane) const { return bits >> lane & 1; }
};

PARAISO_INLINE Bools splat(bool value) { return {static_cast<decltype(Bools::bits)>(value ? -1 : 0)}; }
PARAISO_INLINE bool any(Bools lanes) { return lanes.bits != 0; }

}  // namespace paraiso::runtime

namespace paraiso::math {

using runtime::Bools, runtime::Ints, runtime::NativeInts, runtime::Reals;

#define PARAISO_COMPARISON(name, on_reals, on_ints)                                         \
  PARAISO_INLINE Bools name(Reals a, Reals b) { return {PARAISO_COMPARE(a, b, on_reals)}; } \
  PARAISO_INLINE Bools name(Ints a, Ints b) {                                               \
    return {PARAISO_INTS(cmp_epi32_mask)(NativeInts(a), NativeInts(b), on_ints)};           \
  }
PARAISO_COMPARISON(less, _CMP_LT_OQ, _MM_CMPINT_LT)
PARAISO_COMPARISON(less_equal, _CMP_LE_OQ, _MM_CMPINT_LE)
PARAISO_COMPARISON(equal, _CMP_EQ_OQ, _MM_CMPINT_EQ)
PARAISO_COMPARISON(not_equal, _CMP_NEQ_UQ, _MM_CMPINT_NE)

PARAISO_INLINE Reals select(Bools condition, Reals a, Reals b) {
  return PARAISO_X86(mask_mov)(b, condition.bits, a);
}
PARAISO_INLINE Ints select(Bools condition, Ints a, Ints b) {
  return Ints(PARAISO_INTS(mask_mov_epi32)(NativeInts(b), condition.bits, NativeInts(a)));
}

}  // namespace paraiso::math

#else

namespace paraiso::runtime {

using Bools = RealBits;  ///< All bits set in a true lane.

PARAISO_INLINE Bools splat(bool value) { return (value ? -1 : 0) + Bools{}; }

}  // namespace paraiso::runtime

namespace paraiso::math {

using runtime::Bools, runtime::Ints, runtime::Reals;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator
#define PARAISO_COMPARISON(name, symbol)                             \
  PARAISO_INLINE Bools name(Reals a, Reals b) { return a symbol b; } \
  PARAISO_INLINE Bools name(Ints a, Ints b) { return __builtin_convertvector(a symbol b, Bools); }
// NOLINTEND(bugprone-macro-parentheses)
PARAISO_COMPARISON(less, <)
PARAISO_COMPARISON(less_equal, <=)
PARAISO_COMPARISON(equal, ==)
PARAISO_COMPARISON(not_equal, !=)

PARAISO_INLINE Reals select(Bools condition, Reals a, Reals b) { return condition ? a : b; }
PARAISO_INLINE Ints select(Bools condition, Ints a, Ints b) {
  return __builtin_convertvector(condition, Ints) ? a : b;
}

}  // namespace paraiso::math

#endif

namespace paraiso::math {

// Templates, because in single precision Bools and Ints may be one type, whose own overloads then serve.
template <class = void>
PARAISO_INLINE Bools select(Bools condition, Bools a, Bools b) {
  return (condition & a) | (~condition & b);
}
template <class = void>
PARAISO_INLINE Bools not_equal(Bools a, Bools b) {
  return a ^ b;
}
template <class = void>
PARAISO_INLINE Bools equal(Bools a, Bools b) {
  return ~(a ^ b);
}
PARAISO_INLINE Bools negation(Bools a) { return ~a; }

}  // namespace paraiso::math
