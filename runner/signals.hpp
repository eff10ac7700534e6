// Signals that ask a run for a checkpoint.
#pragma once

namespace paraiso::runner {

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
