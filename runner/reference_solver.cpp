#include <fmt/format.h>

#include <utility>

#include "runner/solver.hpp"
#include "runtime/math/clock.hpp"
#include "runtime/math/subnormals.hpp"
#include "toolchain/machine.hpp"
#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::runner {
namespace {

using vvm::BlockId;
using vvm::Scalar;

class ReferenceSolver final : public Solver {
 public:
  ReferenceSolver(const vvm::Program& program, const vvm::Problem& problem)
      : Solver(program, problem), state_(zero_state(program, problem)) {}

  std::vector<Scalar> run_block(BlockId block) override {
    std::vector<Scalar> results = run(block, block);
    if (block != BlockId::Probes || !keeps_traces_ ||
        std::exchange(last_traced_, state_.step_count) == state_.step_count)
      return results;
    runtime::TraceRow& row = traces_.emplace_back(runtime::TraceRow{state_.step_count, state_.time});
    for (const vvm::Write& write : program().block(block).writes) {
      for (const Scalar value : state_.components[write.component]) row.values.push_back(value.real());
    }
    return results;
  }

  void keep_traces() override { keeps_traces_ = true; }
  [[nodiscard]] std::vector<runtime::TraceRow> take_traces() override { return std::exchange(traces_, {}); }

  void step(std::int64_t steps, double until, double pause) override {
    for (std::int64_t done = 0; done < steps && state_.time < std::min(until, pause); ++done) {
      const double time_step = run(BlockId::TimeStep, BlockId::Step).at(0).real();
      if (!math::is_valid_time_step(time_step)) refuse_time_step(time_step);
      const math::NextStep next =
          math::next_step(state_.time, time_step, until, program().shortens_last_step);
      if (next.due) {
        if (keeps_traces_ && program().probes_in_step) run_block(BlockId::Probes);
        state_.time_step = next.length;
        run_block(BlockId::Step);
        ++state_.step_count;
      }
      state_.time = next.end;
      if (!next.due) break;
    }
  }

  [[nodiscard]] Moment now() const override { return {state_.time, state_.step_count, state_.time_step}; }

  void set_clock(const Moment& moment) override {
    state_.time = moment.time;
    state_.step_count = moment.step_count;
    state_.time_step = moment.last_time_step;
  }

  [[nodiscard]] std::vector<Scalar> get(int component, const Region& region) const override {
    std::vector<Scalar> values;
    region.for_each([&](const vvm::Extents& entry) {
      values.push_back(state_.components[component].at(position(component, entry)));
    });
    return values;
  }

  void set(int component, const Region& region, std::span<const Scalar> values) override {
    const vvm::Type type = program().components[component].type;
    const vvm::Type wide = is_real(type) ? vvm::Type::Float64 : vvm::Type::Int64;
    auto value = values.begin();
    region.for_each([&](const vvm::Extents& entry) {
      state_.components[component].at(position(component, entry)) = convert(*value++, wide, type);
    });
  }

 private:
  std::vector<Scalar> run(BlockId block, BlockId blamed) {
    const math::SubnormalMode mode(!program().keeps_subnormals);
    std::vector<Scalar> results = interpret(program(), program().block(block), problem(), state_);
    if (const auto failure = std::exchange(state_.failure, {})) report(*failure, blamed);
    return results;
  }

  [[nodiscard]] std::int64_t position(int component, const vvm::Extents& entry) const {
    return Region{{}, entries(component)}.position(entry);
  }

  vvm::State state_;
  bool keeps_traces_ = false;
  std::int64_t last_traced_ = -1;
  std::vector<runtime::TraceRow> traces_;
};

}  // namespace

std::unique_ptr<Solver> make_reference_solver(const vvm::Program& program, const vvm::Problem& problem) {
  // The old state, the new one, and at least one value in between.
  const double needed = 3.0 * sizeof(Scalar) *
                        static_cast<double>(std::max<std::size_t>(program.components.size(), 1)) *
                        static_cast<double>(problem.cell_count());
  const double available = toolchain::this_machine().memory_bytes;
  if (needed > available) {
    throw EnvironmentError(fmt::format(
        "the reference needs at least {:.1f} GB of memory for this grid, and this machine has {:.1f} GB",
        needed / 1e9, available / 1e9));
  }
  return std::make_unique<ReferenceSolver>(program, problem);
}

}  // namespace paraiso::runner
