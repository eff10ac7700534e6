// The runtime's vector helpers, at this build's own vector width.
#include <gtest/gtest.h>

#include <cmath>

#include "runtime/cpu/kernels/borders.hpp"
#include "runtime/cpu/kernels/reductions.hpp"
#include "runtime/cpu/kernels/transcendental_lanes.hpp"

namespace paraiso::runtime {
namespace {

TEST(Row, LeavesEntriesBeyondItsEndAndBetweenItsOwnAlone) {
  std::vector<Real> memory(3 * kLanes, -1);
  Row<Real, 3>{memory.data()}.store_before(kLanes - 1, 0, splat(Real{5}));
  for (int at = 0; at < 3 * kLanes; ++at) EXPECT_EQ(memory[at], at % 3 == 0 && at / 3 < kLanes - 1 ? 5 : -1);
}

TEST(Extreme, KeepsANanThatItCountsAndIgnoresOneThatItDoesNot) {
  Reals lanes = splat(Real{-0.0});
  lanes[kLanes - 1] = std::nan("");
  Greatest<Real> greatest;
  greatest.add(lanes, kLanes - 1);
  EXPECT_EQ(greatest.value(), 0);
  EXPECT_FALSE(std::signbit(greatest.value()));
  greatest.add(lanes, kLanes);
  greatest.add(splat(Real{9}), kLanes);
  EXPECT_TRUE(std::isnan(greatest.value()));
}

TEST(Sum, OfRealsIsExactAtEveryMagnitude) {
  Sum<Real> sum;
  for (const double sign : {1, -1}) {
    for (int exponent = -1070; exponent < 1020; exponent += 7)
      sum.add(splat(sign * std::ldexp(1.0 + 0x1p-3, exponent)), kLanes);
    sum.add(splat(0.1), 1);
  }
  Sum<Real> all;
  all.merge(sum);
  EXPECT_EQ(all.value(), 0.2);
}

TEST(Sum, OfIntsGoesPast32Bits) {
  Sum<Int> sum;
  sum.add(splat(Int{INT32_MIN}), kLanes);
  sum.add(splat(Int{INT32_MIN}), 1);
  sum.add(splat(Int{1}), -3);
  EXPECT_EQ(sum.value(), Index{INT32_MIN} * (kLanes + 1));
}

TEST(Borders, WrapMoreThanOnceAroundANarrowGrid) {
  std::vector<Real> memory = {0, 0, 0, 1, 2, 0, 0, 0};
  const Index only_row = 0;
  const View view{reinterpret_cast<char*>(&memory[3]), &only_row, &only_row};
  fill_periodic<0, Array<Real, 1>>({{.cells = {2, 1, 1}}}, nullptr, &view, {{-3, 0, 0}, {5, 1, 1}});
  EXPECT_EQ(memory, (std::vector<Real>{2, 1, 2, 1, 2, 1, 2, 1}));
}

}  // namespace
}  // namespace paraiso::runtime
