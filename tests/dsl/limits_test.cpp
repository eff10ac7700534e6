#include <fmt/format.h>

#include "dsl/recipe_fixture.hpp"

namespace paraiso::dsl {
namespace {

using testing::HasSubstr;
using Limits = RecipeTest;
using Growth = RecipeTest;

std::string repeated(const std::string& text, int times) {
  std::string result;
  for (int k = 0; k < times; ++k) result += text;
  return result;
}

TEST_F(Limits, BoundNesting) {
  for (const std::string& value : {repeated("(", 5000) + "1" + repeated(")", 5000), repeated("-", 5000) + "1",
                                   "2" + repeated("^2", 5000), "heat" + repeated("@(x+1)", 5000),
                                   "1" + repeated("*2//2", 5000), repeated("1 if true else ", 5000) + "1"}) {
    EXPECT_THAT(refusal(kPreamble + "step: heat = " + value), HasSubstr("nested more than"))
        << value.substr(0, 20);
  }
  EXPECT_THAT(refusal(kPreamble + "expect: " + repeated("[", 5000) + repeated("]", 5000)),
              HasSubstr("nested too deeply"));
}

TEST_F(Limits, BoundRecursion) {
  std::string chain = "step: heat = a0[0]\ndefine: |\n";
  for (int k = 0; k < 2000; ++k) chain += fmt::format("  a{}[i] = a{}[i]\n", k, k + 1);
  const std::string cases[] = {
      chain,
      "define: |\n  def f(n):\n      return f(n + 1)\nstep: heat = f(0)",
      "define: |\n  def f(n):\n      return sum(wind[i] * f(n + 1) for i)\nstep: heat = f(0)",
      "equations: d_dt(heat) = rate(state, t).heat",
  };
  for (const std::string& text : cases) {
    const std::string message = refusal(kPreamble + text);
    EXPECT_THAT(message, HasSubstr("nest too deeply"));
    EXPECT_LT(std::ranges::count(message, '\n'), 20);
  }
}

TEST_F(Limits, BoundSizes) {
  const std::pair<std::string, std::string> cases[] = {
      {"step: heat = sum(k for k in range(-2^62, 2^62))", "can be unrolled"},
      {"step: |\n  a = 1\n  for k in range(99):\n      a = [a]", "nest more than"},
      {"step: |\n  a = [k for k in range(2000)]\n  b = [a for k in range(2000)]", "more than 250000 values"},
      {"step: heat = heat@(x + 1e300)", "shifts add up"},
      {"step: |\n  for k in range(99):\n      heat = sum(heat@(x+40000) for j)@(x+40000)", "shifts add up"},
      {"  f: real[100000000]", "a length is from 1"},
      {"  f: real[1000, 1000]", "components"},
      {"points: {marks: {count: 1e15}}", "2147483647"},
      {"step: heat = histogram(heat, 0, 1, 10001)[0]", "10000"},
      {"step: heat = 1e999", "outside the range"},
  };
  for (const auto& [text, words] : cases) EXPECT_THAT(refusal(kPreamble + text), HasSubstr(words)) << text;
  EXPECT_THAT(refusal("grid: {cells: [2e9, 2e9, 2e9]}"), HasSubstr("8e+27 cells"));
  EXPECT_EQ(load("grid: {cells: [1291, 1291, 1291]}").problem.cell_count(), 2'151'685'171);
}

TEST_F(Limits, BoundTheTextOfAllFilesTogether) {
  const std::string comment = "# " + std::string(1'200'000, 'a') + "\n";
  write("lib/long.yaml", comment + "define: a = 1\n");
  EXPECT_EQ(refusal(kPreamble + "use: [long]\n"), "accepted");
  EXPECT_THAT(refusal(kPreamble + "use: [long]\n" + comment), HasSubstr("2 MiB of text"));
  EXPECT_LT(refusal(kPreamble + "step: heat = oops" + repeated(" + 1", 20000)).size(), 1000);
}

TEST_F(Limits, BoundWorkAndMemory) {
  const std::string big =
      "define: |\n  big = [k for k in range(200000)]\n"
      "  def changed(a, n):\n      a[0] = n\n      return 0 if n == 0 else changed(a, n - 1)\n";
  const std::string forever = "step: |\n  for a in range(100000):\n    for b in range(100000):\n      ";
  std::string diagnostics = "diagnostics:\n";
  for (int k = 0; k < 1000; ++k) diagnostics += fmt::format("  d{}: big\n", k);
  const std::pair<std::string, std::string> cases[] = {
      {forever + "c = b\n", "too long"},
      {forever + "heat = heat*heat + b\n", "1000000 operations"},
      {big + "step: heat = changed(big, 200)\n", "at once"},
      {big + forever + "heat = changed(big, 0)\n", "too long"},
      {big + diagnostics, "too long"},
      {big + "output: {format: npy, values: [big]}\n", "20000 components"},
      {"step: heat = sum(0 if true else (1" + repeated(" + 1", 5000) + ") for a in range(200000) for i)",
       "too long"},
  };
  for (const auto& [text, words] : cases) EXPECT_THAT(refusal(kPreamble + text), HasSubstr(words)) << words;
}

// A step for each pair of these 9000 lines would be several times the budget.
TEST_F(Growth, AStatementCostsTheSameInALongRecipe) {
  const auto lines = [](const std::string& pattern) {
    std::string text;
    for (int k = 0; k < 9000; ++k) text += fmt::format(fmt::runtime(pattern), k);
    return text;
  };
  const std::string fields = lines("  f{0}: real\n");
  const std::string walled = "grid: {cells: [4]}\nboundary: {all: dirichlet(0)}\nfields:\n";
  const std::string texts[] = {
      kPreamble + "step: |\n" + lines("  a{0} = heat\n  if heat > {0}:\n    heat *= a{0}\n"),
      kPreamble + "step: |\n" + lines("  a{0} = heat\n  while a{0} < 1:\n    a{0} += 1\n"),
      kPreamble + "step: |\n" + lines("  def f{0}(a):\n    return a*a\n  heat = f{0}(heat)\n"),
      kPreamble + fields + "step: |\n" + lines("  f{0} = f{0}@(x+1)\n"),
      walled + fields + "step: |\n" + lines("  f{0} = f{0}@(x+1)\n"),
  };
  for (const std::string& text : texts) EXPECT_EQ(refusal(text), "accepted");
}

TEST_F(Limits, BoundYamlAliases) {
  std::string text = kPreamble + "constants:\n  a0: &a0 [1, 1]\n";
  for (int k = 1; k < 60; ++k) text += fmt::format("  a{0}: &a{0} [*a{1}, *a{1}]\n", k, k - 1);
  EXPECT_THAT(refusal(text), HasSubstr("aliases"));
  EXPECT_THAT(refusal(kPreamble + "expect: &self [*self]"), HasSubstr("its own anchor"));
}

TEST_F(Limits, AllowLongSumsAndModestRecursion) {
  check_expectations(kPreamble + "expect: 0" + repeated(" + 1", 20000) + " == 20000");
  check_expectations(
      kPreamble +
      "define: |\n  def f(n):\n      return 0 if n == 0 else n + f(n - 1)\nexpect: f(200) == 20100");
}

// As trees, both of these have 2^60 leaves. As graphs, they have a node for each level.
TEST_F(Growth, DefinitionsAreExpandedOnce) {
  std::string text = kPreamble + "step: heat = a60\ndefine: |\n  a0 = heat\n";
  for (int k = 1; k <= 60; ++k) text += fmt::format("  a{0} = a{1}@(x-1) + a{1}@(x+1)\n", k, k - 1);
  EXPECT_LT(load(text).program.block(vvm::BlockId::Step).graph.size(), 70);
}

TEST_F(Growth, FunctionsOfPositionAreMovedOnce) {
  const Recipe recipe = load(kPreamble + R"(
  corner: {type: real, at: node}
initial: |
  wave = x
  total = corner
  for k in range(5000):
      wave = sin(wave)
      total += wave
  corner = total
)");
  EXPECT_LT(recipe.program.block(vvm::BlockId::Initial).graph.size(), 2 * 5000 + 10);
}

TEST_F(Growth, EqualCallsAreExpandedOnce) {
  const Recipe recipe = load(kPreamble + R"(
define: |
  def spread(f, n):
      return f if n == 0 else spread(f, n - 1)@(x-1) + spread(f, n - 1)@(x+1)
step: heat = spread(heat, 60)
)");
  EXPECT_LT(recipe.program.block(vvm::BlockId::Step).graph.size(), 70);
}

}  // namespace
}  // namespace paraiso::dsl
