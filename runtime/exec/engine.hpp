// What a back end provides behind the C interface, which has checked the arguments.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "runtime/exec/phase_timer.hpp"
#include "runtime/plan/decomposition.hpp"

namespace paraiso::runtime {

struct OutOfMemory {
  double wanted;
  double available;  ///< 0 if the system refused, and did not say.
};

/// Any other failure that has a status of its own.
struct Refusal {
  paraiso_status status;
  std::string message;
};

}  // namespace paraiso::runtime

/// Anything but the clock's calls may throw those two, TooThin and std::bad_alloc.
struct paraiso_solver {  // NOLINT(readability-identifier-naming): the name is the C interface's
  paraiso_solver() = default;
  paraiso_solver(const paraiso_solver&) = delete;
  virtual ~paraiso_solver() = default;

  [[nodiscard]] virtual const paraiso::runtime::Decomposition& decomposition() const = 0;
  [[nodiscard]] virtual paraiso::runtime::PhaseTimer& timer() = 0;

  virtual void set_parameter(int number, paraiso_scalar value) = 0;
  /// `shape` has no entries yet.
  virtual void set_table(int number, const paraiso::runtime::Table& shape, const double* values) = 0;
  virtual void get_box(int component, const paraiso_box& box, paraiso_scalar* values) = 0;
  /// The box may be empty.
  virtual void set_box(int component, const paraiso_box& box, const paraiso_scalar* values) = 0;
  /// Of a grid component of reals.
  [[nodiscard]] virtual bool is_finite(int component, const paraiso_box& box) = 0;

  [[nodiscard]] virtual paraiso_clock clock() const = 0;
  virtual void set_clock(const paraiso_clock& clock) = 0;

  virtual void run_block(int block, paraiso_scalar* results) = 0;
  /// False at a bad time step.
  [[nodiscard]] virtual bool step(std::int64_t steps, double until, bool land, double pause) = 0;
  /// Of the last of those two calls.
  [[nodiscard]] virtual std::optional<paraiso_failure> last_failure() const = 0;
  [[nodiscard]] virtual double device_seconds() const { return 0; }
};

namespace paraiso::runtime {

/// Calls `work` with a zero of the type of the pool's entries.
template <class Work>
void with_entry_type(const Description& description, Pool pool, const Work& work) {
  if (pool == Pool::Int) return work(std::int32_t{});
  description.real_bytes == sizeof(float) ? work(float{}) : work(double{});
}

template <class T>
paraiso_scalar scalar_of(T entry) {
  if constexpr (std::is_floating_point_v<T>) {
    return {.real = entry};
  } else {
    return {.integer = entry};
  }
}

template <class T>
T entry_of(paraiso_scalar value) {
  return std::is_floating_point_v<T> ? static_cast<T>(value.real) : static_cast<T>(value.integer);
}

/// A loop's body has arrays of its own, so only a block's own fills can touch the ghosts of fields.
inline bool touches_ghosts(const RoutineInfo& routine) {
  return std::any_of(routine.tasks.begin(), routine.tasks.end(),
                     [](const Task& task) { return task.fill != nullptr; });
}

// A solver has the first unless PARAISO_WITHOUT_CPU is defined, and the second if PARAISO_WITH_GPU is.
[[nodiscard]] std::unique_ptr<paraiso_solver> make_cpu_engine(const paraiso_settings& settings);
[[nodiscard]] std::unique_ptr<paraiso_solver> make_gpu_engine(const paraiso_settings& settings);

}  // namespace paraiso::runtime
