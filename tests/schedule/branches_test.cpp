// That work which is rarely needed stays out of the common path.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/recipes.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::testing {
namespace {

using vvm::BlockId;
using vvm::Skip;

vvm::Schedule with_step(const std::string& step, const vvm::Plan& plan = {}) {
  return make_schedule(
      recipe_from("grid: {cells: [8, 8]}\nfields: {u: real, count: {type: int, uniform: true}}\n"
                  "boundary: {all: periodic}\ndefine: |\n  def root(a):\n      while a > 2:\n"
                  "          a = sqrt(a)\n      return a\nstep: |\n  " +
                  step + "\n")
          .program,
      plan);
}

vvm::Work common_work(const std::string& step, const vvm::Plan& plan = {}) {
  return work_of(with_step(step, plan).routine(BlockId::Step));
}

TEST(Branches, HoldWhatOnlyARareSideNeeds) {
  for (const std::string step :
       {"u = exp(u) if rarely(u < 0) else u", "u = u if not rarely(u < 0) else exp(u)",
        "u = exp(u) if rarely(u < 0) and sin(u) > 0 else u", "if rarely(u < 0):\n      assert exp(u) < 1"}) {
    EXPECT_EQ(common_work(step).transcendentals, 0) << step;
    EXPECT_GT(common_work(step, {.skip = Skip::None}).transcendentals, 0) << step;
  }
  EXPECT_EQ(common_work("u = exp(u) if rarely(u < 0) else u + exp(u)").transcendentals, 1);
}

TEST(Branches, NeedNoWindowsOrArraysForWhatTheyShift) {
  for (const vvm::Placement fusion : {vvm::Placement::Window, vvm::Placement::Store}) {
    const vvm::Work work =
        common_work("u = exp(u)@(x+1) - exp(u)@(y-1) if rarely(u < 0) else u", {.fusion = fusion});
    EXPECT_EQ(work.loads, 1);
    EXPECT_EQ(work.stores, 1);
  }
}

TEST(Branches, WithoutAHintAreSkippedOnlyIfCostly) {
  const auto branches = [](const std::string& step, Skip skip) {
    return limits_of(with_step(step, {.skip = skip})).branches;
  };
  EXPECT_EQ(branches("u = exp(u) if u < 0 else log(u)", Skip::Rare), 0);
  EXPECT_EQ(branches("u = exp(u) if u < 0 else log(u)", Skip::Costly), 2);
  EXPECT_EQ(branches("u = u*u if u < 0 else u + 1", Skip::Costly), 0);
}

TEST(Branches, HoldALoopOnlyIfItCannotFailOutsideThem) {
  EXPECT_EQ(common_work("u = root(u) if rarely(u > 9) else u").square_roots, 0);
  EXPECT_EQ(common_work("r = root(u)\n  u = r if rarely(u > 9) else u").square_roots, 1);
}

TEST(Guesses, CostNoMoreThanAStepWithoutCorrections) {
  const std::string trial = "f = exp(u)\n  trial = u + sin(f@(x+1) - f)\n  spoilt = trial < 0\n  ";
  const std::string corrected = trial +
                                "g = log(u) if rarely(spoilt or spoilt@(x-1)) else f\n"
                                "  u = u + sin(g@(x+1) - g)\n  count += grid_sum(rarely(spoilt))";
  EXPECT_EQ(to_text(common_work(corrected)),
            to_text(common_work(trial + "u = trial\n  count += grid_sum(spoilt)")));
  EXPECT_EQ(with_step(corrected).routine(BlockId::Step).in_full.size(), 1);
  EXPECT_TRUE(with_step(corrected, {.skip = Skip::None}).routine(BlockId::Step).in_full.empty());
}

TEST(RareWork, StaysRareInThePiecesOfALoop) {
  const std::string step =
      "a = sqrt(u) / (1 + u)\n  b = exp(a) if rarely(a < 0) else a\n  u = sqrt(b) / (2 + b)";
  const vvm::Schedule schedule = with_step(step, {.cutting = {.chain = 20}});
  vvm::Work work;
  for_each_kernel(schedule.routine(BlockId::Step),
                  [&](const vvm::Routine& routine, const vvm::Kernel& kernel) {
                    const std::vector<vvm::RowLoop>& pieces = kernel.vector_loops.at(0).pieces;
                    EXPECT_GT(pieces.size(), 2);
                    for (const vvm::RowLoop& piece : pieces) work += work_of(routine.block.graph, piece);
                  });
  EXPECT_EQ(work.square_roots, 2);
  EXPECT_EQ(work.transcendentals, 0);
  EXPECT_GT(work.rare, 0);
}

TEST(Fallbacks, SolveEachRiemannProblemOnceAndLeaveAllStagesFusable) {
  for (const std::string name : {"blast", "mhd_wave"}) {
    const vvm::Schedule schedule = make_schedule(load_simplified(shipped_file(name)).program, {});
    const vvm::Routine& step = schedule.routine(BlockId::Step);
    ASSERT_EQ(step.in_full.size(), 1) << name;
    EXPECT_EQ(work_of(step).rare, 0) << name;
    EXPECT_EQ(work_of(step.in_full[0]).square_roots, work_of(step).square_roots) << name;
    EXPECT_EQ(limits_of(schedule).fusable_stages, limits_of(schedule).stages) << name;
  }
}

TEST(RareCounts, WaitForTheLastKernel) {
  const std::string stage = "u = exp(u@(x+1)) - u\n  count += grid_sum(rarely(u < 0))\n  ";
  const vvm::PlanLimits limits = limits_of(with_step(stage + stage + stage));
  EXPECT_EQ(limits.stages, 3);
  EXPECT_EQ(limits.fusable_stages, 3);
}

}  // namespace
}  // namespace paraiso::testing
