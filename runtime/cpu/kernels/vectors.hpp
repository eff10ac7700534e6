// The vector types of generated code. A solver in single precision defines PARAISO_SINGLE first.
#pragma once

#ifdef __AVX__
#include <immintrin.h>
#endif

#include <cstdint>
#include <type_traits>

#include "runtime/math/arithmetic.hpp"

#define PARAISO_INLINE [[gnu::always_inline]] inline

// PARAISO_X86(sqrt) is the intrinsic for this processor's widest vector of reals.
#define PARAISO_PASTE(prefix, name, suffix) prefix##name##suffix
#if defined(__AVX512F__) && defined(PARAISO_SINGLE)
#define PARAISO_X86(name) PARAISO_PASTE(_mm512_, name, _ps)
#elif defined(__AVX512F__)
#define PARAISO_X86(name) PARAISO_PASTE(_mm512_, name, _pd)
#elif defined(__AVX__) && defined(PARAISO_SINGLE)
#define PARAISO_X86(name) PARAISO_PASTE(_mm256_, name, _ps)
#elif defined(__AVX__)
#define PARAISO_X86(name) PARAISO_PASTE(_mm256_, name, _pd)
#endif

namespace paraiso::runtime {

#ifdef PARAISO_SINGLE
using Real = float;
#else
using Real = double;
#endif
using Int = std::int32_t;

#if defined(__AVX512F__)
constexpr int kVectorBytes = 64;
#elif defined(__AVX__)
constexpr int kVectorBytes = 32;
#else
constexpr int kVectorBytes = 16;
#endif
constexpr int kLanes = kVectorBytes / sizeof(Real);

using Reals [[gnu::vector_size(kVectorBytes)]] = Real;
using Ints [[gnu::vector_size(kLanes * sizeof(Int))]] = Int;
using Doubles [[gnu::vector_size(kVectorBytes)]] = double;
using Words [[gnu::vector_size(kLanes * sizeof(Int))]] = std::uint32_t;
using RealBits = decltype(Reals{} < Reals{});  ///< Ints as wide as a real.

PARAISO_INLINE Reals splat(Real value) { return value - Reals{}; }  // a sum would turn -0 into +0
PARAISO_INLINE Ints splat(Int value) { return value + Ints{}; }

/// `first`, `first + 1`, and so on.
PARAISO_INLINE Ints counting(std::int64_t first) {
  Ints steps{};
#pragma GCC unroll 16
  for (int lane = 0; lane < kLanes; ++lane) steps[lane] = lane;
  return static_cast<Int>(first) + steps;
}

/// Whether any lane of a comparison is true.
template <class Mask>
PARAISO_INLINE bool any(Mask mask) {
#if defined(__AVX512F__)
  return _mm512_test_epi32_mask(__m512i(mask), __m512i(mask)) != 0;
#elif defined(__AVX__)
  return _mm256_testz_si256(__m256i(mask), __m256i(mask)) == 0;
#else
  using Pair [[gnu::vector_size(16)]] = std::int64_t;
  return (Pair(mask)[0] | Pair(mask)[1]) != 0;
#endif
}

#ifdef PARAISO_SINGLE
using HalfOfReals [[gnu::vector_size(kVectorBytes / 2)]] = float;
struct Halves {
  HalfOfReals low, high;
};
#endif

/// For operations that have no vector instruction.
template <class Vector, class Function, class... Others>
PARAISO_INLINE Vector lane_by_lane(const Function& function, Vector a, Others... others) {
  for (int lane = 0; lane < kLanes; ++lane) a[lane] = function(a[lane], others[lane]...);
  return a;
}

}  // namespace paraiso::runtime
