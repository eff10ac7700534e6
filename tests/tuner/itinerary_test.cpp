// The order of a search, on a made-up machine that the model does not know.
#include "tuner/search/itinerary.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "support/recipes.hpp"

namespace paraiso::tuner {
namespace {

const Calibration kRates = {2e10, 2e9, 1e9, {2e11, 1e11, 4e10}, 3e10, 1.5e10};

class MadeUpSearch : public ::testing::Test {
 protected:
  /// Each trial takes a second. The fastest is kept first.
  void search(int seconds,
              const std::function<double(const vvm::Plan&, const std::string& loop)>& loop_seconds) {
    Itinerary itinerary(space, {}, kRates);
    for (std::vector<vvm::Plan> plans = {vvm::with_knobs({}, pinned)}; !plans.empty() && seconds > 0;
         plans = itinerary.propose(trials, seconds--)) {
      EXPECT_EQ(std::ranges::count(trials, plans[0], &Trial::plan), 0);
      Trial trial{tried.emplace_back(plans[0])};
      std::vector<double>& loops = trial.profile.loops;
      loops.resize(space.schedule_of(trial.plan).description->loop_count);
      for (const LoopEstimate& loop : space.estimate(trial.plan, {}, kRates).loops)
        loops.at(loop.timer) = loop_seconds(trial.plan, loop.name);
      const double all = std::reduce(loops.begin(), loops.end());
      for (double& share : loops) share /= all;
      trial.speeds = {1 / all};
      trial.seconds = first_seconds + static_cast<double>(trials.size());
      const bool leads = trials.empty() || trial.speed() > trials[0].speed();
      trials.insert(leads ? trials.begin() : trials.end(), trial);
    }
  }

  const dsl::Recipe recipe = testing::load_simplified(testing::shipped_file("blast"));
  const vvm::Knobs pinned = {{"jam", "false"}, {"fusion", "window"}, {"place.face_flux", "window"}};
  PlanSpace space{{recipe.program, recipe.problem, 2}, pinned, 1};
  double first_seconds = 1;
  std::vector<Trial> trials;
  std::vector<vvm::Plan> tried;  ///< In order.
};

TEST_F(MadeUpSearch, CombinesTheBestCuttingOfEachLoop) {
  const vvm::Cutting pipeline = {.chain = 25, .strip = 0};
  const vvm::Cutting strips = {.chain = 60, .strip = 8};
  search(60, [&](const vvm::Plan& plan, const std::string& loop) {
    if (!loop.ends_with("face_flux")) return 1.0;
    return plan.cutting_of(loop) == (loop.starts_with("1.") ? pipeline : strips) ? 1.0 : 2.0;
  });
  EXPECT_EQ(trials[0].plan.cutting_of("1.face_flux"), pipeline);
  EXPECT_EQ(trials[0].plan.cutting_of("2.face_flux"), strips);
}

TEST_F(MadeUpSearch, TriesEveryLayoutEvenInAShortSearch) {
  search(12, [](const vvm::Plan&, const std::string&) { return 1.0; });
  std::set<vvm::Layout> layouts;
  for (const Trial& trial : trials) layouts.insert(trial.plan.layout);
  EXPECT_EQ(layouts.size(), 3);
}

TEST_F(MadeUpSearch, MovesTheKnobsThatNeedNoCompilingFirst) {
  search(30, [](const vvm::Plan&, const std::string&) { return 1.0; });
  for (const vvm::Plan& plan : std::span(tried).first(8))
    EXPECT_TRUE(plan.code_knobs() == tried[0].code_knobs());
}

TEST_F(MadeUpSearch, CompilesNothingThatWouldOutlastTheBudget) {
  first_seconds = 30;
  search(8, [](const vvm::Plan&, const std::string&) { return 1.0; });
  EXPECT_EQ(tried.size(), 8);
  for (const vvm::Plan& plan : tried) EXPECT_TRUE(plan.code_knobs() == tried[0].code_knobs());
}

TEST_F(MadeUpSearch, OffersAWholeAxisFromAnyTile) {
  const auto moves = space.moves_from(vvm::with_knobs(vvm::with_knobs({}, pinned), {{"tile", "0x4x4"}}));
  EXPECT_TRUE(std::ranges::any_of(moves, [](const Move& move) {
    return move.plan.tile == vvm::Extents{0, 0, 4};
  }));
}

TEST_F(MadeUpSearch, MovesEachKnobOfTheLeader) {
  search(60, [](const vvm::Plan& plan, const std::string& loop) {
    if (!loop.ends_with(".update")) return 0.0;
    return (plan.prefetch ? 1 : 2) * (plan.pad > 0 ? 1 : 2) * (plan.skip == vvm::Skip::None ? 1 : 2) *
           (plan.width > 0 ? 1.0 : 2.0);
  });
  EXPECT_DOUBLE_EQ(trials[0].speed(), 0.5) << to_text(trials[0].plan, 3);
}

TEST(Itinerary, TriesTheDeepestUnrollOfAWideStencilBeforeOtherLayouts) {
  const dsl::Recipe wave = testing::load_simplified(testing::kRecipes / "../benchmarks/recipes/wave.yaml");
  PlanSpace space({wave.program, wave.problem, 2});
  Itinerary itinerary(space, {}, kRates);
  std::vector<Trial> trials = {{}};
  for (int seconds = 12; seconds > 0 && trials.back().plan.code_knobs() == vvm::Plan().code_knobs();
       --seconds)
    trials.push_back({itinerary.propose(trials, seconds).at(0)});
  EXPECT_EQ(to_text(trials.back().plan, 3), to_text(vvm::with_knobs({}, {{"unroll", "1x1x4"}}), 3));
}

}  // namespace
}  // namespace paraiso::tuner
