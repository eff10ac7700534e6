// Fields and the time step stay on the device, by the emulator's counts.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "backends/emit.hpp"
#include "runner/fields.hpp"
#include "support/recipes.hpp"
#include "toolchain/compiler.hpp"

namespace paraiso::testing {
namespace {

constexpr int kSodCells = 1024;
constexpr int kFieldBytes = 8 * kSodCells;

/// Of a child process that starts a shock tube, whose time step depends on its fields, and then does this.
nlohmann::json counts_with(const std::function<void(runner::Solver&)>& work) {
  use_scratch_cache();
  const dsl::Recipe recipe =
      load_simplified(shipped_file("sod"), {.cells = std::vector<std::int64_t>{kSodCells}});
  const vvm::Plan plan{.block = {64, 1, 1}};
  const auto library = toolchain::Compiler(kEmulator).build(backends::emit_cuda(recipe.program, plan));
  const base::ScratchFolder folder;
  base::Process child([&] {
    setenv("PARAISO_EMULATOR_COUNTS", (folder.path() / "counts").c_str(), 1);
    const auto solver = runner::load_solver(library, recipe.program, recipe.problem, plan, 1);
    initialize(*solver, {});
    work(*solver);
    return 0;
  });
  EXPECT_EQ(child.wait()->status, 0);
  return nlohmann::json::parse(base::contents(folder.path() / "counts"));
}

TEST(Transfers, AHundredStepsCopyNoFieldAndSeldomWait) {
  const nlohmann::json start = counts_with([](runner::Solver&) {});
  const nlohmann::json stepped = counts_with([](runner::Solver& solver) { solver.step(100, HUGE_VAL); });
  const auto more = [&](const char* kind) { return stepped[kind].get<int>() - start[kind].get<int>(); };
  EXPECT_GT(more("stored"), 100 * kFieldBytes);
  EXPECT_LT(more("to_host") + more("to_device"), kFieldBytes);
  EXPECT_LE(more("waits"), 4);

  const nlohmann::json fetched =
      counts_with([](runner::Solver& solver) { std::ignore = solver.get(0, solver.own(0)); });
  EXPECT_EQ(fetched["to_host"].get<int>() - start["to_host"].get<int>(), kFieldBytes);
}

}  // namespace
}  // namespace paraiso::testing
