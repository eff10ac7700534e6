// Each operation gives the interpreter's bits in vector code, on the values where instructions tend to
// differ.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "backends/emit.hpp"
#include "runner/solver.hpp"
#include "support/recipes.hpp"
#include "toolchain/compiler.hpp"

namespace paraiso::testing {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

const std::vector<double> kValues = {
    0,      -0.0, 1,      -1,     0.1,           -2.5,       3,         7,          1e-40,
    1e-310, 1e30, -1e300, 0x1p31, -0x1p31 - 0.5, 0x1p31 - 1, kInfinity, -kInfinity, std::nan("")};

const std::vector<std::string> kExpressions = {"a + b",
                                               "a * b - a",
                                               "a / b",
                                               "a // b",
                                               "a % b",
                                               "a ^ b",
                                               "min(a, b)",
                                               "max(a, b)",
                                               "abs(a)",
                                               "sign(a)",
                                               "-a",
                                               "floor(a)",
                                               "ceil(a)",
                                               "copysign(1, a if a == a else 1)",
                                               "sqrt(a)",
                                               "cbrt(a)",
                                               "exp(a)",
                                               "log(a)",
                                               "log10(a)",
                                               "sin(a)",
                                               "cos(a)",
                                               "tan(a)",
                                               "asin(a)",
                                               "acos(a)",
                                               "atan(a)",
                                               "atan2(a, b)",
                                               "sinh(a)",
                                               "cosh(a)",
                                               "tanh(a)",
                                               "erf(a)",
                                               "isfinite(a)",
                                               "a < b",
                                               "a <= b",
                                               "not a > b",
                                               "a == b",
                                               "a != b",
                                               "int(a) % 1000",
                                               "int(a) // int(b) % 1000",
                                               "int(a) % int(b)",
                                               "abs(complex(a, b))",
                                               "re(1 / complex(a, b))",
                                               "at(b, int(a), int(b))",
                                               "(abs(int(a)) - int(b) * 3) % 1000",
                                               "a + grid_min(b) if a > 0 else grid_max(int(b))"};

class SpecialValues : public ::testing::TestWithParam<std::tuple<std::string, std::string>> {};

TEST_P(SpecialValues, GiveTheInterpretersBits) {
  const auto& [precision, optimisation] = GetParam();
  use_scratch_cache();
  const auto count = std::ssize(kValues);
  const dsl::Recipe recipe =
      recipe_from(fmt::format("precision: {0}\narithmetic: strict\ngrid: {{cells: [{1}, {1}]}}\nfields:\n  "
                              "a: real\n  b: real\n  c: real[{2}]\nstep: |\n  c = [{3}]\n",
                              precision, count, kExpressions.size(), fmt::join(kExpressions, ", ")));
  const runner::Region whole{{}, {count, count, 1}};
  const auto run = [&](std::unique_ptr<runner::Solver> solver) {
    for (const int axis : {0, 1}) {
      std::vector<vvm::Scalar> values;
      whole.for_each(
          [&](const vvm::Extents& at) { values.push_back(vvm::Scalar::of_real(kValues[at[axis]])); });
      solver->set(axis, whole, values);
    }
    solver->step(1, kInfinity);
    return solver;
  };
  vvm::Plan plan;
  std::optional<toolchain::Compiler> compiler;
  if (optimisation == "nvcc") {
    if (base::Process({"nvcc", "--version"}).wait()->status != 0) GTEST_SKIP() << "there is no nvcc";
    setenv("PARAISO_NVCC", PARAISO_SOURCE_DIR "/tests/ptx/nvcc", 1);
    setenv("PTX_RUNTIME", PTX_RUNTIME, 1);
    plan.block = {32, 1, 1};
    compiler.emplace(toolchain::Target{toolchain::Backend::Cuda, toolchain::known_gpu("h100")});
  } else {
    compiler.emplace(toolchain::Target{}, std::vector{optimisation});
  }
  const auto library = compiler->build(compiler->backend().emit(recipe.program, plan));
  const auto actual = run(runner::load_solver(library, recipe.program, recipe.problem, plan, 1));
  const auto expected = run(runner::make_reference_solver(recipe.program, recipe.problem));

  for (int expression = 0; expression < std::ssize(kExpressions); ++expression) {
    const auto got = actual->get(2 + expression, whole);
    const auto wanted = expected->get(2 + expression, whole);
    for (int cell = 0; cell < whole.size(); ++cell) {
      EXPECT_TRUE(got[cell] == wanted[cell] ||
                  (std::isnan(got[cell].real()) && std::isnan(wanted[cell].real())))
          << kExpressions[expression] << " is " << got[cell].real() << ", not " << wanted[cell].real()
          << ", for a = " << kValues[cell % count] << " and b = " << kValues[cell / count];
    }
  }
}

// A generated library may be built for a debugger. With `nvcc`, the emulator runs that compiler's own PTX.
INSTANTIATE_TEST_SUITE_P(Precisions, SpecialValues,
                         ::testing::Combine(::testing::Values("double", "single"),
                                            ::testing::Values("-O2", "-O0", "nvcc")));

TEST(Subnormals, AreFlushedInEveryThreadAndTheCallersModeIsRestored) {
  use_scratch_cache();
  const dsl::Recipe recipe = recipe_from(
      "precision: single\ngrid: {cells: [64, 64]}\nfields: {u: real}\ninitial: |\n  u = 1e-20\nstep: |\n  u "
      "= u * u\n"
      "diagnostics:\n  peak: grid_max(u)\n");
  const auto library = toolchain::Compiler().build(backends::emit_openmp(recipe.program, {}));
  const auto solver = runner::load_solver(library, recipe.program, recipe.problem, {.tile = {0, 8, 0}}, 2);
  solver->run_block(vvm::BlockId::Initial);
  solver->step(1, kInfinity);
  for (const vvm::Scalar value : solver->get(0, {{}, solver->entries(0)})) ASSERT_EQ(value.bits, 0);
  const volatile float small = 1e-20F;
  EXPECT_GT(small * small, 0);
}

}  // namespace
}  // namespace paraiso::testing
