// The random numbers of runtime/math for a solver's vectors.
#pragma once

#include "runtime/cpu/kernels/lanes.hpp"
#include "runtime/math/random.hpp"

namespace paraiso::runtime {

using Longs [[gnu::vector_size(kVectorBytes)]] = std::uint64_t;
using NarrowWords [[gnu::vector_size(kVectorBytes / 2)]] = std::uint32_t;

PARAISO_INLINE Longs times_low_words(Longs words, std::uint64_t factor) {
#if defined(__AVX512F__)
  return Longs(_mm512_mul_epu32(__m512i(words), __m512i(factor + Longs{})));
#elif defined(__AVX2__)
  return Longs(_mm256_mul_epu32(__m256i(words), __m256i(factor + Longs{})));
#else
  return (words & math::kLowWord) * factor;
#endif
}

PARAISO_INLINE Doubles random_doubles(std::int64_t key, NarrowWords i, NarrowWords j, NarrowWords k) {
  const auto wide = [](NarrowWords words) { return __builtin_convertvector(words, Longs); };
  const auto times = [](Longs words, std::uint64_t factor) { return times_low_words(words, factor); };
  const auto block = math::philox<Longs>({wide(i), wide(j), wide(k), Longs{}}, key, times);
  return math::fraction<Doubles, math::kRandomBits<Real>>(math::leading_bits(block));
}

PARAISO_INLINE Reals random_lanes(std::int64_t key, Ints i, Ints j, Ints k) {
#ifdef PARAISO_SINGLE
  struct Pair {
    NarrowWords low, high;
  };
  const auto draw = [&](NarrowWords Pair::*half) {
    const auto part = [&](Ints whole) { return __builtin_bit_cast(Pair, whole).*half; };
    return __builtin_convertvector(random_doubles(key, part(i), part(j), part(k)), HalfOfReals);
  };
  return __builtin_bit_cast(Reals, Halves{draw(&Pair::low), draw(&Pair::high)});
#else
  return random_doubles(key, NarrowWords(i), NarrowWords(j), NarrowWords(k));
#endif
}

}  // namespace paraiso::runtime
