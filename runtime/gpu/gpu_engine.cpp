// A solver on a GPU. Its fields and its clock stay there, and the host waits only for a batch of steps.
#include <cmath>
#include <utility>

#include "runtime/exec/guesses.hpp"
#include "runtime/gpu/routines.hpp"
#include "runtime/math/clock.hpp"

namespace paraiso::device {
namespace {

constexpr Index kMostQueuedBlocks = 64;
constexpr Index kMostStagedEntries = Index{1} << 20;

/// Covers the box in order, x fastest, with parts that are small enough to stage.
Boxes portions_of(const Region& box) {
  std::array<Index, 3> size{};
  for (Index axis = 0, room = kMostStagedEntries; axis < 3; room /= size[axis++])
    size[axis] = std::clamp<Index>(box.end[axis] - box.begin[axis], 1, room);
  Boxes portions;
  for (Index k = box.begin[2]; k < box.end[2]; k += size[2]) {
    for (Index j = box.begin[1]; j < box.end[1]; j += size[1]) {
      for (Index i = box.begin[0]; i < box.end[0]; i += size[0])
        portions.push_back(common_part({{i, j, k}, {i + size[0], j + size[1], k + size[2]}}, box));
    }
  }
  return portions;
}

class GpuEngine final : public paraiso_solver {
 public:
  explicit GpuEngine(const paraiso_settings& settings) : settings_(settings) {
    queue_.push();
    queue_.pull();
  }

  [[nodiscard]] const runtime::Decomposition& decomposition() const override { return decomposition_; }
  [[nodiscard]] runtime::PhaseTimer& timer() override { return routines_.timer; }

  void set_parameter(int number, paraiso_scalar value) override {
    state_.on_host(solver_.parameters)[number] = value;
    discard_what_steps_left();
  }

  void set_table(int number, const Table& shape, const double* values) override {
    check(cudaSetDevice(gpu_));
    discard_what_steps_left();
    state_.set_table(number, shape, values);
  }

  void get_box(int component, const Region& box, paraiso_scalar* values) override {
    for_portions(
        component, box, [&](paraiso_scalar& uniform) { *values = uniform; },
        [&]<class T>(const Region& portion, T* on_host, char* on_device) {
          queue_.launch_transfers({storage_.packing(component, portion, on_device)});
          state_.download(on_host, on_device, runtime::volume(portion) * Index{sizeof(T)});
          values = std::transform(on_host, on_host + runtime::volume(portion), values, runtime::scalar_of<T>);
        });
  }

  void set_box(int component, const Region& box, const paraiso_scalar* values) override {
    discard_what_steps_left();
    for_portions(
        component, box, [&](paraiso_scalar& uniform) { uniform = *values; },
        [&]<class T>(const Region& portion, T* on_host, char* on_device) {
          std::transform(values, values + runtime::volume(portion), on_host, runtime::entry_of<T>);
          values += runtime::volume(portion);
          state_.upload(on_device, on_host, runtime::volume(portion) * Index{sizeof(T)});
          queue_.launch_transfers({storage_.unpacking(component, portion, on_device)});
        });
  }

  [[nodiscard]] bool is_finite(int component, const Region& box) override {
    check(cudaSetDevice(gpu_));
    solver_.found_non_finite = 0;
    queue_.push();
    queue_.look_for_non_finite(storage_.packing(component, box, nullptr));
    queue_.pull();
    return solver_.found_non_finite == 0;
  }

  [[nodiscard]] paraiso_clock clock() const override {
    return {solver_.time, solver_.time_step, solver_.next_time_step, solver_.step_count};
  }

  void set_clock(const paraiso_clock& clock) override {
    solver_.time = clock.time;
    solver_.time_step = clock.last_time_step;
    solver_.step_count = clock.step_count;
    discard_what_steps_left();
  }

  void run_block(int block, paraiso_scalar* results) override {
    const RoutineInfo& routine = description_.routines[block];
    check(cudaSetDevice(gpu_));
    state_.forget_failure();
    queue_.push();
    run(routine);
    queue_.pull();
    if (routine.changes_fields) discard_what_steps_left();
    std::copy_n(state_.on_host(solver_.results), routine.result_count, results);
  }

  [[nodiscard]] bool step(Index steps, double until, bool land, double pause) override {
    check(cudaSetDevice(gpu_));
    state_.forget_failure();
    solver_.until = until;
    solver_.pause = pause;
    solver_.lands = land;
    solver_.has_arrived = false;
    check(cudaEventRecord(started_.get(), stream_.get()));
    const auto is_due = [&] {
      return steps > 0 && solver_.time < std::min(until, pause) && !solver_.has_arrived && !last_failure();
    };
    const auto is_stuck = [&] {
      return solver_.knows_next_time_step && !math::is_valid_time_step(solver_.next_time_step);
    };
    while (is_due() && !is_stuck()) steps -= take_batch(std::min(steps, likely_steps()));
    check(cudaEventRecord(ended_.get(), stream_.get()));
    check(cudaStreamSynchronize(stream_.get()));
    check(cudaEventElapsedTime(&milliseconds_, started_.get(), ended_.get()));
    return !is_due();
  }

  [[nodiscard]] std::optional<paraiso_failure> last_failure() const override {
    return state_.failure().rank == runtime::kNoFailure ? std::nullopt
                                                        : std::optional(state_.failure().failure);
  }

  [[nodiscard]] double device_seconds() const override { return 1e-3 * milliseconds_; }

 private:
  template <class Uniform, class Portion>
  void for_portions(int component, const Region& box, const Uniform& uniform, const Portion& portion) {
    if (is_empty(box)) return;
    if (description_.components[component].uniform)
      return uniform(state_.on_host(solver_.uniform_fields)[component]);
    check(cudaSetDevice(gpu_));
    with_entry_type(description_, storage_.pool(component), [&]<class T>(T) {
      for (const Region& each : portions_of(box)) {
        const auto [on_host, on_device] = state_.staging(runtime::volume(each) * Index{sizeof(T)});
        portion(each, reinterpret_cast<T*>(on_host), on_device);
      }
    });
  }

  void discard_what_steps_left() { solver_.knows_next_time_step = has_ghosts_ = false; }

  void run(const RoutineInfo& routine) {
    routines_.run(routine);
    if (touches_ghosts(routine)) has_ghosts_ = false;
  }

  /// In whole time blocks. Too many cost only empty launches.
  [[nodiscard]] Index likely_steps() const {
    const double length = solver_.knows_next_time_step ? solver_.next_time_step : solver_.time_step;
    const double left = std::min(solver_.until, solver_.pause) - solver_.time;
    const double blocks = std::isinf(left) ? kMostQueuedBlocks
                          : length > 0     ? left / length / decomposition_.time_block()
                                           : 1;
    return decomposition_.time_block() *
           static_cast<Index>(std::clamp<double>(std::ceil(blocks), 1, kMostQueuedBlocks));
  }

  /// Messages cannot be called off on the device, so ranks make sure that a step is due.
  [[nodiscard]] bool may_go_on() {
    if (settings_.network == nullptr) return true;
    queue_.pull();
    return solver_.halted == 0;
  }

  [[nodiscard]] bool queue_block(int steps, bool needs_time_step) {
    const RoutineInfo& guess = description_.step_routine();
    const RoutineInfo& in_full = guess.in_full != nullptr ? *guess.in_full : guess;
    const RoutineInfo& routine = guesses_.wait() > 0 ? in_full : guess;
    if (needs_time_step) {
      queue_.add_scalar_task({ScalarTask::StopIfOver});
      if (!may_go_on()) return false;
      run(description_.routines[description_.time_step_block]);
      queue_.add_scalar_task({ScalarTask::TakeTimeStep});
    }
    if (!std::exchange(has_ghosts_, true)) routines_.prepare_to_step();
    const int flags = (in_full.result_count > 0 ? ScalarTask::kGivesTimeStep : 0) |
                      (description_.time_step_stands_apart ? ScalarTask::kStandsApart : 0);
    const bool blocks = decomposition_.time_block() > 1;
    for (int slot = 0; slot < steps; ++slot) {
      queue_.add_scalar_task({ScalarTask::BeginStep});
      if (!blocks && !may_go_on()) return false;
      blocks ? routines_.evaluate_step(slot) : routines_.run(routine);
      if (&routine != &in_full) queue_.add_scalar_task({ScalarTask::JudgeGuess, routine.result_count - 1});
      queue_.add_scalar_task({ScalarTask::EndStep, flags});
    }
    if (blocks && !may_go_on()) return false;
    if (blocks) routines_.sweep_steps(steps);
    return true;
  }

  /// Returns how many of them were due.
  Index take_batch(Index steps) {
    const int time_block = decomposition_.time_block();
    const Index first = solver_.step_count;
    if (guesses_.wait() > 0) steps = std::min(steps, guesses_.wait());
    bool needs_time_step = !solver_.knows_next_time_step;
    std::vector<std::vector<char*>> origins;  // at the start of each block
    queue_.push();
    for (Index queued = 0; queued < steps; queued += time_block) {
      origins.push_back(storage_.origins);
      if (!queue_block(static_cast<int>(std::min<Index>(steps - queued, time_block)), needs_time_step)) break;
      needs_time_step = description_.time_step_stands_apart;
    }
    queue_.pull();
    const Index taken = solver_.step_count - first;
    guesses_.note_steps(taken);
    if (solver_.halted == 0) return taken;
    if (std::exchange(solver_.guessed_wrong, false)) {
      guesses_.note_wrong_guess();
      state_.forget_failure();  // If it did not come of the guess, the step in full meets it again.
    }

    // The work from some block on did nothing, though the first steps of that block may have been due.
    std::ranges::copy(origins[taken / time_block], storage_.origins.begin());
    solver_.halted = 0;
    queue_.push();
    if (taken % time_block > 0) routines_.sweep_steps(static_cast<int>(taken % time_block));
    queue_.pull();
    has_ghosts_ = false;
    return taken;
  }

  const Description& description_ = *kModule.description;
  paraiso_settings settings_;
  runtime::Decomposition decomposition_{description_, settings_};
  int gpu_ = choose_gpu(settings_.network);
  Stream stream_ = make_stream();
  Event started_ = make_event();
  Event ended_ = make_event();
  Storage storage_{decomposition_, settings_.pad, stream_.get()};
  State state_{decomposition_, settings_, storage_, stream_.get()};
  Solver& solver_ = state_.host();
  Queue queue_{decomposition_, settings_, storage_, state_, stream_.get()};
  Routines routines_{decomposition_, settings_.network, storage_, state_, queue_};
  runtime::Guesses guesses_;
  bool has_ghosts_ = false;
  float milliseconds_ = 0;
};

}  // namespace
}  // namespace paraiso::device

std::unique_ptr<paraiso_solver> paraiso::runtime::make_gpu_engine(const paraiso_settings& settings) {
  return std::make_unique<device::GpuEngine>(settings);
}
