#include "tuner/space/plan_space.hpp"

#include <gtest/gtest.h>

#include <set>

#include "support/recipes.hpp"
#include "tuner/search/search.hpp"

namespace paraiso::tuner {
namespace {

dsl::Recipe shipped(const std::string& name, const dsl::Overrides& overrides = {}) {
  testing::use_scratch_cache();
  return testing::load_simplified(testing::shipped_file(name), overrides);
}

const Calibration kMadeUpRates = {2e10, 2e9, 1e9, {2e11, 1e11, 4e10}, 3e10, 1.5e10};

TEST(DefaultPlan, GivesMostThreadsWork) {
  for (const auto& cells : std::vector<std::vector<std::int64_t>>{
           {128, 128, 128}, {131, 127, 125}, {4096, 4, 4}, {512, 512}, {100000}}) {
    const dsl::Recipe recipe = shipped("blast", {.cells = cells});
    for (const int threads : {2, 6}) {
      const Workload workload{recipe.program, recipe.problem, threads};
      const vvm::Plan plan = PlanSpace(workload).by_model(kMadeUpRates).front();
      std::int64_t tiles = 1;
      for (int axis = 0; axis < vvm::kMaxAxes; ++axis)
        tiles *= divide_up(recipe.problem.cells[axis], tile_size(workload, plan, axis));
      EXPECT_GE(3 * tiles, 2 * threads) << cells[0] << " cells: " << to_text(plan, 3);
    }
  }
}

TEST(Breeding, VariesEveryKnobThatIsNotPinnedAndNeverRepeats) {
  const dsl::Recipe recipe = shipped("heat");
  const auto varied = [&](const vvm::Knobs& pinned) {
    PlanSpace space({recipe.program, recipe.problem, 2}, pinned, 1);
    std::vector<Trial> trials = {{space.by_model(kMadeUpRates).front()}};
    std::set<std::string> texts = {to_text(trials[0].plan, 3)};
    std::set<std::string> knobs;
    for (int birth = 0; birth < 1000; ++birth) {
      const vvm::Plan child = space.breed(trials, kMadeUpRates).value();
      EXPECT_TRUE(texts.insert(to_text(child, 3)).second);
      for (const auto& [knob, value] : knobs_of(child, 3)) {
        if (value != knobs_of(trials.back().plan, 3).at(knob)) knobs.insert(knob);
      }
      trials.insert(trials.begin(), {child});
    }
    return knobs;
  };
  using Names = std::set<std::string>;
  EXPECT_TRUE(std::ranges::includes(varied({}), Names{"in_place", "skew"}));
  EXPECT_EQ(
      varied({{"skew", "0"}, {"layout", "soa"}}),
      (Names{"lookahead", "order", "pad", "prefetch", "shuffle", "stream", "tile", "time_block", "unroll"}));
  EXPECT_EQ(varied({{"skew", "2"}, {"time_block", "3"}, {"unroll", "1"}}),
            (Names{"lookahead", "pad", "prefetch", "shuffle", "tile"}));
}

TEST(Breeding, ReplaysFromASeedAndFindsWhatTheModelMisses) {
  const dsl::Recipe recipe = shipped("heat");
  const auto history = [&](unsigned seed) {
    PlanSpace space({recipe.program, recipe.problem, 2}, {}, seed);
    std::vector<std::string> tried;
    const Tuning tuning =
        tune({.start = space.by_model(kMadeUpRates).front(),
              .budget_seconds = 1e6,
              .propose =
                  [&](const std::vector<Trial>& trials, double) {
                    const auto child = trials.size() < 150 ? space.breed(trials, kMadeUpRates) : std::nullopt;
                    return child ? std::vector{*child} : std::vector<vvm::Plan>{};
                  },
              .measure =
                  [&](const vvm::Plan& plan, base::Deadline) {
                    return Measurement{Verdict::Correct,
                                       space.estimate(plan, {}, kMadeUpRates).cell_updates_per_second *
                                           (plan.pad == 8 ? 2 : 1)};
                  },
              .report = [&](const Trial& trial, bool) { tried.push_back(to_text(trial.plan, 3)); }});
    EXPECT_EQ(tuning.best().plan.pad, 8) << seed;
    return tried;
  };
  EXPECT_EQ(history(1), history(1));
  EXPECT_NE(history(1), history(2));
}

/// A machine whose every rate is vast but one.
Calibration machine_with(double Calibration::*slow, double rate) {
  Calibration rates{1e15, 1e15, 1e15, {1e15, 1e15, 1e15}, 1e15, 1e15, 1e15};
  rates.*slow = rate;
  return rates;
}

Estimate estimate_on(const Calibration& rates, const dsl::Recipe& recipe, const vvm::Plan& plan) {
  return estimate_alone({recipe.program, recipe.problem, 1}, make_schedule(recipe.program, plan), plan,
                        rates);
}

TEST(CostModel, GivesTheRooflineWhereOnlyMemoryIsSlow) {
  const dsl::Recipe heat = shipped("heat", {.cells = {{64, 16, 1 << 20}}});
  const Calibration rates = machine_with(&Calibration::memory_bandwidth, 48e9);
  const auto speed = [&](const vvm::Plan& plan) {
    return estimate_on(rates, heat, plan).cell_updates_per_second;
  };
  EXPECT_NEAR(speed({}), 48e9 / 24, 1e7) << "a read, a write, and the read that the write causes";
  EXPECT_NEAR(speed({.stream = true}), 48e9 / 16, 1e7);
  EXPECT_NEAR(speed({.time_block = 4, .stream = true}), 4 * 48e9 / 16, 1e8);
  EXPECT_EQ(estimate_on(rates, heat, {}).kernels.at(0).limit, "memory bandwidth");
}

TEST(CostModel, ExpectsNothingFromStreamingDozensOfResults) {
  const auto bytes = [](int count, bool stream) {
    const dsl::Recipe recipe =
        testing::recipe_from("grid: {cells: [64, 1048576]}\nfields: {u: 'real[" + std::to_string(count) +
                             "]'}\nboundary: {all: periodic}\nstep: u = u@(x+1)\n");
    return estimate_on(kMadeUpRates, recipe, {.stream = stream}).bytes_per_cell;
  };
  EXPECT_LT(bytes(5, true), bytes(5, false));
  EXPECT_EQ(bytes(40, true), bytes(40, false));
}

dsl::Recipe wide_wave(const std::vector<std::int64_t>& cells) {
  return testing::load_simplified(PARAISO_SOURCE_DIR "/benchmarks/recipes/wave.yaml", {.cells = cells});
}

TEST(CostModel, CountsTheRimOfATileOnlyInArraysThatAStencilReads) {
  const Estimate estimate = estimate_on(machine_with(&Calibration::memory_bandwidth, 48e9),
                                        wide_wave({64, 64, 1 << 20}), {.tile = {0, 16, 0}});
  EXPECT_DOUBLE_EQ(estimate.bytes_per_cell, 8 * ((4 + 16 + 4) / 16.0 + 3))
      << "u with four more rows on either side, two arrays without, and a write in place";
}

TEST(Seeds, StartWithTheUntunedPlanAndOneForACrowdedSharedCache) {
  const dsl::Recipe wave = wide_wave({384, 384, 384});
  const Calibration alone{4e10, 2e9, 1e9, {2e11, 1e11, 1e11}, 1e10, 2e10};
  Calibration crowded = alone;
  crowded.cache_bandwidth[2] = crowded.core_memory_bandwidth;
  PlanSpace space({wave.program, wave.problem, 2});
  const std::vector<vvm::Plan> seeds = space.seeds(alone);
  ASSERT_GE(seeds.size(), 2U);
  EXPECT_EQ(seeds[0], space.by_model(alone).front());
  EXPECT_EQ(std::count(seeds.begin(), seeds.begin() + 2, space.by_model(crowded).front()), 1);
}

TEST(CostModel, NamesWhatLimitsEachKernel) {
  const dsl::Recipe blast = shipped("blast");
  EXPECT_EQ(estimate_on(machine_with(&Calibration::divisions, 1e9), blast, {}).kernels.at(1).limit,
            "the divider");
  EXPECT_EQ(estimate_on(machine_with(&Calibration::operations, 1e9), blast, {}).kernels.at(1).limit,
            "arithmetic");
  EXPECT_EQ(estimate_on(machine_with(&Calibration::hertz, 1e9), blast, {}).kernels.at(1).limit,
            "chains of operations");
}

TEST(DefaultPlan, RecomputesCheapValuesWhereLoadsCostMoreThanArithmetic) {
  const dsl::Recipe gas = shipped(
      "blast",
      {.settings = {{"use", "[euler, godunov, weno5, hllc, forward_euler]"}}, .cells = {{128, 128, 128}}});
  PlanSpace space({gas.program, gas.problem, 1});
  Calibration slow_loads = machine_with(&Calibration::hertz, 1e15);
  slow_loads.cache_bandwidth = {1e10, 1e10, 1e10};
  EXPECT_EQ(space.by_model(slow_loads).front().placement_of("shared"), vvm::Placement::Inline);
  EXPECT_TRUE(space.by_model(machine_with(&Calibration::operations, 1e9)).front().places.empty());
}

TEST(DefaultPlan, TakesSeveralPlanesOfAWideStencilOnlyWithRegistersForThem) {
  const dsl::Recipe wave = testing::load_simplified(testing::kRecipes / "../benchmarks/recipes/wave.yaml");
  PlanSpace space({wave.program, wave.problem, 2}, {{"layout", "folded"}});
  Calibration slow_memory = machine_with(&Calibration::memory_bandwidth, 1e9);
  EXPECT_EQ(space.by_model(slow_memory).front().unroll[2], 4);
  slow_memory.vector_bytes = 32;
  EXPECT_EQ(space.by_model(slow_memory).front().unroll[2], 1);
}

TEST(DefaultPlan, CutsLongChainsOnlyWhereTheyCostTime) {
  const dsl::Recipe mhd = shipped("mhd_wave");
  PlanSpace space({mhd.program, mhd.problem, 1});
  EXPECT_GT(space.by_model(machine_with(&Calibration::hertz, 1e9)).front().cutting.chain, 0);
  EXPECT_FALSE(space.by_model(machine_with(&Calibration::divisions, 1e9)).front().cutting.cuts());
}

}  // namespace
}  // namespace paraiso::tuner
