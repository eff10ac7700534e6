// Random plans, and the comparison of two solvers, for the tests of random programs.
// To go further, set PARAISO_FIRST_SEED and PARAISO_SEEDS.
#pragma once

#include "runner/solver.hpp"
#include "support/dice.hpp"

namespace paraiso::testing {

[[nodiscard]] std::vector<int> seeds(int sampled, int full);

/// Any nine seeds in a row cover every pair of layout and fusion.
[[nodiscard]] vvm::Plan random_code_knobs(Dice& dice, int seed, const vvm::Program& program);
/// The same for a GPU, where more knobs decide the code.
[[nodiscard]] vvm::Plan random_gpu_knobs(Dice& dice, int seed, const vvm::Program& program);
/// Those that need no new code, but for the tile and the ranks'.
void choose_run_time_knobs(Dice& dice, vvm::Plan& plan);

/// Of the emulator's threads and blocks, from now on.
void choose_thread_order(bool is_reversed);

/// Steps, observes and interferes, since each of these may spoil what one step leaves for the next. Only the
/// leader of the first solver's team has a second.
void expect_same_run(runner::Solver& actual, runner::Solver* expected);

/// The plan in the folded layout, and mostly with no windows.
[[nodiscard]] vvm::Plan folded(Dice& dice, vvm::Plan plan);

}  // namespace paraiso::testing
