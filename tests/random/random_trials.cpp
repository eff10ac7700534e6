#include "random/random_trials.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <numeric>

#include "runner/checks.hpp"
#include "runner/fields.hpp"
#include "runner/output/file_order.hpp"
#include "support/recipes.hpp"
#include "vvm/schedule/schedule.hpp"

namespace paraiso::testing {
namespace {

using vvm::BlockId;

constexpr double kNever = std::numeric_limits<double>::infinity();

int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoi(text);
}

void expect_same_component(const std::vector<vvm::Scalar>& got, const runner::Solver& expected,
                           int component) {
  const vvm::Component& declared = expected.program().components[component];
  const auto wanted = expected.get(component, {{}, expected.entries(component)});
  const auto position = std::mismatch(got.begin(), got.end(), wanted.begin()).first - got.begin();
  ASSERT_EQ(position, std::ssize(wanted))
      << declared.name << " is " << got[position].as_double(declared.type) << ", not "
      << wanted[position].as_double(declared.type) << ", after step " << expected.now().step_count;
}

/// On the leader, the entries of all ranks.
std::vector<vvm::Scalar> collect(const runner::Solver& solver, int component) {
  const runner::SharedArray array{.components = {component}, .shown = {{}, solver.entries(component)}};
  const std::string bytes = fetch_entries(solver, array, [&](int rank) {
    return runner::Span{0, rank == 0 ? array.shown.size() : 0};
  });
  std::vector<vvm::Scalar> values;
  for (const char* next = bytes.data(); next != bytes.data() + bytes.size();)
    values.push_back(runner::unpack(next, solver.program().components[component].type));
  return values;
}

void expect_same_traces(runner::Solver& actual, runner::Solver* expected) {
  const auto rows_of = [](runner::Solver& solver) {
    solver.run_block(BlockId::Probes);
    std::vector<std::tuple<std::int64_t, double, std::vector<double>>> rows;
    for (const auto& [step, time, values] : solver.take_traces()) rows.emplace_back(step, time, values);
    return rows;
  };
  const auto got = rows_of(actual);
  if (expected == nullptr) return;
  EXPECT_EQ(got, rows_of(*expected));
}

void expect_same_fields(const runner::Solver& actual, const runner::Solver* expected) {
  actual.gather_points();
  if (expected != nullptr) expected->gather_points();
  for (int component = 0; component < std::ssize(actual.program().components); ++component) {
    if (actual.program().components[component].traced) continue;
    const auto got = collect(actual, component);
    if (expected != nullptr && !::testing::Test::HasFailure())
      expect_same_component(got, *expected, component);
  }
  if (expected == nullptr) return;
  EXPECT_EQ(actual.now().step_count, expected->now().step_count);
  EXPECT_EQ(actual.now().time, expected->now().time);
}

vvm::Plan with_random_places(Dice& dice, int seed, const vvm::Program& program, vvm::Plan plan) {
  plan.layout = static_cast<vvm::Layout>(seed % 3);
  plan.fusion = static_cast<vvm::Placement>(seed / 3 % 3);
  plan.skip = dice.one_in(8) ? vvm::Skip::None : dice.one_in(2) ? vvm::Skip::Rare : vvm::Skip::Costly;
  for (const std::string& group : make_schedule(program, plan).groups) {
    if (dice.one_in(3)) plan.places[group] = static_cast<vvm::Placement>(dice.between(0, 2));
  }
  return plan;
}

}  // namespace

vvm::Plan folded(Dice& dice, vvm::Plan plan) {
  plan.layout = vvm::Layout::Folded;
  if (dice.one_in(4)) return plan;
  // Only a kernel without windows has a folded loop.
  plan.places.clear();
  plan.loop_knobs.clear();
  if (plan.fusion == vvm::Placement::Window) plan.fusion = vvm::Placement::Store;
  return plan;
}

std::vector<int> seeds(int sampled, int full) {
  std::vector<int> all(setting("PARAISO_SEEDS", full_matrix() ? full : sampled));
  std::iota(all.begin(), all.end(), setting("PARAISO_FIRST_SEED", 0));
  return all;
}

vvm::Plan random_code_knobs(Dice& dice, int seed, const vvm::Program& program) {
  vvm::Plan plan = with_random_places(dice, seed, program, {});
  if (seed % 4 == 3 && program.axes > 1 && !looks_up_grid(program)) plan = folded(dice, plan);
  if (dice.one_in(3)) plan.unroll = {dice.between(1, 3), dice.between(1, 3), dice.between(1, 2)};
  plan.lookahead = dice.between(0, 2);
  plan.in_place = !dice.one_in(4);
  plan.shuffle = dice.one_in(2);
  const auto random_cutting = [&] {
    return vvm::Cutting{dice.one_in(2) ? 0 : dice.between(vvm::kShortestCut, 40),
                        dice.one_in(3) ? 0 : dice.between(4, 30), dice.pick<int>({0, 0, 1, 2, 3, 8})};
  };
  plan.jam = dice.one_in(2);
  plan.width = dice.pick<int>({0, 0, 16, 20, 64});
  if (dice.one_in(2)) plan.cutting = random_cutting();
  for (const std::string& loop : limits_of(make_schedule(program, plan)).loops) {
    if (dice.one_in(3)) plan.set_cutting_of(loop, random_cutting());
  }
  return plan;
}

vvm::Plan random_gpu_knobs(Dice& dice, int seed, const vvm::Program& program) {
  vvm::Plan plan = with_random_places(dice, seed, program, {.block = {32, 1, 1}});
  const vvm::Schedule schedule = make_schedule(program, plan);
  for (int attempt = 0; attempt < 1000; ++attempt) {
    plan.block = dice.pick<vvm::Extents>(
        {{32, 1, 1}, {32, 2, 1}, {8, 8, 1}, {16, 8, 1}, {12, 8, 1}, {8, 8, 2}, {16, 16, 1}, {32, 16, 1}});
    plan.unroll = {dice.between(1, 2), dice.between(1, 3), dice.between(1, 2)};
    // Deep passes are refused more often, so they get the first attempts.
    plan.stages = dice.pick<int>({attempt < 50 && seed % 4 > 0 ? 99 : 1, 2, 99});
    plan.time_block = attempt < 20 && seed % 4 > 1 ? dice.between(2, 3) : 1;
    plan.stream = dice.one_in(2);
    plan.prefetch = dice.one_in(2);
    plan.resident = dice.between(0, 2);
    plan.cutting.cut = seed % 3 == 1 && attempt < 200 ? dice.between(vvm::kShortestCut, 40) : 0;
    if (!why_illegal(program, schedule, plan)) return plan;
  }
  throw InternalError("no block holds the program");
}

void choose_thread_order(bool is_reversed) {
  setenv("PARAISO_EMULATOR_REVERSED", is_reversed ? "1" : "0", 1);
}

void choose_run_time_knobs(Dice& dice, vvm::Plan& plan) {
  plan.pad = dice.pick<int>({0, 0, 1, 3, 16});
  if (plan.on_gpu()) return;
  plan.order = static_cast<vvm::TileOrder>(dice.between(0, 1));
  // A solver narrows these two to what its reductions allow.
  plan.stages = dice.pick<int>({1, 2, 3, 99});
  plan.time_block = dice.pick<int>({1, 1, 2, 3, 5});
  plan.skew = dice.pick<int>({0, 0, 0, 1, 2, 5});
  plan.stream = dice.one_in(2);
  plan.prefetch = dice.one_in(2);
}

void expect_same_run(runner::Solver& actual, runner::Solver* expected) {
  const auto both = [&](const auto& action) {
    action(actual);
    if (expected != nullptr) action(*expected);
    expect_same_fields(actual, expected);
  };
  const bool has_probes = !actual.program().block(BlockId::Probes).writes.empty();
  both([&](runner::Solver& solver) {
    if (has_probes) solver.keep_traces();
    initialize(solver, {});
  });
  both([](runner::Solver& solver) { solver.step(4, kNever); });
  const std::vector<vvm::Scalar> diagnostics = actual.run_block(BlockId::Diagnostics);
  EXPECT_TRUE(expected == nullptr || diagnostics == expected->run_block(BlockId::Diagnostics));
  both([](runner::Solver& solver) { solver.step(3, solver.now().time + 0.11); });
  both([](runner::Solver& solver) { solver.step(1, kNever); });
  const int first_grid_component = actual.program().fields[1].components[0];
  both([&](runner::Solver& solver) {
    const runner::Region corner = runner::Region{{}, {1, 1, 1}}.within(solver.own(first_grid_component));
    solver.set(first_grid_component, corner, std::array{vvm::Scalar::of_real(0.3)});
  });
  both([](runner::Solver& solver) { solver.step(1, kNever); });
  both([](runner::Solver& solver) { solver.run_block(BlockId::Settle); });
  both([](runner::Solver& solver) { solver.run_block(BlockId::Unsettle); });
  both([](runner::Solver& solver) { solver.step(2, kNever); });
  if (has_probes) expect_same_traces(actual, expected);
  EXPECT_EQ(find_non_finite(actual), std::nullopt) << "equal NaNs would prove nothing";
}

}  // namespace paraiso::testing
