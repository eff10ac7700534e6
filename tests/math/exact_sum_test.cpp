#include "runtime/math/exact_sum.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <type_traits>
#include <vector>

namespace paraiso::math {
namespace {

using Limits = std::numeric_limits<double>;
static_assert(std::is_trivially_copyable_v<ExactSum>);

ExactSum accumulate(const std::vector<double>& addends) {
  ExactSum sum{};
  for (const double addend : addends) sum.add(addend);
  return sum;
}

double sum_of(const std::vector<double>& addends) { return accumulate(addends).value(); }

TEST(ExactSum, TwoAddendsRoundAsTheProcessorDoes) {
  std::mt19937_64 engine(1);
  std::uniform_real_distribution mantissa(-1.0, 1.0);
  for (int exponent = -1080; exponent <= 1024; ++exponent) {
    for (int gap = 0; gap < 110; ++gap) {
      const double a = std::ldexp(mantissa(engine), exponent);
      const double b = std::ldexp(mantissa(engine), exponent - gap);
      ASSERT_EQ(sum_of({a, b}), a + b) << std::hexfloat << a << " + " << b;
    }
  }
}

TEST(ExactSum, TiesGoToEvenUnlessADistantBitBreaksThem) {
  EXPECT_EQ(sum_of({1, 0x1p-53}), 1);
  EXPECT_EQ(sum_of({1, 0x1p-52, 0x1p-53}), 1 + 0x1p-51);
  EXPECT_EQ(sum_of({1, 0x1p-53, Limits::denorm_min()}), 1 + 0x1p-52);
  EXPECT_EQ(sum_of({-1, -0x1p-52, -0x1p-53, Limits::denorm_min()}), -1 - 0x1p-52);
}

TEST(ExactSum, CancelsExactlyInAnyOrderAndGrouping) {
  std::mt19937_64 engine(2);
  std::vector<double> addends = {0.1};
  for (int i = 0; i < 5'000; ++i) {
    const double addend = std::exp(std::uniform_real_distribution(-740.0, 709.0)(engine));
    addends.insert(addends.end(), {addend, -addend});
  }
  for (const int cut : {0, 1, 511, 7'000}) {
    std::shuffle(addends.begin(), addends.end(), engine);
    ExactSum sum = accumulate({addends.begin(), addends.begin() + cut});
    sum.merge(accumulate({addends.begin() + cut, addends.end()}));
    EXPECT_EQ(sum.value(), 0.1);
  }
}

TEST(ExactSum, NoCountOfAddendsOverflowsADigit) {
  constexpr int kCount = 100'000;
  for (int exponent = 0; exponent < 32; ++exponent) {
    const double addend = std::ldexp(1 - 0x1p-53, exponent);
    ExactSum sum = accumulate(std::vector(kCount, addend));
    for (int doubling = 0; doubling < 40; ++doubling) sum.merge(sum);
    EXPECT_EQ(sum.value(), addend * kCount * 0x1p40);
  }
}

TEST(ExactSum, NoCountOfAtomicAddendsOverflowsADigit) {
  constexpr std::int64_t kCount = std::int64_t{2049} << 20;
  for (const double addend : {0xffffffffp-882, -0xffffffffp-882}) {
    ExactSum sum{};
    const auto wrapping_add = [](std::int64_t& digit, std::int64_t part) {
      const std::int64_t old = digit;
      __builtin_add_overflow(old, part, &digit);
      return old;
    };
    for (std::int64_t k = 0; k < kCount; ++k)
      sum.add_atomically(addend, wrapping_add, [](unsigned&, unsigned) {});
    EXPECT_EQ(sum.value(), addend * static_cast<double>(kCount));
  }
}

TEST(ExactSum, OverflowsOnlyIfTheResultDoes) {
  EXPECT_EQ(sum_of({Limits::max(), Limits::max(), -Limits::max()}), Limits::max());
  EXPECT_EQ(sum_of({Limits::max(), 0x1p969}), Limits::max());
  EXPECT_EQ(sum_of({Limits::max(), 0x1p970}), Limits::infinity());
  EXPECT_EQ(sum_of(std::vector(10'000, -Limits::max())), -Limits::infinity());
}

TEST(ExactSum, KeepsInfinitiesAndNaN) {
  EXPECT_EQ(sum_of({1, Limits::infinity(), Limits::infinity()}), Limits::infinity());
  EXPECT_TRUE(std::isnan(sum_of({1, Limits::quiet_NaN()})));
  ExactSum sum = accumulate({1, -Limits::infinity()});
  EXPECT_EQ(sum.value(), -Limits::infinity());
  sum.merge(accumulate({Limits::infinity()}));
  EXPECT_TRUE(std::isnan(sum.value()));
}

TEST(ExactSum, ZeroIsPositive) {
  for (const double zero : {sum_of({}), sum_of({-0.0}), sum_of({-1, 1})}) {
    EXPECT_EQ(zero, 0);
    EXPECT_FALSE(std::signbit(zero));
  }
}

}  // namespace
}  // namespace paraiso::math
