// The order of a routine's work on one rank: its passes over memory, the fills between them, and the
// exchanges.
//
// An exchange fetches entries from their owners, at their true coordinates and ahead of the fills. Everything
// up to the next exchange is then computed on the rank's own box and as much around it as later work reads.
// So a wide halo repeats the very work of the neighbours, and walls and seams need no second meaning.
//
// This depends on no grid size and on no generated code, so the tuner uses it too.
#pragma once

#include "runtime/plan/reach.hpp"

namespace paraiso::runtime {

/// What matters here of a task.
struct Job {
  enum class Kind { Uniforms, Kernel, Fill, Copy, Loop };
  struct Read {
    int array;
    Reach reach;
  };

  Kind kind = Kind::Uniforms;
  std::vector<Read> reads;
  std::vector<int> writes;
  Margins box{};  ///< What it writes beyond the grid.
  bool ends_stage = false;
  bool reduces = false;
  // Of a fill.
  Bound bound = Bound::Ghost;
  int axis = 0;
  int depth = 0;
  bool follows_rows = false;
};

struct Outline {
  std::vector<Job> jobs;
  std::vector<Job> refills;  ///< Of the step: the fills along x that it expects from the step before.
  std::vector<int> renaming;
  int arrays = 0;
  Margins extra{};  ///< Of the components.
  bool fuses = false;
  /// If so, no entry that it computes on may hold rubbish, so the corners are needed too.
  bool may_fail = false;
};

struct Choices {
  int stages = 1;  ///< In a pass.
  int steps = 0;   ///< If not 0, one pass takes so many steps, whose uniform work has been done before.
  int halo = 1;    ///< Stages between exchanges.
  bool whole_rows = true;
  bool overlap = false;
  Axes split{};
  Margins margins{};  ///< Of every array.
};

struct Move {
  enum class Kind { Uniforms, Loop, Exchange, Refill, Borders, Pass };

  Kind kind = Kind::Uniforms;
  int first = 0;  ///< Of its jobs.
  int last = 0;
  int step = 0;      ///< Of a time block: whose uniforms it sees.
  Margins region{};  ///< How far beyond the rank's own box it works.
  bool overlaps =
      false;        ///< Of an exchange and the pass after it: that the pass starts before the halos are in.
  Margins reach{};  ///< Of such a pass.
  std::vector<Halo> halos;
};

/// Runs of a routine, one after another. Only the rank's own entries are right before the first and after the
/// last. It may be left after any run.
struct RunPlan {
  std::vector<std::vector<Move>> turns;
  Margins depth{};                  ///< Of all that it reads or computes.
  std::array<int, 3> least_part{};  ///< The thickness that it needs along each split axis.
};

[[nodiscard]] RunPlan plan_runs(const Outline& outline, const Choices& choices);

}  // namespace paraiso::runtime
