// Shares the time of steps among their parts, for paraiso_time_parts.
#pragma once

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "runtime/plan/description.hpp"

namespace paraiso::runtime {

class PhaseTimer {
 public:
  explicit PhaseTimer(const RoutineInfo& step) { list_kernels(step); }

  [[nodiscard]] int parts() const { return PARAISO_FIRST_KERNEL + static_cast<int>(kernels_.size()); }
  /// Null stops it.
  void add_to(double* seconds) { seconds_ = seconds; }
  [[nodiscard]] bool is_on() const { return seconds_ != nullptr; }

  /// The time so far belongs to nothing.
  void start() {
    if (is_on()) last_ = Clock::now();
  }

  /// The time since the last lap belongs to this part.
  void lap(int part) {
    if (!is_on()) return;
    const Clock::time_point now = Clock::now();
    seconds_[part] += std::chrono::duration<double>(now - std::exchange(last_, now)).count();
  }

  /// Of the pass that starts with this kernel.
  [[nodiscard]] int part_of(const KernelInfo* kernel) const {
    const auto found = is_on() ? std::find(kernels_.begin(), kernels_.end(), kernel) : kernels_.end();
    return found == kernels_.end() ? PARAISO_OTHER_WORK
                                   : PARAISO_FIRST_KERNEL + static_cast<int>(found - kernels_.begin());
  }

 private:
  using Clock = std::chrono::steady_clock;

  void list_kernels(const RoutineInfo& routine) {
    for (const Task& task : routine.tasks) {
      if (task.kernel != nullptr) kernels_.push_back(task.kernel);
      if (task.repeat != nullptr) list_kernels(*task.repeat->body);
    }
  }

  std::vector<const KernelInfo*> kernels_;
  double* seconds_ = nullptr;
  Clock::time_point last_;
};

}  // namespace paraiso::runtime
