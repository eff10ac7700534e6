#include "vvm/plan.hpp"

#include <gtest/gtest.h>

#include "base/errors.hpp"

namespace paraiso::vvm {
namespace {

TEST(Plan, ReadsWhatItPrints) {
  const Plan plan{.layout = Layout::Aosoa,
                  .places = {{"flux", Placement::Store}},
                  .tile = {128, 0, 7},
                  .time_block = 3,
                  .stream = true};
  EXPECT_EQ(to_text(plan, 3), "layout=aosoa tile=128x0x7 time_block=3 stream=true place.flux=store");
  EXPECT_EQ(with_knobs({}, knobs_of(plan, 3)), plan);
}

TEST(Plan, TakesAShortTileAsWholeAlongTheRest) {
  EXPECT_EQ(with_knobs({.tile = {1, 2, 3}}, {{"tile", "0x16"}}).tile, (Extents{0, 16, 0}));
}

TEST(Plan, TakesSwitchesAsYamlAndPythonSpellThem) {
  const Plan plan = with_knobs({.prefetch = true}, {{"stream", "True"}, {"prefetch", "False"}});
  EXPECT_TRUE(plan.stream && !plan.prefetch);
}

TEST(Plan, RefusesBadKnobs) {
  for (const Knobs& knobs : std::vector<Knobs>{{{"layout", "SOA"}},
                                               {{"fusion", ""}},
                                               {{"tile", "8x"}},
                                               {{"tile", "-1"}},
                                               {{"tile", "1x2x3x4"}},
                                               {{"tile", "99999999999999999999"}},
                                               {{"pad", "1.5"}},
                                               {{"pad", "-8"}},
                                               {{"tiles", "8"}},
                                               {{"halo", "0"}},
                                               {{"time_block", "0"}},
                                               {{"unroll", "9"}},
                                               {{"cut", "3"}},
                                               {{"place.flux", "cache"}},
                                               {{"stream", "yes"}}}) {
    EXPECT_THROW(std::ignore = with_knobs({}, knobs), InputError) << knobs.begin()->second;
  }
}

}  // namespace
}  // namespace paraiso::vvm
