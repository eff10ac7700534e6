#include "runtime/math/random.hpp"

#include <gtest/gtest.h>

#include <array>

namespace paraiso::math {
namespace {

using Words = std::array<std::uint64_t, 4>;

Words block_for(const Words& counter, std::uint64_t low_key, std::uint64_t high_key) {
  const auto block = philox({counter[0], counter[1], counter[2], counter[3]}, high_key << 32 | low_key);
  return {block.a & kLowWord, block.b & kLowWord, block.c & kLowWord, block.d & kLowWord};
}

// The known answers for philox4x32 with 10 rounds, from the file kat_vectors of Random123 (D. E. Shaw
// Research).
TEST(Philox, GivesThePublishedVectors) {
  EXPECT_EQ(block_for({0, 0, 0, 0}, 0, 0), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(block_for({kLowWord, kLowWord, kLowWord, kLowWord}, kLowWord, kLowWord),
            (Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(block_for({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0xa4093822, 0x299f31d0),
            (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST(Random, IsTheLeadingBitsOfTheBlockAsAFraction) {
  EXPECT_EQ(random<double>(0, 0, 0, 0), 0x0.6627e8d5e169cp0);
  EXPECT_EQ(random<float>(0, 0, 0, 0), 0x0.6627e8p0F);
  EXPECT_LT((fraction<double, kRandomBits<double>>(~std::uint64_t{0})), 1);
  EXPECT_LT(static_cast<float>(fraction<double, kRandomBits<float>>(~std::uint64_t{0})), 1);
}

}  // namespace
}  // namespace paraiso::math
