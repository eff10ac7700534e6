#include "tuner/model/calibration.hpp"

#include <gtest/gtest.h>

namespace paraiso::tuner {
namespace {

constexpr std::int64_t kMebibyte = 1 << 20;

TEST(Calibration, OverflowsTheCachesOfALargeNode) {
  const toolchain::Machine node{.shared_cache_bytes = 96 * kMebibyte, .memory_bytes = 768e9};
  EXPECT_EQ(overflowing_bytes(node, 16, 128), kMebibyte * 96 * 16 * 3);
}

TEST(Calibration, StaysSmallInASmallJob) {
  EXPECT_LE(overflowing_bytes({.shared_cache_bytes = 300 * kMebibyte, .memory_bytes = 8e9}, 1, 2), 200e6);
  EXPECT_LE(overflowing_bytes({.shared_cache_bytes = 32 * kMebibyte, .memory_bytes = 150e6}, 1, 2), 50e6);
}

}  // namespace
}  // namespace paraiso::tuner
