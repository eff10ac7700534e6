// That loops, lookups and ensembles take their fast paths.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "backends/emit.hpp"
#include "support/recipes.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using vvm::BlockId;

vvm::Program shipped(const std::string& name) { return load_simplified(shipped_file(name)).program; }

std::optional<std::string> objection_to_blocks(const vvm::Program& program) {
  const vvm::Plan plan{.stages = 99, .time_block = 4};
  return why_illegal(program, make_schedule(program, plan), plan);
}

TEST(Loops, OverPointwiseWorkStayInRegisters) {
  for (const std::string name : {"mandelbrot", "matrix_multiply"}) {
    const vvm::Program program = shipped(name);
    EXPECT_TRUE(program.loops.empty()) << name;
    EXPECT_EQ(work_of(make_schedule(program, {}).routine(BlockId::Step)).stores, 1) << name;
  }
}

TEST(Loops, CompareAMagnitudeWithoutItsRoot) {
  EXPECT_EQ(work_of(make_schedule(shipped("mandelbrot"), {}).routine(BlockId::Step)).square_roots, 0);
}

TEST(Loops, ComputeCostlyInvariantsBeforeTheirFirstPass) {
  const vvm::Schedule schedule = make_schedule(shipped("jacobi"), {});
  const std::vector<vvm::Task>& tasks = schedule.routine(BlockId::Step).tasks;
  const auto repeat = std::ranges::find_if(
      tasks, [](const vvm::Task& task) { return std::holds_alternative<vvm::Repeat>(task); });
  ASSERT_NE(repeat, tasks.end());
  EXPECT_EQ(work_of(std::get<vvm::Repeat>(*repeat).body[0]).transcendentals, 0);
}

TEST(Lookups, ArePlainLoadsWhereTheIndicesAllow) {
  for (const std::string name : {"matrix_multiply", "floyd_warshall"})
    EXPECT_THAT(backends::emit_openmp(shipped(name), {}), Not(HasSubstr(".gather("))) << name;
  EXPECT_THAT(backends::emit_openmp(shipped("breadth_first_search"), {}), HasSubstr(".gather("));
}

TEST(Lookups, OfOneRowAndColumnLeaveTheUpdateInPlace) {
  EXPECT_EQ(make_schedule(shipped("floyd_warshall"), {}).arrays.size(), 1);
}

TEST(Ensembles, AreTheStepsThatShiftAndReduceNothing) {
  for (const auto& [name, wanted] : {std::pair("logistic_map", true),
                                     {"lorenz", true},
                                     {"life", false},
                                     {"dot_product", false},
                                     {"floyd_warshall", false}})
    EXPECT_EQ(make_schedule(shipped(name), {}).routine(BlockId::Step).ensemble.has_value(), wanted) << name;
}

TEST(TimeBlocks, AllowAssertionsAndLoopsInCellsButNotWholeGridWork) {
  const auto recipe = recipe_from(
      "grid: {cells: [8]}\nfields: {u: real}\nboundary: {x: periodic}\nstep: |\n  u = u@(x+1)\n  assert u > "
      "0\n  while u > 1:\n      u /= 2\n");
  EXPECT_EQ(objection_to_blocks(recipe.program), std::nullopt);
  EXPECT_THAT(objection_to_blocks(shipped("jacobi")).value_or(""), HasSubstr("'while'"));
  EXPECT_THAT(objection_to_blocks(shipped("floyd_warshall")).value_or(""), HasSubstr("'at'"));
}

}  // namespace
}  // namespace paraiso::testing
