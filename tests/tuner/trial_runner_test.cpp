// Trials of solvers with planted faults.
#include <gtest/gtest.h>

#include "backends/emit.hpp"
#include "support/recipes.hpp"
#include "tuner/measure/forking_runner.hpp"

namespace paraiso::tuner {
namespace {

/// Plants a statement at the top of the step's row loop, which the plan's `pad` picks.
backends::Units emit_with_fault(const vvm::Program& program, const vvm::Plan& plan) {
  constexpr std::array kFaults = {"",
                                  "if (2 * j >= s.cells[1]) return;",
                                  "if (j == 40) return;",
                                  "__builtin_trap();",
                                  "for (;;) asm volatile(\"\");",
                                  "this does not compile;"};
  std::string source = backends::emit_openmp(program, plan);
  return {source.insert(source.find("const View* views = tile", source.find("namespace step_routine")),
                        kFaults.at(plan.pad))};
}

TEST(TrialRunner, RejectsWrongPlansAndSurvivesBrokenOnes) {
  testing::use_scratch_cache();
  const dsl::Recipe recipe = testing::recipe_from(
      "grid: {cells: [64, 64]}\nfields: {u: real}\nboundary: {all: periodic}\n"
      "initial: |\n  u = 1\nstep: |\n  u = (u@(x-1) + u@(y+1)) / 2 + 1\n");
  const toolchain::Compiler compiler;
  ForkingRunner trial_runner({recipe.program, recipe.problem, 2}, compiler, emit_with_fault);
  EXPECT_TRUE(trial_runner.small_grid_is_finite());
  const auto measure = [&](int fault) { return trial_runner.measure({.pad = fault}, base::kNoDeadline); };

  EXPECT_GT(measure(0).cell_updates_per_second, 0);
  EXPECT_EQ(measure(1).verdict, Verdict::Wrong) << "it writes half the grid";
  EXPECT_EQ(measure(2).verdict, Verdict::Wrong) << "it skips a row that the small grid lacks";
  EXPECT_EQ(measure(3).verdict, Verdict::Failed) << "it crashes";
  EXPECT_EQ(measure(4).verdict, Verdict::Failed) << "it hangs";
  EXPECT_EQ(measure(5).verdict, Verdict::Failed) << "it does not compile";
  EXPECT_EQ(trial_runner.measure({}, base::Clock::now()).verdict, Verdict::OutOfTime);
  EXPECT_EQ(measure(0).verdict, Verdict::Correct);
}

}  // namespace
}  // namespace paraiso::tuner
