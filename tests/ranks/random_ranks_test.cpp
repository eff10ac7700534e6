// Random programs give the one-rank bits on 2, 3, 4 and 8 ranks, and on emulated GPUs. It runs on 8, and
// takes the first few in turn.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <utility>

#include "random/random_recipe.hpp"
#include "random/random_trials.hpp"
#include "runner/ranks/mpi_communicator.hpp"
#include "support/recipes.hpp"
#include "toolchain/compiler.hpp"
#include "tuner/model/traffic.hpp"

namespace paraiso::testing {
namespace {

constexpr std::int64_t kMostCells = 60'000;

vvm::Extents random_split(Dice& dice, int ranks, int axes) {
  vvm::Extents split = {1, 1, 1};
  for (const int factor : {2, 3}) {
    for (; ranks % factor == 0; ranks /= factor) split[dice.between(0, axes - 1)] *= factor;
  }
  return split;
}

/// The thinnest parts that fit, or a little more, since that is where neighbours and walls meet.
void choose_grid(Dice& dice, const vvm::Program& program, const vvm::Schedule& schedule, vvm::Plan& plan,
                 vvm::Problem& problem) {
  for (int axis = 0; axis < program.axes; ++axis) problem.cells[axis] = 1000;
  const vvm::Extents least = tuner::traffic_of(program, schedule, plan, problem.cells).least_part;
  for (int axis = 0; axis < program.axes; ++axis) {
    const int spare =
        dice.pick<int>(axis == 0 ? std::vector{0, 1, 2, 7, 37, 70, 400} : std::vector{0, 1, 2, 3, 7, 19});
    problem.cells[axis] = plan.split[axis] * (plan.split[axis] == 1 ? 1 : least[axis]) + spare;
    plan.tile[axis] = dice.one_in(2) ? 0 : dice.between(1, static_cast<int>(problem.cells[axis]) + 1);
  }
}

void choose_plan(Dice& dice, int ranks, const vvm::Program& program, vvm::Plan& plan, vvm::Problem& problem) {
  const vvm::Schedule schedule = make_schedule(program, plan);
  const vvm::PlanLimits limits = limits_of(schedule);
  for (std::int64_t most_cells = kMostCells / (plan.on_gpu() ? 10 : 1);; most_cells += kMostCells / 20) {
    choose_run_time_knobs(dice, plan);
    if (!plan.on_gpu()) plan.stages = std::min<std::int64_t>(plan.stages, std::max(limits.fusable_stages, 1));
    if (!plan.on_gpu() &&
        why_illegal(program, schedule, {.stages = plan.stages, .time_block = plan.time_block}))
      plan.time_block = 1;
    plan.split = random_split(dice, ranks, program.axes);
    if (plan.skew > 0 && program.axes > 1) plan.split[program.axes - 1] *= std::exchange(plan.split[0], 1);
    plan.halo =
        std::max<std::int64_t>(dice.between(1, 4), std::min<std::int64_t>(plan.stages, limits.stages) *
                                                       plan.time_block * dice.between(1, 2));
    plan.overlap = dice.one_in(2);
    choose_grid(dice, program, schedule, plan, problem);
    if (problem.cell_count() <= most_cells) break;
  }
  if (dice.one_in(8)) plan.halo += 5;  // too wide for these parts, so the solver must narrow it
}

/// The first few ranks of the world, whose long messages are cut in pieces now and then.
void on_ranks(int count, bool cuts_messages, const std::function<void(runner::Communicator&)>& work) {
  MPI_Comm ranks = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, runner::world().rank() < count ? 0 : MPI_UNDEFINED, 0, &ranks);
  if (ranks != MPI_COMM_NULL) {
    {
      runner::MpiCommunicator comm(ranks, cuts_messages ? 1000 : runtime::MpiNetwork::kLongestMessage);
      work(comm);
    }
    MPI_Comm_free(&ranks);
  }
  runner::world().meet();
}

void expect_bits_of_one_rank(int seed, const toolchain::Target& target, const std::vector<int>& counts) {
  runner::Communicator& world = runner::world();
  ASSERT_EQ(world.size(), 8);
  use_scratch_cache();
  Dice dice(seed);
  const std::string text = random_recipe(dice, false);
  SCOPED_TRACE(text);
  dsl::Recipe recipe = recipe_from(text);
  const vvm::Program& program = recipe.program;
  vvm::Problem& problem = recipe.problem;
  vvm::Plan plan =
      target.is_gpu() ? random_gpu_knobs(dice, seed, program) : random_code_knobs(dice, seed, program);
  const std::string library =
      world.decide([&] { return toolchain::Compiler(target).build(target.info().emit(program, plan)); });
  const auto alone = [&] {
    return target.is_gpu() ? runner::make_reference_solver(program, problem)
                           : runner::load_solver(library, program, problem, plan.code_knobs(), 1);
  };

  for (const int ranks : counts) {
    for (int trial = 0;
         trial < (target.is_gpu() ? 2 : 3) && world.greatest(::testing::Test::HasFailure() ? 1 : 0) == 0;
         ++trial) {
      choose_plan(dice, ranks, program, plan, problem);
      choose_thread_order(trial % 2 == 1);
      const int threads = ranks < 4 ? dice.between(1, 2) : 1;
      SCOPED_TRACE(fmt::format("{} cells, {}, {} threads", vvm::to_text(problem.cells, program.axes),
                               to_text(plan, program.axes), threads));
      on_ranks(ranks, dice.one_in(4), [&](runner::Communicator& comm) {
        expect_same_run(*runner::load_solver(library, program, problem, plan, threads, comm),
                        comm.leads() ? alone().get() : nullptr);
      });
    }
  }
}

class RandomRanks : public ::testing::TestWithParam<int> {};
class RandomGpuRanks : public RandomRanks {};

TEST_P(RandomRanks, GiveTheBitsOfOneRank) { expect_bits_of_one_rank(GetParam(), {}, {2, 3, 4, 8}); }

TEST_P(RandomGpuRanks, GiveTheInterpretersBits) { expect_bits_of_one_rank(GetParam(), kEmulator, {2, 4}); }

INSTANTIATE_TEST_SUITE_P(Seeds, RandomRanks, ::testing::ValuesIn(seeds(5, 54)),
                         ::testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Seeds, RandomGpuRanks, ::testing::ValuesIn(seeds(2, 27)),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace paraiso::testing

int main(int argc, char** argv) {
  paraiso::runner::join_world();  // first, since it silences all ranks but one
  ::testing::InitGoogleTest(&argc, argv);
  GTEST_FLAG_SET(catch_exceptions,
                 false);  // a rank that went on to the next test would leave the rest waiting
  return RUN_ALL_TESTS();
}
