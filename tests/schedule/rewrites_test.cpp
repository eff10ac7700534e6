// That each rewrite fires, by counting operations, and that none changes more than rounding.
#include <gtest/gtest.h>

#include "random/random_recipe.hpp"
#include "random/random_trials.hpp"
#include "runner/fields.hpp"
#include "support/dice.hpp"
#include "support/recipes.hpp"
#include "vvm/print.hpp"

namespace paraiso::testing {
namespace {

using vvm::Op;

vvm::Block step_of(const std::string& statements, const std::string& arithmetic = "fast") {
  const std::string head =
      "grid: {cells: [8]}\nfields: {a: real, b: real, c: real}\nboundary: {all: periodic}\n";
  return recipe_from(head + "arithmetic: " + arithmetic + "\nstep: |\n  " + statements + "\n")
      .program.block(vvm::BlockId::Step);
}

int count(const vvm::Block& block, Op op) {
  int found = 0;
  for (vvm::NodeId id = 0; id < block.graph.size(); ++id)
    found += block.graph[id].op == op && !block.graph[id].uniform;
  return found;
}

TEST(Rewrites, KeepOnlyTheBoundsThatAreReadAcross) {
  EXPECT_EQ(count(step_of("a = a + b\n  a = 2 * a\n  c = a"), Op::Wrap), 0);
  EXPECT_EQ(count(step_of("a = a + b\n  c = a@(x+1)"), Op::Wrap), 1);
}

TEST(Rewrites, TakeOneReciprocalOfASharedDivisor) {
  EXPECT_EQ(count(step_of("a = a / c\n  b = b / c"), Op::Div), 1);
  EXPECT_EQ(count(step_of("a = a / dx[0]"), Op::Div), 0);
  EXPECT_EQ(count(step_of("a = a / c"), Op::Mul), 0);
}

TEST(Rewrites, TakeOneReciprocalForADivisorsSquareAndMultiples) {
  EXPECT_EQ(count(step_of("a = a / c + b / (2*c) + b / c^2 + a / (c * dx[0])"), Op::Div), 1);
  EXPECT_EQ(count(step_of("a = a / (2*c) + b / c^2"), Op::Div), 2) << "1 / c itself might be out of range";
}

TEST(Rewrites, ChooseBeforeDividingOrTakingARoot) {
  EXPECT_EQ(count(step_of("a = a / b if a > 0 else b / c", "strict"), Op::Div), 1);
  EXPECT_EQ(count(step_of("a = sqrt(b) if a > 0 else sqrt(c)", "strict"), Op::Sqrt), 1);
  EXPECT_EQ(count(step_of("a = sqrt(b) if a > 0 else sqrt(c)\n  b = sqrt(b)"), Op::Sqrt), 2);
}

TEST(Rewrites, GatherTheFactorsOfASecondDifference) {
  const vvm::Block step =
      step_of("g = (a@(x+1/2) - a@(x-1/2)) / dx[0]\n  b = 3 * (g@(x+1/2) - g@(x-1/2)) / dx[0]");
  EXPECT_EQ(count(step, Op::Mul) + count(step, Op::Fma), 1);
}

TEST(Rewrites, DropTermsThatAreZero) {
  const vvm::Block step = step_of("a = (b - b) + 0.0 * c@(x+1) + 1.0 * a");
  EXPECT_EQ(step.graph[step.writes.at(0).value].op, Op::Field);
}

TEST(Rewrites, FuseAProductOnlyIntoItsSingleReader) {
  EXPECT_EQ(count(step_of("a = c - a * b"), Op::Fma), 1);
  EXPECT_EQ(count(step_of("c = (a*b)@(x+1) - a*b"), Op::Fma), 0) << "both cells must see the same flux";
}

TEST(Rewrites, LeaveStrictArithmeticAsWritten) {
  const vvm::Block step = step_of("a = a / c + b / c * a / dx[0]", "strict");
  EXPECT_EQ(count(step, Op::Div), 3);
  EXPECT_EQ(count(step, Op::Fma), 0);
}

std::ptrdiff_t operations_in(const vvm::Block& block) {
  std::ptrdiff_t found = 0;
  for (const Op op : {Op::Add, Op::Sub, Op::Mul, Op::Fma, Op::Neg, Op::Div}) found += count(block, op);
  return found;
}

TEST(Rewrites, TakeTheTimeStepIntoARateThatIsStillComputedOnce) {
  const auto step_in = [](const std::string& precision) {
    return recipe_from(
               "use: [rk4, central_differences]\ngrid: {cells: [8, 8]}\nfields: {u: real}\n"
               "boundary: {all: periodic}\nequations: d_dt(u) = laplacian(u)\ntime_step: 1\nprecision: " +
               precision)
        .program.block(vvm::BlockId::Step);
  };
  // The last sum needs one more product for its weights. A rate that was computed twice would need seven.
  EXPECT_LE(operations_in(step_in("single")), operations_in(step_in("double")) + 1);
}

/// Sums, products and quotients by numbers that are not near zero, which rounding cannot change by much.
std::string smooth_expression(Dice& dice, int depth) {
  if (depth == 0)
    return dice.pick<std::string>(
        {"a", "b", "c", "a@(x+1)", "b@(x-1)", "dx[0]", "0.0", "1.0", "-1.0", "0.7"});
  std::string text;
  for (const char c :
       dice.pick<std::string>({"E + E", "E - E", "E * E", "-E", "E / (2 + c)", "E / (2 + c)^2",
                               "E / (3 * (2 + c))", "E / 3", "E*0.7 - E*0.7", "-(E * 0.7) * 0.3",
                               "E * dx[0] + E", "E * (-dt / 2)", "E if c < 0.4 else E * dx[0]"})) {
    text += c == 'E' ? smooth_expression(dice, depth - 1) : std::string(1, c);
  }
  return "(" + text + ")";
}

TEST(Rewrites, ThatKeepRoundingKeepEveryBitOfRandomPrograms) {
  std::set<std::string_view> fired;
  for (const int seed : seeds(200, 2000)) {
    Dice dice(seed);
    const std::string text = random_recipe(dice);
    SCOPED_TRACE(text);
    const dsl::Recipe recipe = recipe_as_written(text);
    vvm::Program before = recipe.program;
    for (const vvm::Rewrite& rewrite : rewrites_for(before)) {
      const vvm::Program after = rewritten(before, rewrite);
      if (!rewrite.changes_rounding && to_text(after) != to_text(before)) {
        SCOPED_TRACE(rewrite.name);
        fired.insert(rewrite.name);
        expect_same_run(*runner::make_reference_solver(after, recipe.problem),
                        runner::make_reference_solver(before, recipe.problem).get());
      }
      before = after;
    }
  }
  EXPECT_EQ(fired, (std::set<std::string_view>{"choose-before-dividing", "compare-squares",
                                               "drop-unread-bounds", "slice-lookups"}));
}

TEST(Rewrites, EachChangeOnlyRounding) {
  std::set<std::string_view> fired;
  Dice dice(1);
  for (int attempt = 0; attempt < 800; ++attempt) {
    const bool single = attempt >= 300;
    const std::string text =
        "grid: {cells: [5]}\nfields: {a: real, b: real, c: real}\nboundary: {all: periodic}\n"
        "initial: |\n  a = sin(7*x)\n  b = cos(3*x)\n  c = x\ntime_step: 0.9\nstep: |\n  k = " +
        smooth_expression(dice, 1 + attempt % 4) + "\n  a = dt * k + dt/3 * (k@(x+1) + " +
        smooth_expression(dice, attempt % 3) + ")\nprecision: " + (single ? "single\n" : "double\n");
    const dsl::Recipe recipe = recipe_as_written(text);
    const auto outcome = [&](const vvm::Program& program) {
      const auto solver = runner::make_reference_solver(program, recipe.problem);
      initialize(*solver, {});
      solver->step(1, 2);
      return solver->get(0, {{}, solver->entries(0)});
    };
    vvm::Program program = recipe.program;
    for (const vvm::Rewrite& rewrite : rewrites_for(program)) {
      const vvm::Program before = std::exchange(program, rewritten(program, rewrite));
      if (!rewrite.changes_rounding || to_text(program) == to_text(before)) continue;
      fired.insert(rewrite.name);
      const auto expected = outcome(before);
      for (std::size_t cell = 0; const vvm::Scalar actual : outcome(program))
        ASSERT_NEAR(actual.real(), expected[cell++].real(), single ? 1e-5 : 1e-13) << rewrite.name << "\n"
                                                                                   << text;
    }
  }
  EXPECT_EQ(fired.size(), 5);
}

}  // namespace
}  // namespace paraiso::testing
