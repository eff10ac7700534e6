// That each decision of the scheduler is made, by counting kernels, arrays and operations.
#include <gtest/gtest.h>

#include "backends/emit.hpp"
#include "support/recipes.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::testing {
namespace {

using vvm::BlockId;
using vvm::Placement;

template <class Kind>
std::vector<Kind> tasks(const vvm::Schedule& schedule) {
  std::vector<Kind> found;
  for (const vvm::Task& task : schedule.routine(BlockId::Step).tasks) {
    if (const auto* each = std::get_if<Kind>(&task)) found.push_back(*each);
  }
  return found;
}

vvm::Schedule blast(Placement fusion) {
  return make_schedule(load_simplified(shipped_file("blast")).program, {.fusion = fusion});
}

vvm::Schedule schedule_of(const std::string& text) {
  return make_schedule(recipe_from("grid: {cells: [8, 8]}\n" + text).program, {});
}

TEST(Blast, MakesOnePassPerStageInThreeCopiesOfTheState) {
  const vvm::Schedule schedule = blast(Placement::Window);
  EXPECT_EQ(tasks<vvm::Kernel>(schedule).size(), 2);
  EXPECT_TRUE(tasks<vvm::Copy>(schedule).empty());
  // Read 5 and write 5; then read 10 and write 5.
  EXPECT_EQ(memory_traffic(schedule, schedule.routine(BlockId::Step)), 25 * 8);
  // The start of the step is kept, in case a cell falls back.
  EXPECT_EQ(memory_bytes(load_simplified(shipped_file("blast")).program, schedule, {128, 128, 128}),
            3 * 5 * 8.0 * 134 * 134 * 134);
}

TEST(Blast, FoldsTheTimeStepAndTheGhostsAlongXIntoItsKernels) {
  const vvm::Schedule schedule = blast(Placement::Window);
  EXPECT_EQ(schedule.routine(BlockId::Step).block.results.size(), 2) << "the time step, and the guess";
  for (const vvm::Kernel& kernel : tasks<vvm::Kernel>(schedule)) EXPECT_EQ(kernel.row_fills.size(), 5);
  EXPECT_EQ(tasks<vvm::Fill>(schedule).size(), 2 * 2 * 5) << "stages, times the other axes, times components";
}

TEST(Blast, TakesEachSquareRootOnceUnlessInlined) {
  const auto square_roots = [](Placement fusion) {
    return work_of(blast(fusion).routine(BlockId::Step)).square_roots;
  };
  // The predictor has one sound speed per cell, the corrector two per face, and the time step one.
  EXPECT_EQ(square_roots(Placement::Window), 1 + 3 * 2 + 1);
  EXPECT_EQ(square_roots(Placement::Store), 1 + 3 * 2 + 1);
  EXPECT_EQ(square_roots(Placement::Inline), 7 + 6 * 2 + 1);
}

TEST(Blast, HasWindowsOnlyWhenAskedFor) {
  for (const Placement fusion : {Placement::Inline, Placement::Store}) {
    for (const vvm::Kernel& kernel : tasks<vvm::Kernel>(blast(fusion))) EXPECT_EQ(kernel.row_loops.size(), 1);
  }
  // The primitives, a flux per axis and the update; the corrector also has a slope per axis.
  const auto kernels = tasks<vvm::Kernel>(blast(Placement::Window));
  EXPECT_EQ(kernels.at(0).row_loops.size(), 5);
  EXPECT_EQ(kernels.at(1).row_loops.size(), 8);
  EXPECT_EQ(tasks<vvm::Kernel>(blast(Placement::Store)).size(), 13);
}

TEST(Blast, PlacesEachNamedGroupAsAsked) {
  const vvm::Program program = load_simplified(shipped_file("blast")).program;
  ASSERT_EQ(make_schedule(program, {}).groups,
            (std::set<std::string>{"_full_flux", "_spoilt", "cell_state", "face_flux", "s"}));
  const auto kernels = [&](Placement slopes) {
    return tasks<vvm::Kernel>(make_schedule(program, {.places = {{"s", slopes}}}));
  };
  EXPECT_EQ(kernels(Placement::Inline).back().row_loops.size(), 8 - 3);
  EXPECT_EQ(kernels(Placement::Store).size(), 2 + 3);
}

/// Visits the vector loops of blast's step.
void for_each_loop(
    const vvm::Plan& plan,
    const std::function<void(const vvm::Graph&, const std::string&, const vvm::VectorLoop&)>& visit) {
  const vvm::Schedule schedule = make_schedule(load_simplified(shipped_file("blast")).program, plan);
  for_each_kernel(schedule.routine(BlockId::Step), [&](const vvm::Routine& step, const vvm::Kernel& kernel) {
    for (const vvm::VectorLoop& loop : kernel.vector_loops)
      visit(step.block.graph, kernel.name_of(loop), loop);
  });
}

TEST(Blast, CutsLoopsByLengthOrLatencyAndRepeatsNoDivision) {
  for (const vvm::Cutting& cutting : {vvm::Cutting{.cut = 40}, {.chain = 30}, {.chain = 30, .strip = 0}}) {
    for_each_loop({.cutting = cutting},
                  [&](const vvm::Graph& graph, const std::string& name, const vvm::VectorLoop& loop) {
                    vvm::Work work;
                    for (const vvm::RowLoop& piece : loop.bodies()) {
                      work += work_of(graph, piece);
                      if (cutting.cut > 0) {
                        EXPECT_LE(work_of(graph, piece).operations, 60) << name;
                      }
                      if (cutting.chain > 0) {
                        EXPECT_LE(chain_of(graph, piece.body), 60) << name;
                      }
                    }
                    EXPECT_EQ(work.divisions, work_of(graph, loop.whole).divisions) << name;
                  });
  }
}

TEST(Blast, CutsOnlyTheLoopThatAKnobNames) {
  for_each_loop(vvm::with_knobs({}, {{"chain.2.face_flux", "30"}}),
                [](const vvm::Graph&, const std::string& name, const vvm::VectorLoop& loop) {
                  EXPECT_EQ(loop.pieces.size() > 1, name == "2.face_flux") << name;
                });
}

TEST(Blast, JamsTheSlopesAcrossRowsIntoTheirFluxes) {
  int jammed = 0;
  for_each_loop({.jam = true}, [&](const vvm::Graph&, const std::string& name, const vvm::VectorLoop& loop) {
    jammed += name == "2.face_flux" && loop.members.size() > 1 ? 1 : 0;
  });
  EXPECT_EQ(jammed, 2);
}

TEST(Schedule, SolvesEachRiemannProblemInOneLoop) {
  // The fluxes of the field are needed on larger boxes than those of the gas.
  const vvm::Schedule schedule = make_schedule(load_simplified(shipped_file("mhd_wave")).program, {});
  int solvers = 0;
  for (const vvm::Kernel& kernel : tasks<vvm::Kernel>(schedule)) {
    for (const vvm::RowLoop& row_loop : kernel.row_loops) {
      if (row_loop.kept.empty() ||
          work_of(schedule.routine(BlockId::Step).block.graph, row_loop).square_roots == 0)
        continue;
      ++solvers;
      EXPECT_LE(row_loop.kept.size(), 10);  // seven fluxes, and three values for the edges
    }
  }
  EXPECT_EQ(solvers, 2 * 3);
}

TEST(Schedule, SharesLoadsAmongUnrolledRows) {
  const vvm::Schedule schedule =
      make_schedule(load_simplified(shipped_file("heat")).program, {.unroll = {1, 2, 2}});
  // Four rows, their eight neighbours, and each of the four moved both ways along x.
  EXPECT_EQ(
      work_of(schedule.routine(BlockId::Step).block.graph, tasks<vvm::Kernel>(schedule).at(0).blocked.value())
          .loads,
      20);
}

TEST(Schedule, RecomputesWhatIsCheaperThanALoad) {
  const vvm::Schedule schedule = schedule_of(
      "fields: {u: real}\nboundary: {all: periodic}\n"
      "step: |\n  g = u@(x+1/2) - u@(x-1/2)\n  u += (g@(x+1/2) - g@(x-1/2)) / 4\n");
  EXPECT_EQ(tasks<vvm::Kernel>(schedule).at(0).row_loops.size(), 1);
}

TEST(Schedule, LeapfrogsBySwappingAndUpdatingInPlace) {
  const vvm::Schedule schedule = schedule_of(
      "fields: {u: real, old: real}\nboundary: {all: periodic}\n"
      "step: |\n  new = u@(x+1) + u@(x-1) - old\n  old = u\n  u = new\n");
  EXPECT_EQ(schedule.arrays.size(), 2);
  EXPECT_EQ(schedule.routine(BlockId::Step).renaming, (std::vector{1, 0}));
  EXPECT_TRUE(tasks<vvm::Copy>(schedule).empty());
}

TEST(Schedule, EvaluatesEachRungeKuttaRateOnce) {
  const vvm::Schedule schedule = schedule_of(
      "use: [rk4]\nfields: {u: real}\nboundary: {all: periodic}\nequations: |\n  d_dt(u) = sqrt(u@(x+1) * "
      "u@(y-1))\ntime_step: 1\n");
  EXPECT_EQ(tasks<vvm::Kernel>(schedule).size(), 4);
  EXPECT_EQ(work_of(schedule.routine(BlockId::Step)).square_roots, 4);
}

TEST(Schedule, FoldsATimeStepThatLooksBeyondTheWalls) {
  const vvm::Schedule schedule = schedule_of(R"(
fields: {u: real}
boundary: {x: 'dirichlet(y*t) if y < 1/2 else mirror', y: neumann(x)}
step: u += dt * u@(x-1, y+1)
time_step: 1 / grid_max(max(u, beyond(u, X, -1), beyond(u, Y, 1)))
)");
  EXPECT_EQ(tasks<vvm::Kernel>(schedule).size(), 1);
  EXPECT_EQ(schedule.routine(BlockId::Step).block.results.size(), 1);
}

TEST(Schedule, AppliesWallsToStaggeredFieldsWithoutCopies) {
  const vvm::Schedule schedule = schedule_of(
      "fields: {p: real, v: {type: vector, at: face}}\nboundary: {all: reflect}\n"
      "step: |\n  v[i] -= p@(i+1/2) - p@(i-1/2)\n  p -= sum(v[i]@(i+1/2) - v[i]@(i-1/2) for i)\n");
  EXPECT_TRUE(tasks<vvm::Copy>(schedule).empty());
  EXPECT_EQ(schedule.arrays.size(), 3);
}

TEST(Schedule, ReducesAFixedFieldOnlyOnce) {
  const vvm::Schedule schedule = schedule_of(
      "fields: {u: real, c: {type: real, fixed: true}}\nstep: |\n  u += dt * c\ntime_step: 1 / "
      "grid_max(c)\n");
  EXPECT_TRUE(schedule.routine(BlockId::Step).block.results.empty());
  EXPECT_EQ(tasks<vvm::Kernel>(schedule).at(0).row_loops.back().outputs.size(), 1);
}

TEST(Code, KeepsEveryDigitOfALiteralInTheKernelsOwnWidth) {
  const std::string recipe =
      "grid: {cells: [8]}\nfields: {u: real}\nstep: |\n  u = u * (8/7) + u^2 / dx[0] / dx[0]\n";
  EXPECT_NE(backends::emit_openmp(recipe_from(recipe).program, {}).find("splat(1.1428571428571428)"),
            std::string::npos);
  EXPECT_NE(backends::emit_openmp(recipe_from(recipe + "precision: single\n").program, {})
                .find("splat(1.1428572f)"),
            std::string::npos);
}

TEST(Code, HoldsNothingThatIsChosenAtRunTime) {
  const auto code = [](const dsl::Overrides& overrides, const vvm::Plan& plan) {
    return backends::emit_openmp(load_simplified(shipped_file("blast"), overrides).program, plan);
  };
  EXPECT_EQ(code({}, {}),
            code({.settings = {{"gamma", "2"}, {"cfl", "0.5"}, {"radius", "10"}}, .cells = {{7, 8, 9}}},
                 {.tile = {1, 2, 3}, .pad = 4}));
}

}  // namespace
}  // namespace paraiso::testing
