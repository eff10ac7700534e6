#include "runtime/exec/executor.hpp"

#include <algorithm>
#include <cmath>

namespace paraiso::runtime {
namespace {

constexpr double kMostQueuedBlocks = 64;

Decomposition decomposition_for(const Description& description, paraiso_settings settings) {
  if (settings.network != nullptr) return {description, settings, settings.network->rank};
  std::fill_n(settings.split, 3, 1);
  settings.halo = 1;
  return {description, settings, 0};
}

}  // namespace

void start_state(SolverState& state, const Decomposition& grid, paraiso_scalar* scalars) {
  const paraiso_settings& settings = grid.settings();
  std::copy_n(settings.cells, 3, state.cells);
  std::copy_n(settings.low, 3, state.low);
  std::copy_n(settings.high, 3, state.high);
  state.seed = settings.seed;
  state.max_passes = settings.max_passes;
  state.parameters = scalars;
  state.uniform_fields = scalars + grid.description().parameter_count;
  state.results = state.uniform_fields + grid.description().uniform_field_count;
  state.first_failure = kNoFailure;
}

void share_state(SolverState& coarser, const SolverState& finer) {
  coarser.parameters = finer.parameters;
  coarser.uniform_fields = finer.uniform_fields;
  coarser.tables = finer.tables;
}

std::vector<Profile> profiles_at(const Description& description, const ProfileLayout& layout, char* memory) {
  std::vector<Profile> profiles;
  for (const ProfileInfo& info : description.profiles) {
    const ProfileLayout::Place& place = layout[static_cast<int>(profiles.size())];
    Profile& profile = profiles.emplace_back(Profile{.slot_bytes = place.slot_bytes});
    Region from = place.entries;
    for (int axis = 0; axis < 3; ++axis) {
      const bool counts_down = info.is_at_high_wall && axis == info.wall_axis;
      profile.extents[axis] = from.end[axis] - from.begin[axis];
      profile.strides[axis] = counts_down ? -place.strides[axis] : place.strides[axis];
      if (counts_down) from.begin[axis] = from.end[axis] - 1;
    }
    profile.origin = memory + place.offset_of(from.begin);
  }
  return profiles;
}

Executor::Executor(const Description& description, const paraiso_settings& settings,
                   const EngineMaker& make_engine)
    : grid_(decomposition_for(description, settings)), engine_(make_engine(grid_)) {}

void Executor::set_parameter(int number, paraiso_scalar value) {
  discard_what_steps_left();
  for (int set = 0; set < description().point_sets.size(); ++set) {
    if (description().point_sets[set].parameter != number) continue;
    if (value.integer < 1 || value.integer > INT32_MAX)
      throw Refusal{PARAISO_BAD_ARGUMENT, "a count of points is from 1 to 2147483647"};
    points_.resize(set, value.integer);
  }
  engine_->scalars()[number] = value;
}

void Executor::set_table(int number, const Table& shape, const double* values) {
  discard_what_steps_left();
  engine_->set_table(number, shape, values);
  for (int set = 0; set < description().point_sets.size(); ++set) {
    if (description().point_sets[set].table == number) points_.resize(set, shape.extents[0]);
  }
}

void Executor::get_box(int component, const Region& box, paraiso_scalar* values) {
  if (is_empty(box)) return;
  const ComponentInfo& info = description().components[component];
  if (info.points >= 0) {
    const auto first = points_.gathered(info.points, false).begin();
    std::transform(first + box.begin[0], first + box.end[0], values, [&](double entry) {
      return info.is_real ? scalar_of(entry) : scalar_of(static_cast<Index>(entry));
    });
    return;
  }
  if (!info.uniform) return engine_->get_box(component, box, values);
  *values = uniform_fields()[component];
}

void Executor::set_box(int component, const Region& box, const paraiso_scalar* values) {
  discard_what_steps_left();
  const ComponentInfo& info = description().components[component];
  if (info.points >= 0) {
    const auto first = points_.gathered(info.points, true).begin() + box.begin[0];
    with_entry_type(description(), info.is_real ? Pool::Real : Pool::Int,
                    [&]<class T>(T) { std::transform(values, values + volume(box), first, entry_of<T>); });
    return;
  }
  if (is_empty(box)) return;
  if (!info.uniform) return engine_->set_box(component, box, values);
  uniform_fields()[component] = *values;
}

bool Executor::is_finite(int component, const Region& box) {
  const ComponentInfo& info = description().components[component];
  if (!info.is_real) return true;
  if (info.points >= 0)
    return std::ranges::all_of(points_.gathered(info.points, false),
                               [](double entry) { return std::isfinite(entry); });
  return info.uniform ? std::isfinite(uniform_fields()[component].real) : engine_->is_finite(component, box);
}

void Executor::set_clock(const paraiso_clock& clock) {
  discard_what_steps_left();
  points_.restart_traces();
  state_.time = clock.time;
  state_.time_step = clock.last_time_step;
  state_.step_count = clock.step_count;
}

void Executor::run(const RoutineInfo& routine) {
  routines_.run(routine);
  // A loop's body has arrays of its own, so only a block's own fills can touch the ghosts of fields.
  if (has_task(routine, Task::Kind::Fill)) has_ghosts_ = false;
}

void Executor::run_block(int block, paraiso_scalar* results) {
  const RoutineInfo& routine = description().routines[block];
  engine_->set_failure({});
  engine_->push();
  if (points_.scatter()) routines_.points().forget_places();
  if (routine.changes_fields) points_.note_change();
  run(routine);
  engine_->pull();
  if (block == description().probes_block && keeps_traces_) {
    state_.starts_of_steps[state_.step_count % kTraceSlots] = state_.time;
    points_.keep_traces(state_.step_count, 1, state_.starts_of_steps);
  }
  // The others that write only show the state, so the next time step needs no second reduction.
  if (routine.changes_fields && block == description().initial_block) discard_what_steps_left();
  if (routine.changes_fields) has_ghosts_ = false;
  std::copy_n(uniform_fields() + description().uniform_field_count, routine.result_count, results);
}

bool Executor::step(Index steps, double until, bool land, double pause) {
  engine_->set_failure({});
  state_.until = until;
  state_.pause = pause;
  state_.lands = land;
  state_.has_arrived = false;
  if (points_.scatter()) routines_.points().forget_places();
  points_.note_change();
  timer_.start();
  engine_->start_stopwatch();
  const auto is_due = [&] { return steps > 0 && !is_over(state_) && !state_.has_arrived; };
  const auto is_stuck = [&] {
    return state_.knows_next_time_step && !math::is_valid_time_step(state_.next_time_step);
  };
  const bool traces = keeps_traces_ && description().probes_in_step;
  const Index most = traces ? round_down(kTraceSlots, time_block_) : steps;
  while (is_due() && !is_stuck()) {
    const Index taken = take_batch(std::min({steps, most, likely_steps()}));
    // A step that fails has read the probes before.
    const Index first = state_.step_count - taken;
    const Index sound = std::min(taken, (state_.first_failure >> kSiteBits) + 1 - first);
    if (traces) points_.keep_traces(first, sound, state_.starts_of_steps);
    steps -= taken;
  }
  device_seconds_ = engine_->stop_stopwatch();
  return !is_due();
}

/// In whole time blocks. Too many cost only empty launches.
Index Executor::likely_steps() const {
  const double length = state_.knows_next_time_step ? state_.next_time_step : state_.time_step;
  const double left = std::min(state_.until, state_.pause) - state_.time;
  const double blocks = std::isinf(left) ? kMostQueuedBlocks : length > 0 ? left / length / time_block_ : 1;
  return time_block_ * static_cast<Index>(std::clamp(std::ceil(blocks), 1.0, kMostQueuedBlocks));
}

bool Executor::may_go_on() {
  if (runs_ahead_) return true;
  engine_->pull();
  return state_.halted == 0;
}

bool Executor::queue_time_block(int steps, bool needs_time_step) {
  const RoutineInfo& guess = description().step_routine();
  const RoutineInfo& in_full = guess.in_full != nullptr ? *guess.in_full : guess;
  const RoutineInfo& routine = guesses_.wait() > 0 ? in_full : guess;
  if (needs_time_step) {
    engine_->advance_clock(ClockTask::StopIfOver, 0);
    if (!may_go_on()) return false;
    run(description().routines[description().time_step_block]);
    engine_->advance_clock(ClockTask::TakeTimeStep, 0);
  }
  if (!std::exchange(has_ghosts_, true)) routines_.prepare_to_step();

  const int flags = (in_full.result_count > 0 ? kGivesTimeStep : 0) |
                    (description().time_step_stands_apart ? kTimeStepStandsApart : 0);
  for (int slot = 0; slot < steps; ++slot) {
    engine_->advance_clock(ClockTask::BeginStep, 0);
    if (time_block_ == 1 && !may_go_on()) return false;
    time_block_ > 1 ? routines_.evaluate_step(slot) : routines_.run(routine);
    if (&routine != &in_full) engine_->advance_clock(ClockTask::JudgeGuess, routine.result_count - 1);
    engine_->advance_clock(ClockTask::EndStep, flags);
  }
  if (time_block_ > 1 && !may_go_on()) return false;
  if (time_block_ > 1) routines_.run_time_block(steps);
  return true;
}

Index Executor::take_batch(Index steps) {
  if (guesses_.wait() > 0) steps = std::min(steps, guesses_.wait());
  const Index first = state_.step_count;
  ArrayList& arrays = engine_->arrays();
  std::vector<std::vector<char*>> origins;  // before each block, and after the last
  bool needs_time_step = !state_.knows_next_time_step;
  const std::size_t tabulated = routines_.known_profiles();
  engine_->push();
  for (Index left = steps;; left -= time_block_) {
    if (runs_ahead_) origins.push_back(arrays.origins);
    if (left <= 0 || !queue_time_block(static_cast<int>(std::min<Index>(left, time_block_)), needs_time_step))
      break;
    needs_time_step = description().time_step_stands_apart;
  }
  engine_->pull();
  const Index taken = state_.step_count - first;
  guesses_.note_steps(taken);
  if (std::exchange(state_.halted, 0) == 0) return taken;

  if (routines_.known_profiles() != tabulated && runs_ahead_) routines_.forget_profiles();
  // The work from some block on did nothing, but the host has renamed the arrays as if it had.
  if (runs_ahead_) arrays.restore(origins[taken / time_block_ + (state_.guessed_wrong ? 1 : 0)]);
  if (std::exchange(state_.guessed_wrong, false)) {
    rename_back(arrays.origins, description().step_routine().renaming);
    guesses_.note_wrong_guess();
    engine_->set_failure({});
  }
  // The first steps of that block may have been due.
  engine_->push();
  if (taken % time_block_ > 0) routines_.run_time_block(static_cast<int>(taken % time_block_));
  engine_->pull();
  has_ghosts_ = false;
  return taken;
}

}  // namespace paraiso::runtime
