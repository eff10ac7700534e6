// A solver with the memory that it owns, and the running of its routines.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "runtime/cpu/sweep.hpp"
#include "runtime/cpu/tables.hpp"
#include "runtime/exec/guesses.hpp"
#include "runtime/exec/phase_timer.hpp"

namespace paraiso::runtime {

class Instance : public Solver {
 public:
  /// Whatever allocates, here or below, throws OutOfMemory or std::bad_alloc if it cannot. This may throw
  /// TooThin.
  explicit Instance(const paraiso_settings& settings);

  [[nodiscard]] const Decomposition& decomposition() const { return decomposition_; }
  [[nodiscard]] const Arrays& arrays() const { return arrays_; }
  [[nodiscard]] Tables& own_tables() { return tables_; }
  [[nodiscard]] Buffer& scratch_of(const void* owner) { return scratch_[owner]; }

  /// Afterwards all ranks know of any failure.
  void run(const RoutineInfo& routine);
  /// The same for a whole step.
  void take_step();
  /// For when the fields have changed since the last step, or their ghosts have.
  void prepare_to_step();

  /// Does only the uniform work of a step, and keeps it as number `slot` of the next time block.
  void evaluate_step(int slot);
  /// Does the rest of the first `count` of them.
  void sweep_steps(int count);

  PhaseTimer timer{kDescription.step_routine()};

 private:
  /// A move, with what it needs once it has been prepared.
  struct Action {
    Move move;
    const Sweep* sweep = nullptr;
    std::unique_ptr<Exchange> exchange;
    std::vector<Region> boxes;      ///< Of fills and copies: all, or the core while halos travel.
    std::vector<Region> rim_boxes;  ///< The rest.
  };
  struct Turn {
    std::vector<Action> actions;
    bool is_prepared = false;
  };
  struct Course {
    const RoutineInfo* routine = nullptr;
    int steps = 0;
    std::vector<Turn> turns;
    std::size_t next_turn = 0;
  };

  void tabulate_coordinates();
  void reserve_scalars();
  void allocate_arrays();
  Course& course_for(const RoutineInfo& routine, bool repeats, int steps);
  const Sweep& sweep_for(const Stretch& stretch, const Coverage& coverage);
  void prepare(const Course& course, Turn& turn);

  /// If the guess is wrong, it leaves the state as it was.
  [[nodiscard]] bool try_guess(const RoutineInfo& guess);
  void take_turn(Course& course, int slot, int depth);
  void run_pass(const Course& course, const Action* exchange, const Action& pass, int slot, int depth);
  void run_fills(const RoutineInfo& routine, const Move& move, const std::vector<Region>& boxes, int slot,
                 int depth);
  void evaluate(const RoutineInfo& routine, int first, int last, int slot);
  void repeat(const RepeatInfo& loop, int depth);
  void agree_on_failure();
  char* uniforms(int slot) { return uniforms_.data() + slot * uniform_stride; }

  paraiso_settings settings_;
  Decomposition decomposition_;
  Arrays arrays_;
  Tables tables_;
  Threads threads_;
  std::vector<Workspace> workspaces_;
  Buffer outbox_;  ///< These two are for the exchanges that overlap a pass.
  Buffer inbox_;
  Grid grid_{*this, settings_, decomposition_.subdomain(), threads_, arrays_, workspaces_};
  std::vector<std::unique_ptr<Sweep>> sweeps_;
  std::vector<std::unique_ptr<Course>> courses_;
  Course* stepping_ = nullptr;  ///< The one whose halos the fields hold.
  bool in_step_ = false;
  bool may_have_failed_alone_ = false;
  Guesses guesses_;
  std::vector<paraiso_scalar> scalars_;
  std::vector<Buffer> coordinate_tables_;
  std::map<const void*, Buffer> scratch_;
  Buffer uniforms_;
};

}  // namespace paraiso::runtime
