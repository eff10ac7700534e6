// Shares the time of steps among their phases, for paraiso_time_parts.
#pragma once

#include <chrono>
#include <utility>

#include "runtime/exec/engine.hpp"

namespace paraiso::runtime {

class PhaseTimer {
 public:
  explicit PhaseTimer(Engine& engine) : engine_(engine) {}

  /// Null stops it.
  void add_to(double* seconds) { seconds_ = seconds; }

  /// The time so far belongs to nothing.
  void start() {
    if (seconds_ != nullptr) last_ = Clock::now();
  }

  /// The time since the last phase ended belongs to this one.
  void end_phase(int phase) {
    if (seconds_ == nullptr) return;
    engine_.pull();
    const Clock::time_point now = Clock::now();
    seconds_[phase] += std::chrono::duration<double>(now - std::exchange(last_, now)).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  Engine& engine_;
  double* seconds_ = nullptr;
  Clock::time_point last_;
};

}  // namespace paraiso::runtime
