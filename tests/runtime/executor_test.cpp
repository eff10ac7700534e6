// The executor and the planners, on an engine that only notes what it is asked to do.
#include "runtime/exec/executor.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "runtime/plan/messages.hpp"
#include "runtime/plan/splits.hpp"
#include "support/recipes.hpp"
#include "vvm/schedule/tables.hpp"

namespace paraiso::runtime {
namespace {

/// A pass notes its number of steps, and an exchange `<` and `>`.
class NotingEngine final : public Engine {
 public:
  NotingEngine(const Decomposition& grid, std::string& notes, bool is_asynchronous)
      : grid_(grid), notes_(notes), is_asynchronous_(is_asynchronous) {
    start_state(state_, grid, scalars_.data());
    for (char& byte : memory_) arrays_.origins.push_back(&byte);
  }

  SolverState& state() override { return state_; }
  paraiso_scalar* scalars() override { return scalars_.data(); }
  [[nodiscard]] RankedFailure failure() const override { return {}; }
  void set_failure(const RankedFailure& /*failure*/) override {}
  ArrayList& arrays() override { return arrays_; }
  void run_point_work(const BoxWork& /*work*/, Index /*count*/, const char* /*uniforms*/) override {}
  char* profile_origin(int /*profile*/) override { return nullptr; }
  char* uniforms(int /*slot*/) override { return nullptr; }
  void set_table(int /*number*/, const Table& /*shape*/, const double* /*values*/) override {}
  void set_box(int /*component*/, const Region& /*box*/, const paraiso_scalar* /*values*/) override {}
  bool is_finite(int /*component*/, const Region& /*box*/) override { return true; }
  void run_borders(std::span<const Task> /*tasks*/, const Boxes& /*boxes*/,
                   const char* /*uniforms*/) override {}
  void run_box_work(const BoxWork& /*work*/, const Region& /*box*/, const char* /*uniforms*/) override {}
  void collect(const CollectInfo& /*info*/) override {}
  [[nodiscard]] bool is_asynchronous() const override { return is_asynchronous_; }

  /// Gives the place of the component's memory.
  void get_box(int component, const Region& /*box*/, paraiso_scalar* values) override {
    values->integer = arrays_.origins[component] - memory_.data();
  }

  std::shared_ptr<Pass> prepare_pass(const Action& action) override {
    return std::make_shared<NotedPass>(*this, action.stretch.steps);
  }
  std::unique_ptr<Exchange> prepare_exchange(const Action& /*action*/) override {
    return std::make_unique<NotedExchange>(*this);
  }

  std::unique_ptr<Resampling> prepare_resampling(Engine& /*source*/, const Stencils& /*taps*/,
                                                 const Region& /*box*/) override {
    return nullptr;
  }
  std::unique_ptr<Engine> make_coarser(const Decomposition& /*grid*/) override { return nullptr; }

  void advance_clock(ClockTask task, int argument) override {
    if (state_.halted == 0) run_clock_task(state_, task, argument);
  }

  /// Every time step is 1.
  void evaluate(const Task& /*task*/, char* /*uniforms*/) override { state_.results[0].real = 1; }

 private:
  struct NotedPass final : Pass {
    NotedPass(NotingEngine& owner, int count) : engine(owner), steps(count) {}
    void start(char* /*uniforms*/, const Exchange* travelling) override {
      engine.note(travelling != nullptr ? "~" : "");
    }
    void finish(char* /*uniforms*/) override { engine.note(std::to_string(steps)); }
    void conclude(char* /*uniforms*/) override {}

    NotingEngine& engine;
    int steps;
  };

  struct NotedExchange final : Exchange {
    explicit NotedExchange(NotingEngine& owner) : engine(owner) {}
    void start() override { engine.note("<"); }
    void finish() override { engine.note(">"); }

    NotingEngine& engine;
  };

  void note(const std::string& text) { notes_ += state_.halted == 0 ? text : ""; }

  const Decomposition& grid_;
  std::string& notes_;
  bool is_asynchronous_;
  SolverState state_{};
  std::vector<paraiso_scalar> scalars_ = std::vector<paraiso_scalar>(grid_.scalar_count());
  ArrayList arrays_{grid_.description()};
  std::vector<char> memory_ = std::vector<char>(arrays_.size());
};

class Stepping : public ::testing::TestWithParam<bool> {
 protected:
  /// Takes up to ten steps.
  std::string notes_of(const vvm::Plan& plan, double until = HUGE_VAL) {
    const paraiso_network network{};
    paraiso_settings settings = settings_of(plan, recipe.problem, 1);
    if (plan.ranks() > 1) settings.network = &network;
    std::string notes;
    Executor executor(*schedule.description, settings, [&](const Decomposition& grid) {
      return std::make_unique<NotingEngine>(grid, notes, GetParam());
    });
    EXPECT_TRUE(executor.step(10, until, true, HUGE_VAL));
    EXPECT_EQ(executor.clock().time, std::min(until, 10.0));
    executor.get_box(0, {{}, {1, 1, 1}}, &home);
    return notes;
  }

  const dsl::Recipe recipe = testing::recipe_from(
      "grid: {cells: [8, 32]}\nfields: {u: real}\nboundary: {all: periodic}\ntime_step: 1\nstep: u = "
      "u@(y+1)\n");
  const vvm::Schedule schedule = make_schedule(recipe.program, {});
  paraiso_scalar home{};
};

TEST_P(Stepping, CutsTheLastTimeBlockShort) {
  EXPECT_EQ(notes_of({.time_block = 4}), "442");
  EXPECT_EQ(notes_of({.time_block = 4}, 6.5), "43");
}

TEST_P(Stepping, RenamesArraysOnlyForTheStepsThatWereDue) {
  for (const int steps : {1, 2, 3, 4}) {
    EXPECT_EQ(notes_of({}, steps + 1e-12), std::string(steps, '1'));
    EXPECT_EQ(home.integer, steps % 2);
  }
}

TEST_P(Stepping, ExchangesOnceForEachWideHalo) {
  EXPECT_EQ(notes_of({.split = {1, 2, 1}, .halo = 3}, 7), "<>111<>111<>1");
  EXPECT_EQ(notes_of({.split = {1, 2, 1}, .halo = 2, .overlap = true}, 3), "<~>11<~>1");
}

TEST_P(Stepping, NarrowsAHaloThatIsThickerThanAPart) {
  EXPECT_EQ(notes_of({.split = {1, 16, 1}, .halo = 3}, 4), "<>11<>11");
}

TEST_P(Stepping, SendsWhatTheNeighbourExpects) {
  const Split split{{8, 32, 1}, {1, 3, 1}, {true, true, false}};
  const std::vector<Halo> halos = {{0, Reach({{0, -1, 0}, {0, 2, 0}})}};
  const auto bytes = [&](int rank, bool is_sent, int other) {
    const Messages messages(*schedule.description, Subdomain(split, rank), halos, is_sent);
    return std::ranges::find(messages.parcels, other, &paraiso_parcel::rank)->bytes;
  };
  EXPECT_EQ(bytes(0, false, 1), 2 * 8 * 8);
  EXPECT_EQ(bytes(1, true, 0), 2 * 8 * 8);
  EXPECT_EQ(bytes(0, false, 2), 8 * 8);
  EXPECT_EQ(bytes(2, true, 0), 8 * 8);
}

INSTANTIATE_TEST_SUITE_P(Queued, Stepping, ::testing::Bool());

TEST(Splits, CutTheLongestAxisAndSpareRows) {
  using Parts = std::array<Index, 3>;
  EXPECT_EQ(splits_of({64, 64, 64}, 3, 4).front()[0], 1);
  EXPECT_EQ(splits_of({4096, 16, 16}, 3, 4).front(), (Parts{4, 1, 1}));
  EXPECT_EQ(splits_of({64, 1, 1}, 1, 6), (std::vector{Parts{6, 1, 1}}));
}

}  // namespace
}  // namespace paraiso::runtime
