// The run loop, and the signals that ask it for a checkpoint.
#pragma once

#include <functional>
#include <optional>

#include "runner/checks.hpp"
#include "runner/solver.hpp"

namespace paraiso::runner {

struct Progress {
  Moment now;
  std::int64_t steps_taken = 0;    ///< Since the start or the restart.
  double stepping_seconds = 0;     ///< Boundaries and the time step's reduction included.
  std::optional<double> fraction;  ///< Of what was left of the run then, if its end can be foreseen.
  double other_seconds = 0;        ///< Of outputs, logs and checks, once it has ended.
};

/// The seconds that the slowest rank takes, so that all can decide alike by them.
double timed(Communicator& comm, const std::function<void()>& work);

/// By the problem's stopping rule. All ranks must ask.
[[nodiscard]] bool has_steps_left(Solver& solver);

class Recorder;

/// Steps an initialised solver until its problem's stopping rule says to end, and calls `report` at least
/// about ten times a second. Throws RunError if a `check` fails, or a field or the time step stops being
/// finite. With a recorder, a signal gets a checkpoint, and one that stops the run then throws RanksError.
/// `pace` is asked before each batch for the most steps in it, and may wait. If it gives 0, the run
/// breaks off with a sound state, and the recorder is left open.
Progress run_to_end(Solver& solver, Notes notes, Recorder* recorder = nullptr,
                    const std::function<void(const Progress&)>& report = {},
                    const std::function<std::int64_t(const Progress&)>& pace = {});

[[nodiscard]] inline double cell_updates_per_second(const vvm::Problem& problem, std::int64_t steps,
                                                    double seconds) {
  return steps > 0 && seconds > 0
             ? static_cast<double>(problem.cell_count()) * static_cast<double>(steps) / seconds
             : 0;
}

/// From now on, SIGUSR1 only notes a request.
void note_checkpoint_requests();
/// Whether one has come since the last call.
[[nodiscard]] bool take_checkpoint_request();

/// While it lives, SIGINT, SIGTERM, SIGHUP and SIGXCPU only note that the run should stop. So does SIGUSR2,
/// which counts as SIGTERM: `mpirun` passes it on, where it would follow the others with SIGKILL. A second
/// SIGINT ends the program at once.
class StopRequests {
 public:
  StopRequests();
  StopRequests(const StopRequests&) = delete;
  ~StopRequests();

  /// If a SIGINT has not been looked at after so many seconds, that ends the program. 0 is never. Whoever
  /// sends another signal has a deadline of their own, and a step may end before it.
  static void set_patience(unsigned seconds);
  /// The signal, or 0.
  [[nodiscard]] static int look();
};

}  // namespace paraiso::runner
