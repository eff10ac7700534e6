// A solver on the processor's own cores.
#include <algorithm>
#include <cmath>

#include "runtime/cpu/instance.hpp"
#include "runtime/math/clock.hpp"

namespace paraiso::runtime {
namespace {

class CpuEngine final : public paraiso_solver {
 public:
  explicit CpuEngine(const paraiso_settings& settings) : solver_(settings) {}

  [[nodiscard]] const Decomposition& decomposition() const override { return solver_.decomposition(); }
  [[nodiscard]] PhaseTimer& timer() override { return solver_.timer; }

  void set_parameter(int number, paraiso_scalar value) override {
    solver_.parameters[number] = value;
    discard_what_steps_left();
  }

  void set_table(int number, const Table& shape, const double* values) override {
    discard_what_steps_left();
    solver_.own_tables().set(number, shape, values);
  }

  void get_box(int component, const Region& box, paraiso_scalar* values) override {
    visit_box(component, box, [&](const auto& entry) { *values++ = scalar_of(entry); });
  }

  void set_box(int component, const Region& box, const paraiso_scalar* values) override {
    discard_what_steps_left();
    visit_box(component, box, [&]<class T>(T& entry) { entry = entry_of<T>(*values++); });
  }

  [[nodiscard]] bool is_finite(int component, const Region& box) override {
    bool finite = true;
    visit_box(component, box, [&](const auto& entry) { finite &= std::isfinite(entry); });
    return finite;
  }

  [[nodiscard]] paraiso_clock clock() const override {
    return {solver_.time, solver_.time_step, next_time_step_, solver_.step_count};
  }

  void set_clock(const paraiso_clock& clock) override {
    solver_.time = clock.time;
    solver_.time_step = clock.last_time_step;
    solver_.step_count = clock.step_count;
    discard_what_steps_left();
  }

  void run_block(int block, paraiso_scalar* results) override {
    solver_.first_failure = kNoFailure;
    run(kDescription.routines[block]);
    std::copy_n(solver_.results, kDescription.routines[block].result_count, results);
  }

  [[nodiscard]] bool step(Index steps, double until, bool land, double pause) override {
    solver_.first_failure = kNoFailure;
    for (int taken = 1; steps > 0 && taken > 0 && solver_.time < std::min(until, pause); steps -= taken) {
      if (!knows_next_time_step_) {
        run(kDescription.routines[kDescription.time_step_block]);
        next_time_step_ = solver_.results[0].real;
        knows_next_time_step_ = true;
      }
      if (!math::is_valid_time_step(next_time_step_)) return false;
      taken = take_steps(steps, until, land, pause);
    }
    return true;
  }

  [[nodiscard]] std::optional<paraiso_failure> last_failure() const override {
    return solver_.first_failure == kNoFailure ? std::nullopt : std::optional(solver_.failure);
  }

 private:
  /// Calls `visit` with a reference to each entry of the box, in the entry's own type.
  template <class Visit>
  void visit_box(int component, const Region& box, const Visit& visit) {
    if (volume(box) == 0) return;
    if (kDescription.components[component].uniform) return visit(solver_.uniform_fields[component].integer);
    const Pool pool = solver_.arrays().pool(component);
    const View view = solver_.arrays().view(component, box.begin[0]);
    const Index stride = entry_stride(pool) / entry_bytes(pool);
    with_entry_type(kDescription, pool, [&]<class T>(T) {
      for (Index k = box.begin[2]; k < box.end[2]; ++k) {
        for (Index j = box.begin[1]; j < box.end[1]; ++j) {
          T* row = reinterpret_cast<T*>(view.row(j, k));
          for (Index i = box.begin[0]; i < box.end[0]; ++i) visit(row[i * stride]);
        }
      }
    });
  }

  void discard_what_steps_left() { knows_next_time_step_ = has_ghosts_ = false; }

  void run(const RoutineInfo& routine) {
    solver_.run(routine);
    if (routine.changes_fields) discard_what_steps_left();
    if (touches_ghosts(routine)) has_ghosts_ = false;
  }

  /// Takes up to `most` steps in one time block, and returns how many. None means that none is due.
  int take_steps(Index most, double until, bool land, double pause) {
    const RoutineInfo& step = kDescription.step_routine();
    const bool gives_time_step = (step.in_full == nullptr ? step : *step.in_full).result_count > 0;
    const int time_block = decomposition().time_block();
    int taken = 0;
    while (taken < std::min<Index>(most, time_block) && solver_.time < std::min(until, pause) &&
           knows_next_time_step_ && math::is_valid_time_step(next_time_step_) &&
           solver_.first_failure == kNoFailure) {
      const math::NextStep next = math::next_step(solver_.time, next_time_step_, until, land);
      if (next.due) {
        if (!has_ghosts_) solver_.prepare_to_step();
        has_ghosts_ = true;
        solver_.time_step = next.length;
        time_block > 1 ? solver_.evaluate_step(taken) : solver_.take_step();
        if (gives_time_step) next_time_step_ = solver_.results[0].real;
        ++solver_.step_count;
        ++taken;
      }
      // The step took the next time to be this sum.
      knows_next_time_step_ =
          next.due && next.end == solver_.time + next.length && !kDescription.time_step_stands_apart;
      solver_.time = next.end;
    }
    if (time_block > 1 && taken > 0) solver_.sweep_steps(taken);
    return taken;
  }

  Instance solver_;
  // What a step leaves for the next. Setting anything discards both.
  double next_time_step_ = 0;
  bool knows_next_time_step_ = false;
  bool has_ghosts_ = false;
};

}  // namespace

std::unique_ptr<paraiso_solver> make_cpu_engine(const paraiso_settings& settings) {
  return std::make_unique<CpuEngine>(settings);
}

}  // namespace paraiso::runtime
