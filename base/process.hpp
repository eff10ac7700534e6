// A child process, which does not outlive its owner.
#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace paraiso::base {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;
constexpr Deadline kNoDeadline = Deadline::max();

[[nodiscard]] inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}
[[nodiscard]] inline Clock::duration seconds(double count) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(count));
}

/// From now on, Ctrl-C does not end the program. It makes every deadline count as passed.
void catch_interrupts();
[[nodiscard]] bool catches_interrupts();
[[nodiscard]] bool is_interrupted();
[[nodiscard]] inline bool has_passed(Deadline deadline) {
  return is_interrupted() || Clock::now() >= deadline;
}

/// As SIGHUP is under `nohup`.
[[nodiscard]] bool is_ignored(int signal);

/// Runs a launcher of ranks to its end, and returns its status. Each launcher treats signals in its own way,
/// but all hand their input to the first rank. So SIGUSR1 goes on as a line, and so do SIGINT, SIGHUP and
/// SIGTERM, as SIGTERM. A second SIGINT ends the launcher.
[[nodiscard]] int supervise(const std::vector<std::string>& command);
/// A rank whose launcher has died would otherwise go on writing for a second or so.
void end_with_parent();
/// From now on, such a line on the standard input raises its signal.
void obey_supervisor();
/// The ranks can then all end with 0, of which no launcher complains.
void tell_supervisor(int status);

/// For when MPI has started.
void forbid_forks();
[[nodiscard]] bool may_fork();

class Process {
 public:
  struct Ending {
    int status = 0;      ///< 128 + n after signal n.
    std::string output;  ///< Standard output and error.
  };

  /// Runs `work` in a copy of this process, which must never have started a thread. Its value is the status.
  explicit Process(const std::function<int()>& work);
  /// Runs a program from an argument vector, never through a shell. One that is not found has status 127.
  explicit Process(const std::vector<std::string>& command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// Nothing if the deadline comes first.
  [[nodiscard]] std::optional<Ending> wait(Deadline deadline = kNoDeadline);

  /// Its next line of output. Nothing if it ends first, or the deadline does.
  [[nodiscard]] std::optional<std::string> read_line(Deadline deadline);
  /// Stops all its threads, even those that spin.
  void pause() const;
  /// Lets it go on, and sends a line to its standard input.
  void resume(const std::string& line = "") const;

 private:
  void adopt(const std::array<int, 2>& ends);
  /// Adds to `output_`. False at the end of the output, or at the deadline.
  bool read_more(Deadline deadline);

  pid_t id_ = -1;
  int channel_ = -1;
  std::string output_;
  bool ended_ = false;
};

/// Empty if the variable is not set.
[[nodiscard]] std::string environment(const char* name);

}  // namespace paraiso::base
