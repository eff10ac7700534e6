// The work between steps goes to all of a solver's threads, and gives what one thread does.
#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "backends/emit.hpp"
#include "runner/checks.hpp"
#include "runner/output/file_order.hpp"
#include "support/recipes.hpp"
#include "toolchain/compiler.hpp"

namespace paraiso::testing {
namespace {

class SharedWork : public ::testing::Test {
 protected:
  [[nodiscard]] std::unique_ptr<runner::Solver> solver_on(int threads) const {
    use_scratch_cache();
    const auto library = toolchain::Compiler().build(backends::emit_openmp(recipe_.program, {}));
    auto solver = runner::load_solver(library, recipe_.program, recipe_.problem, {}, threads);
    solver->run_block(vvm::BlockId::Initial);
    return solver;
  }

  /// Subnormal, so that a thread in the solver's own mode would read zeros.
  const dsl::Recipe recipe_ = recipe_from(
      "precision: single\narithmetic: strict\ngrid: {cells: [300, 200, 7]}\nfields: {u: real}\n"
      "initial: u = 1e-40 * (1 + random())\nstep: u += 1\n");
};

TEST_F(SharedWork, RunsOnSeveralThreadsAtOnce) {
  std::atomic<int> begun = 0;
  solver_on(4)->share(4, [&](std::int64_t) {
    for (++begun; begun < 4;) std::this_thread::yield();
  });
  EXPECT_EQ(begun, 4);
}

TEST_F(SharedWork, PassesOnAFailure) {
  EXPECT_THROW(solver_on(4)->share(9, [](std::int64_t) { throw InputError("in a part"); }), InputError);
}

TEST_F(SharedWork, GivesTheChecksumAndTheEntriesOfTheInterpreter) {
  const auto solver = solver_on(4);
  const auto reference = runner::make_reference_solver(recipe_.program, recipe_.problem);
  reference->run_block(vvm::BlockId::Initial);
  EXPECT_EQ(checksum(*solver), checksum(*reference));
  const runner::SharedArray array{.components = {0}, .shown = solver->own(0), .x_is_slowest = true};
  const auto all = [&](int) { return runner::Span{0, array.shown.size()}; };
  EXPECT_TRUE(fetch_entries(*solver, array, all) == fetch_entries(*reference, array, all));
}

TEST_F(SharedWork, FindsNanInAnyThreadsPart) {
  for (std::int64_t z = 0; z < 7; ++z) {
    const auto solver = solver_on(4);
    EXPECT_TRUE(solver->is_surely_finite(0));
    solver->set(0, {{299, 199, z}, {300, 200, z + 1}}, std::array{vvm::Scalar::of_real(NAN)});
    EXPECT_FALSE(solver->is_surely_finite(0)) << z;
  }
}

}  // namespace
}  // namespace paraiso::testing
