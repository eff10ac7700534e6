// Random programs give the interpreter's bits on the emulated GPU, in both orders of its threads.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "backends/emit.hpp"
#include "random/random_recipe.hpp"
#include "random/random_trials.hpp"
#include "support/recipes.hpp"
#include "toolchain/compiler.hpp"
#include "vvm/schedule/marches/march.hpp"

namespace paraiso::testing {
namespace {

constexpr int kGridsPerProgram = 4;

/// The fewest cells at which a fused march has any.
vvm::Offset rims_of(const vvm::Program& program, const vvm::Plan& plan) {
  vvm::Offset both;
  for_step_marches(program, make_schedule(program, plan), plan,
                   [&](const vvm::Routine&, const vvm::Marches& marches) {
                     for (const vvm::March& march : marches.fused)
                       both = greatest(both, march.rim + march.rim);
                   });
  return both;
}

class RandomMarches : public ::testing::TestWithParam<int> {};

TEST_P(RandomMarches, GiveTheInterpretersBits) {
  use_scratch_cache();
  Dice dice(GetParam());
  const std::string text = random_recipe(dice);
  SCOPED_TRACE(text);
  dsl::Recipe recipe = recipe_from(text);
  const vvm::Program& program = recipe.program;
  vvm::Problem& problem = recipe.problem;
  vvm::Plan plan = random_gpu_knobs(dice, GetParam(), program);
  const auto library = toolchain::Compiler(kEmulator).build(backends::emit_cuda(program, plan));
  const vvm::Offset rims = rims_of(program, plan);

  for (int grid = 0; grid < kGridsPerProgram && !HasFailure(); ++grid) {
    for (int axis = 0; axis < program.axes; ++axis) {
      problem.cells[axis] =
          (grid < 2 ? rims[axis] : 0) +
          dice.pick<int>(axis == 0 ? std::vector{1, 2, 5, 9, 17, 37, 67} : std::vector{1, 2, 3, 5, 7, 11});
      plan.tile[axis] = dice.one_in(2) ? 0
                                       : dice.between(static_cast<int>(problem.cells[axis]) / 4 + 1,
                                                      static_cast<int>(problem.cells[axis]) + 1);
    }
    choose_run_time_knobs(dice, plan);
    choose_thread_order(grid % 2 == 1);
    SCOPED_TRACE(fmt::format("grid {}: {} cells, {}", grid, vvm::to_text(problem.cells, program.axes),
                             to_text(plan, program.axes)));
    expect_same_run(*runner::load_solver(library, program, problem, plan, 1),
                    runner::make_reference_solver(program, problem).get());
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomMarches, ::testing::ValuesIn(seeds(9, 54)),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace paraiso::testing
