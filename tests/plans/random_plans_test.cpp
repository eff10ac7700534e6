// Every plan gives the interpreter's bits: random programs, plans, grids, thread counts and vector widths.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "backends/emit.hpp"
#include "random/random_recipe.hpp"
#include "random/random_trials.hpp"
#include "support/recipes.hpp"
#include "toolchain/compiler.hpp"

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

INSTANTIATE_TEST_SUITE_P(Seeds, RandomPlans, ::testing::ValuesIn(seeds(18, 54)),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace paraiso::testing
