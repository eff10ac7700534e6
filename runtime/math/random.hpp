// Counter-based random numbers, shared by the interpreter and generated code: Philox4x32-10, of Salmon,
// Moraes, Dror and Shaw (2011), "Parallel random numbers: as easy as 1, 2, 3".
#pragma once

#include <cstdint>

#include "runtime/math/anywhere.hpp"

namespace paraiso::math {

/// Four words of 32 bits. Each is the low half of a 64-bit int, or of each lane of a vector of those.
template <class Word>
struct PhiloxBlock {
  Word a, b, c, d;
};

constexpr std::uint64_t kLowWord = 0xffffffff;

/// `times(word, factor)` is the whole product of the low halves. The high halves of the result mean nothing.
template <class Word, class Times>
[[gnu::always_inline]] PARAISO_ANYWHERE PhiloxBlock<Word> philox(PhiloxBlock<Word> block, std::uint64_t key,
                                                                 const Times& times) {
  std::uint64_t low_key = key;
  std::uint64_t high_key = key >> 32;
#ifndef __CUDACC__
#pragma GCC unroll 10
#endif
  for (int round = 0; round < 10; ++round) {
    const Word first = times(block.a, 0xd2511f53);
    const Word second = times(block.c, 0xcd9e8d57);
    block = {(second >> 32) ^ block.b ^ low_key, second, (first >> 32) ^ block.d ^ high_key, first};
    low_key += 0x9e3779b9;
    high_key += 0xbb67ae85;
  }
  return block;
}

PARAISO_ANYWHERE PhiloxBlock<std::uint64_t> philox(PhiloxBlock<std::uint64_t> counter, std::uint64_t key) {
  return philox(counter, key,
                [](std::uint64_t word, std::uint64_t factor) { return (word & kLowWord) * factor; });
}

template <class Word>
[[gnu::always_inline]] PARAISO_ANYWHERE Word leading_bits(const PhiloxBlock<Word>& block) {
  return block.a << 32 | (block.b & kLowWord);
}

/// A key for each number under each key. The counter's last word sets these apart from draws.
PARAISO_ANYWHERE std::int64_t rekey(std::int64_t key, std::int64_t number) {
  const auto bits = static_cast<std::uint64_t>(number);
  return static_cast<std::int64_t>(leading_bits(philox({bits, bits >> 32, 0, 1}, key)));
}

/// How many random bits a real has. Those of a float are the first of a double's.
template <class T>
constexpr int kRandomBits = sizeof(T) == sizeof(float) ? 24 : 52;

/// The first kCount of 64 bits as a fraction, by way of a double from 1 to 2.
template <class Doubles, int kCount, class Word>
[[gnu::always_inline]] PARAISO_ANYWHERE Doubles fraction(Word bits) {
  return __builtin_bit_cast(Doubles, (bits >> (64 - kCount) << (52 - kCount)) | 0x3ff0000000000000) - 1.0;
}

/// In [0, 1).
template <class T>
PARAISO_ANYWHERE T random(std::int64_t key, std::int32_t i, std::int32_t j, std::int32_t k) {
  using Word = std::uint64_t;
  const Word bits =
      leading_bits(philox({static_cast<Word>(i), static_cast<Word>(j), static_cast<Word>(k), 0}, key));
  return static_cast<T>(fraction<double, kRandomBits<T>>(bits));
}

}  // namespace paraiso::math
