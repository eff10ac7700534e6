// The order of a routine's work on one rank: its passes over memory, the fills between them, and the
// exchanges.
//
// An exchange fetches entries from their owners, at their true coordinates and ahead of the fills. Everything
// up to the next exchange is then computed on the rank's own box and as much around it as later work reads.
// So a wide halo repeats the very work of the neighbours, and walls and seams need no second meaning.
//
// Solvers, the tuner and the GPU's marches all get their passes from here.
#pragma once

#include "runtime/plan/tasks.hpp"

namespace paraiso::runtime {

/// One thing that the executor does.
struct Action {
  enum class Kind { Evaluate, Repeat, Collect, Lines, Descent, Points, Exchange, Refill, Borders, Pass };

  Kind kind = Kind::Evaluate;
  Stretch stretch;
  int step = 0;      ///< Of a time block: whose uniforms it sees.
  Margins region{};  ///< How far beyond the rank's own box it works.
  /// Of an exchange and the pass after it: that the pass starts before the halos are in.
  bool overlaps = false;
  Margins reach{};  ///< Of such a pass.
  std::vector<Halo> halos;

  /// Whether what it writes is right on the rank's own box alone.
  [[nodiscard]] bool spoils_halos() const {
    return kind == Kind::Repeat || kind == Kind::Lines || kind == Kind::Descent;
  }
};

/// Runs of a routine, one after another. Only the rank's own entries are right before the first and after the
/// last. It may be left after any run.
struct RunPlan {
  std::vector<std::vector<Action>> runs;
  Margins depth{};                  ///< Of all that it reads or computes.
  std::array<int, 3> least_part{};  ///< The thickness that it needs along each split axis.
};

/// The steps in one time block of the routine: as many as are wanted, or 0 if it cannot be blocked in time.
[[nodiscard]] int block_steps(const Description& description, const RoutineInfo& routine, Index wanted);

/// One run of the routine, without exchanges. If `steps` is not 0, one pass takes so many steps, whose
/// uniform work has been done before. With `whole_rows`, a pass also takes the fills along x that follow it.
[[nodiscard]] std::vector<Action> cut_into_actions(const RoutineInfo& routine, int stages, int steps,
                                                   bool whole_rows);

/// With `corners`, halos are whole boxes, as they always are if the routine may fail: then no entry that it
/// computes on may hold rubbish.
[[nodiscard]] RunPlan plan_runs(const Description& description, const paraiso_settings& settings,
                                const RoutineInfo& routine, int steps, bool corners = false);

}  // namespace paraiso::runtime
