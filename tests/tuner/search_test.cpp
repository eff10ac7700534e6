// The search, on made-up speeds. A plan's `pad` stands for the whole plan.
#include "tuner/search/search.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "base/errors.hpp"

namespace paraiso::tuner {
namespace {

using Speeds = std::function<Measurement(int pad, int earlier_runs)>;

/// Breeds the pads below 10, in order.
Tuning tune_on(const Speeds& speeds, double budget = 1000, const std::vector<Trial>& earlier = {}) {
  std::map<std::int64_t, int> runs;
  const auto breed = [](const std::vector<Trial>& trials, double) -> std::vector<vvm::Plan> {
    for (vvm::Plan plan; plan.pad < 10; ++plan.pad) {
      if (std::none_of(trials.begin(), trials.end(), [&](const Trial& trial) { return trial.plan == plan; }))
        return {plan};
    }
    return {};
  };
  Search search;
  search.earlier = earlier;
  search.budget_seconds = budget;
  search.propose = breed;
  search.measure = [&](const vvm::Plan& plan, base::Deadline) {
    return speeds(static_cast<int>(plan.pad), runs[plan.pad]++);
  };
  return tune(search);
}

Measurement correct(double speed) { return {Verdict::Correct, speed}; }

Measurement peak_at_four(int pad, int /*earlier*/) { return correct(100 - 5 * std::abs(pad - 4)); }

TEST(Search, FindsThePeak) {
  const Tuning tuning = tune_on(peak_at_four);
  EXPECT_EQ(tuning.best().plan.pad, 4);
  EXPECT_DOUBLE_EQ(tuning.best().speed(), 100);
  EXPECT_DOUBLE_EQ(tuning.untuned().speed(), 80);
  EXPECT_TRUE(tuning.untuned().finalist);
}

TEST(Search, FindsThePeakWhileTheMachineSpeedsUp) {
  int calls = 0;
  const Tuning tuning = tune_on([&](int pad, int) {
    return correct(peak_at_four(pad, 0).cell_updates_per_second * std::pow(1.01, ++calls));
  });
  EXPECT_EQ(tuning.best().plan.pad, 4);
  EXPECT_NEAR(tuning.best().speed() / tuning.untuned().speed(), 1.25, 0.07);
}

TEST(Search, KeepsAClearWinnerWhoseHeatsWereCutShort) {
  int calls = 0;
  const Tuning tuning = tune_on(
      [&](int pad, int) { return ++calls > 9 ? Measurement{Verdict::OutOfTime} : correct(100 + 35 * pad); });
  EXPECT_EQ(tuning.best().plan.pad, 1);
  EXPECT_NEAR(tuning.best().speed() / tuning.untuned().speed(), 1.35, 1e-9);
}

TEST(Search, IsNotMisledByOneLuckyRun) {
  const Tuning tuning = tune_on([](int pad, int earlier) {
    return correct(pad == 1 ? (earlier == 0 ? 500 : 90) : pad == 9 ? 120 : 100);
  });
  EXPECT_EQ(tuning.best().plan.pad, 9);
}

TEST(Search, IsNotMisledByOneUnluckyRun) {
  const Tuning tuning = tune_on([](int pad, int earlier) {
    return correct(pad != 5 ? 100 - pad : earlier == 0 ? 60 : 120);
  });
  EXPECT_EQ(tuning.best().plan.pad, 5);
}

TEST(Search, LeavesNoLuckInTheSpeedsOfEarlierLeaders) {
  // Each plan beats the leader by a tenth when it is new, though all are alike.
  const Tuning tuning =
      tune_on([](int pad, int earlier) { return correct(pad > 0 && earlier < 7 ? 110 : 100); });
  for (const Trial& trial : tuning.ranking) EXPECT_NEAR(trial.speed(), 100, 1) << trial.plan.pad;
}

TEST(Search, TakesTheFastestAndReportsATieInsideTheSpread) {
  const Tuning tuning = tune_on([](int pad, int earlier) {
    return correct(pad == 1 ? 92 + 10 * (earlier % 3) : pad == 0 ? 100 : 50);
  });
  EXPECT_EQ(tuning.best().plan.pad, 1);
  EXPECT_EQ(tuning.ranking.at(1).plan.pad, 0);
  EXPECT_TRUE(tuning.ranking.at(1).tied);
  EXPECT_FALSE(tuning.ranking.at(2).tied);
}

TEST(Search, RanksNoPlanAboveAFasterOne) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    const Tuning tuning =
        tune_on([&](int, int) { return correct(std::uniform_real_distribution(80.0, 120.0)(random)); });
    EXPECT_TRUE(std::ranges::is_sorted(tuning.ranking, std::greater(), &Trial::speed)) << seed;
    EXPECT_TRUE(tuning.best().finalist) << seed;
  }
}

TEST(Search, RejectsAPlanThatIsWrongEvenOnce) {
  for (const int moment : {0, 2, 12, 25}) {
    const Tuning tuning = tune_on([&](int pad, int earlier) {
      if (pad == 1) return earlier == moment ? Measurement{Verdict::Wrong} : correct(900);
      return pad == 2 ? Measurement{Verdict::Failed} : correct(pad == 9 ? 110 : 100);
    });
    EXPECT_EQ(tuning.best().plan.pad, 9) << moment;
    const auto is_rejected = [](const Trial& trial) { return trial.verdict != Verdict::Correct; };
    EXPECT_EQ(std::count_if(tuning.ranking.begin(), tuning.ranking.end(), is_rejected), 2) << moment;
  }
}

TEST(Search, MeasuresOnlyTheStartWhenTheBudgetIsSpent) {
  EXPECT_EQ(tune_on(peak_at_four, 0).ranking.size(), 1);
}

TEST(Search, GoesOnFromEarlierTrialsWithoutRepeatingTheLosers) {
  const auto counting = [](int pad, int earlier) {
    EXPECT_NE(pad, 9);
    return peak_at_four(pad, earlier);
  };
  const std::vector<Trial> earlier = tune_on(peak_at_four).ranking;
  EXPECT_EQ(tune_on(counting, 1000, earlier).best().plan.pad, 4);
  EXPECT_EQ(tune_on(counting, 0, earlier).best().plan.pad, 4) << "a short search must not lose the winner";
}

TEST(Search, RefusesToGoOnFromAWrongStart) {
  EXPECT_THROW(tune_on([](int, int) { return Measurement{Verdict::Wrong}; }), InternalError);
}

}  // namespace
}  // namespace paraiso::tuner
