// The real compiler takes the estimated plans. Nothing here needs a GPU.
#include <gtest/gtest.h>

#include "backends/emit.hpp"
#include "random/random_recipe.hpp"
#include "random/random_trials.hpp"
#include "support/recipes.hpp"
#include "tuner/space/plan_space.hpp"

namespace paraiso::testing {
namespace {

class Nvcc : public ::testing::Test {
 protected:
  void SetUp() override {
    use_scratch_cache();
    try {
      std::ignore = toolchain::Compiler(target("h100"));
    } catch (const EnvironmentError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  static std::vector<std::string> gpus() {
    return full_matrix() ? std::vector<std::string>{"a100", "h100"} : std::vector<std::string>{"h100"};
  }

  static toolchain::Target target(const std::string& gpu) {
    return {toolchain::Backend::Cuda, toolchain::known_gpu(gpu)};
  }

  static std::string estimated_code(const std::string& name, const std::string& gpu,
                                    const dsl::Overrides& overrides = {}) {
    const dsl::Recipe recipe = load_simplified(shipped_file(name), overrides);
    return backends::emit_cuda(recipe.program,
                               tuner::default_plan({recipe.program, recipe.problem, 1, {}, target(gpu)}));
  }

  static void expect_no_spills(const std::string& source, const std::string& gpu) {
    const toolchain::Usages usages =
        toolchain::usages_in(toolchain::Compiler(target(gpu)).kernel_report(source));
    ASSERT_TRUE(usages.contains({1, false}));
    for (const auto& [march, usage] : usages)
      EXPECT_TRUE(usage.registers > 0 && usage.spilled_bytes == 0) << usage.spilled_bytes;
  }

  /// How many of the step's kernels have this text in their PTX, and how many there are.
  static std::pair<int, int> kernels_with(const std::string& text, const std::string& source) {
    const base::ScratchFolder folder;
    const toolchain::Compiler keeping(target("h100"), {"--keep", "--keep-dir", folder.path()});
    std::ignore = keeping.kernel_report(source);
    const std::string ptx = base::contents(folder.path() / "solver.ptx");
    std::pair<int, int> counts;
    for (std::size_t entry = 0; (entry = ptx.find(".entry", entry + 1)) != std::string::npos;) {
      const std::string kernel = ptx.substr(entry, ptx.find("\n}\n", entry) - entry);
      if (kernel.find("step_routine") > kernel.find('(')) continue;
      counts.first += kernel.find(text) != std::string::npos ? 1 : 0;
      ++counts.second;
    }
    return counts;
  }
};

/// All of them take nvcc a quarter of an hour, so only the full tests have more than a few.
std::vector<std::string> shipped_names() {
  std::vector<std::string> names;
  for (const auto& [name, file] : base::files_under(kRecipes, ".yaml")) {
    if (file.parent_path().parent_path() != kRecipes / "lib") names.push_back(name);
  }
  if (full_matrix()) return names;
  return {"blast", "floyd_warshall", "heat", "jacobi"};
}

class NvccOnRecipe : public Nvcc, public ::testing::WithParamInterface<std::string> {};
class NvccOnStencil : public NvccOnRecipe {};
class NvccOnRandom : public Nvcc, public ::testing::WithParamInterface<int> {};

TEST_P(NvccOnRecipe, CompilesAndLinks) {
  for (const std::string& gpu : gpus()) {
    const auto library =
        toolchain::Compiler(target(gpu), {"-Xlinker=--no-undefined"}).build(estimated_code(GetParam(), gpu));
    EXPECT_TRUE(exists(library)) << gpu;
  }
}

TEST_P(NvccOnStencil, SpillsNothing) {
  for (const std::string& gpu : gpus()) expect_no_spills(estimated_code(GetParam(), gpu), gpu);
}

TEST_P(NvccOnStencil, HasNoDoublesInSinglePrecision) {
  const auto [with_doubles, all] =
      kernels_with(".f64", estimated_code(GetParam(), "h100", {.settings = {{"precision", "single"}}}));
  EXPECT_GT(all, 0);
  EXPECT_EQ(with_doubles, 0);
}

TEST_F(Nvcc, SpillsLittleOfRelativity) {
  if (!full_matrix()) GTEST_SKIP() << "it compiles for a minute";
  const std::string report =
      toolchain::Compiler(target("h100")).kernel_report(estimated_code("puncture", "h100"));
  for (const auto& [march, usage] : toolchain::usages_in(report)) EXPECT_LT(usage.spilled_bytes, 3000);
}

TEST_F(Nvcc, HasDoublesInDoublePrecision) {
  EXPECT_GT(kernels_with(".f64", estimated_code("heat", "h100")).first, 0);
}

/// PTX's own minimum of -0 and 0 is -0, and the language's is the second operand.
TEST_F(Nvcc, DoesNotUseItsOwnMinimum) {
  const dsl::Recipe recipe = recipe_from(
      "grid: {cells: [99]}\nfields: {u: real, v: real}\nstep: |\n  u = min(u, 0)\n  v = v if v < 0 else 0\n");
  EXPECT_EQ(kernels_with("min.f64", backends::emit_cuda(recipe.program, {.block = {32, 1, 1}})),
            std::pair(0, 1));
}

TEST_P(NvccOnRandom, TakesEveryOperation) {
  Dice dice(GetParam());
  const dsl::Recipe recipe = recipe_from(random_recipe(dice));
  const std::string source =
      backends::emit_cuda(recipe.program, random_gpu_knobs(dice, GetParam(), recipe.program));
  EXPECT_TRUE(
      toolchain::usages_in(toolchain::Compiler(target("h100")).kernel_report(source)).contains({1, false}));
}

INSTANTIATE_TEST_SUITE_P(Shipped, NvccOnRecipe, ::testing::ValuesIn(shipped_names()),
                         [](const auto& each) { return each.param; });
INSTANTIATE_TEST_SUITE_P(Shipped, NvccOnStencil, ::testing::Values("blast", "heat"),
                         [](const auto& each) { return each.param; });
INSTANTIATE_TEST_SUITE_P(Seeds, NvccOnRandom, ::testing::ValuesIn(seeds(2, 12)),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace paraiso::testing
