// Every plan gives the interpreter's bits: random programs, plans, grids, thread counts and vector widths.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "backends/emit.hpp"
#include "random/random_recipe.hpp"
#include "random/random_trials.hpp"
#include "support/recipes.hpp"
#include "toolchain/compiler.hpp"
#include "vvm/schedule/schedule.hpp"

namespace paraiso::testing {
namespace {

constexpr int kGridsPerProgram = 8;

/// Narrower vectors than this processor's own take other paths through the runtime.
std::vector<std::string> instruction_set(Dice& dice) {
  const int choice = dice.between(0, 5);
#ifdef __x86_64__
  if (choice == 0) return {"-march=x86-64"};
  if (choice == 1 && __builtin_cpu_supports("avx2")) return {"-march=haswell"};
#endif
  return {};
}

class RandomPlans : public ::testing::TestWithParam<int> {};

TEST_P(RandomPlans, GiveTheInterpretersBits) {
  use_scratch_cache();
  Dice dice(GetParam());
  const std::string text = random_recipe(dice);
  SCOPED_TRACE(text);
  dsl::Recipe recipe = recipe_from(text);
  const vvm::Program& program = recipe.program;
  vvm::Problem& problem = recipe.problem;

  vvm::Plan plan = random_code_knobs(dice, GetParam(), program);
  const std::vector<std::string> flags = instruction_set(dice);
  const auto library = toolchain::Compiler({}, flags).build(backends::emit_openmp_units(program, plan));

  for (int grid = 0; grid < kGridsPerProgram && !HasFailure(); ++grid) {
    for (int axis = 0; axis < program.axes; ++axis) {
      problem.cells[axis] = dice.pick<int>(axis == 0 ? std::vector{1, 2, 5, 7, 9, 16, 17, 37, 67}
                                                     : std::vector{1, 2, 3, 5, 7, 11, 19});
      plan.tile[axis] = dice.one_in(3) ? 0 : dice.between(1, static_cast<int>(problem.cells[axis]) + 1);
    }
    choose_run_time_knobs(dice, plan);
    const int threads = dice.between(1, 3);
    SCOPED_TRACE(fmt::format("{} cells, {}, {} threads {}", vvm::to_text(problem.cells, program.axes),
                             to_text(plan, program.axes), threads, fmt::join(flags, " ")));
    expect_same_run(*runner::load_solver(library, program, problem, plan, threads),
                    runner::make_reference_solver(program, problem).get());
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomPlans, ::testing::ValuesIn(seeds(12, 54)),
                         ::testing::PrintToStringParamName());

/// Its step can be skewed and folded: it has several axes, and nothing that needs all of the grid at once.
std::string stencil_recipe(Dice& dice, int seed) {
  while (true) {
    std::string text = random_recipe(dice, false);
    const vvm::Program program = recipe_from(text).program;
    if (program.axes != (seed % 3 == 2 ? 2 : 3)) continue;
    const vvm::Schedule schedule = make_schedule(program, {});
    const vvm::Routine& step = schedule.routine(vvm::BlockId::Step);
    if (!barrier_in(step) && !step.ensemble && (seed % 4 == 3 || !limits_of(schedule).reduces)) return text;
  }
}

class StencilPlans : public ::testing::TestWithParam<int> {
 protected:
  /// Calls `choose` for each grid, once that has its cells.
  void expect_same_runs(int grids, const std::function<void()>& choose) {
    const auto library =
        toolchain::Compiler({}, instruction_set(dice_)).build(backends::emit_openmp_units(program_, plan_));
    vvm::Problem& problem = recipe_.problem;
    for (int grid = 0; grid < grids && !HasFailure(); ++grid) {
      problem.cells[0] = dice_.pick<int>({1, 3, 8, 21});
      for (int axis = 1; axis < program_.axes; ++axis)
        problem.cells[axis] = dice_.pick<int>({1, 2, 4, 9, 17, 24, axis == program_.axes - 1 ? 97 : 35});
      for (int axis = 0; axis < program_.axes; ++axis)
        plan_.tile[axis] =
            dice_.one_in(4) ? 0 : dice_.between(1, static_cast<int>(problem.cells[axis] / 2) + 1);
      choose_run_time_knobs(dice_, plan_);
      choose();
      const int threads = 1 + (GetParam() + grid) % 8;
      SCOPED_TRACE(fmt::format("{}\n{} cells, {}, {} threads", text_,
                               vvm::to_text(problem.cells, program_.axes), to_text(plan_, program_.axes),
                               threads));
      expect_same_run(*runner::load_solver(library, program_, problem, plan_, threads),
                      runner::make_reference_solver(program_, problem).get());
    }
  }

  void SetUp() override { use_scratch_cache(); }

  Dice dice_ = Dice(GetParam());
  const std::string text_ = stencil_recipe(dice_, GetParam());
  dsl::Recipe recipe_ = recipe_from(text_);
  const vvm::Program& program_ = recipe_.program;
  vvm::Plan plan_ = random_code_knobs(dice_, GetParam(), program_);
};

TEST_P(StencilPlans, GiveTheInterpretersBitsWhenSkewed) {
  if (plan_.layout == vvm::Layout::Folded) plan_.layout = vvm::Layout::Soa;
  expect_same_runs(16, [&] {
    plan_.skew = dice_.pick<int>({1, 1, 2, 3, 8});
    plan_.time_block = dice_.between(1, 4);
    // Lanes that nothing uses may be loaded from the next row, which ThreadSanitizer would take for a race.
    if (std::getenv("TSAN_OPTIONS") != nullptr) plan_.pad = 64;
  });
}

TEST_P(StencilPlans, GiveTheInterpretersBitsWhenFolded) {
  plan_ = folded(dice_, plan_);
  expect_same_runs(8, [] {});
}

INSTANTIATE_TEST_SUITE_P(Seeds, StencilPlans, ::testing::ValuesIn(seeds(6, 36)),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace paraiso::testing
