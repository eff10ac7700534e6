// How a rank's threads share work.
#pragma once

#include <omp.h>

#include "runtime/cpu/team.hpp"
#include "runtime/math/subnormals.hpp"

namespace paraiso::runtime {

/// Waking the other threads costs about as much as filling or copying this many entries.
constexpr Index kLeastSharedWork = 2048;

class Threads {
 public:
  Threads(int count, bool flush_subnormals) : count_(count), flush_subnormals_(flush_subnormals) {}

  [[nodiscard]] int count() const { return count_; }
  /// Into how many parts to cut work on so many entries.
  [[nodiscard]] Index parts_for(Index entries) const { return entries < kLeastSharedWork ? 1 : count(); }

  /// Calls `work(part, thread)` for each part. Each thread starts on an equal run of them, whose memory it
  /// touched first, and then helps the others, since cores seldom run equally fast. Thread 0 is the caller.
  template <class Work>
  void share(Index parts, const Work& work) const;

 private:
  int count_;
  bool flush_subnormals_;
};

template <class Work>
void Threads::share(Index parts, const Work& work) const {
  // A caller's own parallel region has taken the cores.
  if (parts <= 1 || count_ == 1 || omp_in_parallel() != 0) {
    for (Index part = 0; part < parts; ++part) work(part, 0);
    return;
  }
  const auto in_mode = [&](Index part, int thread) {
    const math::SubnormalMode mode(flush_subnormals_);
    work(part, thread);
  };
  const auto run = [](const void* context, Index part, int thread) {
    (*static_cast<decltype(&in_mode)>(context))(part, thread);
  };
  Team::of_caller(count_).share(parts, {run, &in_mode});
}

}  // namespace paraiso::runtime
