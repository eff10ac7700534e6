// What a back end provides to the executor: memory, and the means to do each kind of task.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <type_traits>

#include "runtime/exec/clock_tasks.hpp"
#include "runtime/exec/failure_order.hpp"
#include "runtime/plan/array_list.hpp"
#include "runtime/plan/boxes.hpp"
#include "runtime/plan/decomposition.hpp"
#include "runtime/plan/levels.hpp"
#include "runtime/plan/profiles.hpp"

namespace paraiso::runtime {

/// One exchange of halos.
class Exchange {
 public:
  virtual ~Exchange() = default;

  /// Work after this may change the rank's own entries.
  virtual void start() = 0;
  /// Keeps the messages moving.
  virtual void poll() const {}
  /// Work after this finds the halos.
  virtual void finish() = 0;
};

/// One pass over memory. The uniforms of its step s are in the s-th slot after `uniforms`.
class Pass {
 public:
  virtual ~Pass() = default;

  /// Does what needs no halo, if the pass overlaps an exchange.
  virtual void start(char* uniforms, const Exchange* travelling) = 0;
  /// Does the rest.
  virtual void finish(char* uniforms) = 0;
  /// If it reduces: puts the totals of all ranks among the uniforms.
  virtual void conclude(char* uniforms) = 0;
};

/// By axis, the taps of each entry of a box.
using Stencils = std::array<std::vector<math::Taps>, 3>;

/// Computes a box of an array from an array of another grid.
class Resampling {
 public:
  virtual ~Resampling() = default;
  virtual void run(int from, int to) = 0;
};

/// Anything here may throw a Refusal or std::bad_alloc. Arguments have been checked.
class Engine {
 public:
  virtual ~Engine() = default;

  /// These three are the host's. On a GPU they are copies, which may change only between `pull` and `push`.
  [[nodiscard]] virtual SolverState& state() = 0;
  /// Parameters, uniform fields and results, in that order.
  [[nodiscard]] virtual paraiso_scalar* scalars() = 0;
  [[nodiscard]] virtual RankedFailure failure() const = 0;
  virtual void set_failure(const RankedFailure& failure) = 0;

  [[nodiscard]] virtual ArrayList& arrays() = 0;
  [[nodiscard]] virtual char* uniforms(int slot) = 0;
  /// `shape` has no entries yet.
  virtual void set_table(int number, const Table& shape, const double* values) = 0;
  // These three are for arrays and profile fields, and boxes that are not empty.
  virtual void get_box(int component, const Region& box, paraiso_scalar* values) = 0;
  virtual void set_box(int component, const Region& box, const paraiso_scalar* values) = 0;
  [[nodiscard]] virtual bool is_finite(int component, const Region& box) = 0;
  /// As the C interface has it.
  [[nodiscard]] virtual char* locate(int /*array*/, const Region& /*box*/, Index* /*strides*/) {
    return nullptr;
  }

  [[nodiscard]] virtual std::shared_ptr<Pass> prepare_pass(const Action& action) = 0;
  [[nodiscard]] virtual std::unique_ptr<Exchange> prepare_exchange(const Action& action) = 0;
  /// `source` is of the same solver, and the rank holds all that the taps name.
  [[nodiscard]] virtual std::unique_ptr<Resampling> prepare_resampling(Engine& source, const Stencils& taps,
                                                                       const Region& box) = 0;
  /// For a coarser grid. It reads this one's parameters, uniform fields and tables, and never halts.
  [[nodiscard]] virtual std::unique_ptr<Engine> make_coarser(const Decomposition& grid) = 0;
  /// Neither of these two does anything once the state has halted.
  virtual void advance_clock(ClockTask task, int argument) = 0;
  virtual void evaluate(const Task& task, char* uniforms) = 0;
  /// One copy, or fills along one axis.
  virtual void run_borders(std::span<const Task> tasks, const Boxes& boxes, const char* uniforms) = 0;

  /// Neither of these two does anything once the state has halted.
  virtual void run_box_work(const BoxWork& work, const Region& box, const char* uniforms) = 0;
  virtual void collect(const CollectInfo& info) = 0;

  /// On the entries or points from 0 up to `count`, unless the state has halted. It finds its arrays around
  /// the rank's own box.
  virtual void run_point_work(const BoxWork& work, Index count, const char* uniforms) = 0;
  /// In the engine's memory.
  [[nodiscard]] virtual char* profile_origin(int profile) = 0;

  /// The engine's own memory. The copies wait for all that is queued.
  [[nodiscard]] virtual std::shared_ptr<char> allocate(Index bytes) {
    return {static_cast<char*>(::operator new(bytes)), [](char* memory) { ::operator delete(memory); }};
  }
  virtual void upload(char* to, const void* from, Index bytes) {
    std::copy_n(static_cast<const char*>(from), bytes, to);
  }
  virtual void download(void* to, const char* from, Index bytes) {
    std::copy_n(from, bytes, static_cast<char*>(to));
  }

  /// Whether work is only queued. If so, none of it does anything once the state has halted.
  [[nodiscard]] virtual bool is_asynchronous() const { return false; }
  virtual void push() {}
  /// Waits for all that is queued.
  virtual void pull() {}
  /// As the C interface has them.
  virtual void share(Index parts, paraiso_work work, void* context) {
    for (Index part = 0; part < parts; ++part) work(context, part);
  }
  virtual void start_loop_timers() {}
  virtual void stop_loop_timers(double* /*shares*/) {}
  /// By a GPU's own clock.
  virtual void start_stopwatch() {}
  [[nodiscard]] virtual double stop_stopwatch() { return 0; }
};

/// For an engine's constructor. `scalars` is where generated code will find them.
void start_state(SolverState& state, const Decomposition& grid, paraiso_scalar* scalars);
void share_state(SolverState& coarser, const SolverState& finer);

/// As generated code reads them, if their block is at `memory`.
[[nodiscard]] std::vector<Profile> profiles_at(const Description& description, const ProfileLayout& layout,
                                               char* memory);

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

// A solver has the first unless PARAISO_WITHOUT_CPU is defined, and the second if PARAISO_WITH_GPU is.
[[nodiscard]] std::unique_ptr<Engine> make_cpu_engine(const Decomposition& grid);
[[nodiscard]] std::unique_ptr<Engine> make_gpu_engine(const Decomposition& grid);
// These come with the second. Neither fails: a GPU's faults are told by the work on it.
[[nodiscard]] int current_gpu();
void restore_gpu(int gpu);

}  // namespace paraiso::runtime
