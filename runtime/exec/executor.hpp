// A solver, on any engine. It queues steps in batches, and looks at the clock after each batch.
#pragma once

#include <functional>
#include <memory>

#include "runtime/exec/guesses.hpp"
#include "runtime/exec/routines.hpp"

namespace paraiso::runtime {

/// The C interface has checked the arguments. Anything here may throw a Refusal or std::bad_alloc.
class Executor {
 public:
  using EngineMaker = std::function<std::unique_ptr<Engine>(const Decomposition&)>;

  Executor(const Description& description, const paraiso_settings& settings, const EngineMaker& make_engine);
  Executor(const Executor&) = delete;

  [[nodiscard]] const Decomposition& grid() const { return grid_; }
  [[nodiscard]] const Description& description() const { return grid_.description(); }
  [[nodiscard]] Engine& engine() { return *engine_; }
  [[nodiscard]] PhaseTimer& timer() { return timer_; }

  void set_parameter(int number, paraiso_scalar value);
  void set_table(int number, const Table& shape, const double* values);
  void get_box(int component, const Region& box, paraiso_scalar* values);
  void set_box(int component, const Region& box, const paraiso_scalar* values);
  [[nodiscard]] bool is_finite(int component, const Region& box);

  [[nodiscard]] paraiso_clock clock() const {
    return {state_.time, state_.time_step, state_.next_time_step, state_.step_count};
  }
  void set_clock(const paraiso_clock& clock);

  /// Of a component that has an entry for each point.
  [[nodiscard]] Index point_count(int component) const {
    return routines_.points().sets().count(
        description().point_arrays[description().components[component].points].set);
  }
  void gather_points() { points_.gather(); }
  void keep_traces(bool keeps) {
    keeps_traces_ = keeps;
    points_.restart_traces();
  }
  [[nodiscard]] std::vector<TraceRow> take_traces() { return points_.take_traces(); }

  void run_block(int block, paraiso_scalar* results);
  /// False at a bad time step.
  [[nodiscard]] bool step(Index steps, double until, bool land, double pause);
  /// Of the last of those two calls.
  [[nodiscard]] RankedFailure failure() const {
    RankedFailure first = engine_->failure();
    first.failure.value = state_.shown;
    return first;
  }
  [[nodiscard]] double device_seconds() const { return device_seconds_; }

 private:
  [[nodiscard]] paraiso_scalar* uniform_fields() {
    return engine_->scalars() + description().parameter_count;
  }
  void discard_what_steps_left() {
    state_.knows_next_time_step = has_ghosts_ = false;
    routines_.forget_profiles();
  }
  void run(const RoutineInfo& routine);
  [[nodiscard]] Index likely_steps() const;
  [[nodiscard]] bool may_go_on();
  [[nodiscard]] bool queue_time_block(int steps, bool needs_time_step);
  /// Returns how many of them were due.
  Index take_batch(Index steps);

  Decomposition grid_;
  std::unique_ptr<Engine> engine_;
  SolverState& state_ = engine_->state();
  PhaseTimer timer_{*engine_};
  Routines routines_{grid_, *engine_, timer_};
  PointSets& points_ = routines_.points().sets();
  const int time_block_ = grid_.settings().time_block;
  /// Whether it queues steps that may not be due. Messages cannot be called off, so ranks make sure first.
  const bool runs_ahead_ = engine_->is_asynchronous() && grid_.settings().network == nullptr;
  Guesses guesses_;
  bool has_ghosts_ = false;  ///< Those that a step leaves for the next.
  bool keeps_traces_ = false;
  double device_seconds_ = 0;
};

}  // namespace paraiso::runtime
