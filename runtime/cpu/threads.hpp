// How a rank's threads share work.
#pragma once

#include <omp.h>

#include <vector>

#include "runtime/math/subnormals.hpp"
#include "runtime/plan/description.hpp"

namespace paraiso::runtime {

/// Waking the other threads costs about as much as filling or copying this many entries.
constexpr Index kLeastSharedWork = 2048;

class Threads {
 public:
  Threads(int count, bool flush_subnormals) : queues_(count), flush_subnormals_(flush_subnormals) {}

  [[nodiscard]] int count() const { return static_cast<int>(queues_.size()); }
  /// Into how many parts to cut work on so many entries.
  [[nodiscard]] Index parts_for(Index entries) const { return entries < kLeastSharedWork ? 1 : count(); }

  /// Calls `work(part, thread)` for each part. Each thread starts on an equal run of them, whose memory it
  /// touched first, and then helps the others, since cores seldom run equally fast. Thread 0 is the caller.
  template <class Work>
  void share(Index parts, const Work& work);

 private:
  struct alignas(kCacheLine) Queue {
    Index next;
    Index end;
  };

  std::vector<Queue> queues_;
  bool flush_subnormals_;
};

template <class Work>
void Threads::share(Index parts, const Work& work) {
  const int threads = count();
  // A team of any other size than all threads or one would make OpenMP end threads and start them again.
  if (parts <= 1 || threads == 1) {
    for (Index part = 0; part < parts; ++part) work(part, 0);
    return;
  }
  for (int thread = 0; thread < threads; ++thread)
    queues_[thread] = {parts * thread / threads, parts * (thread + 1) / threads};
#pragma omp parallel num_threads(threads)
  {
    const math::SubnormalMode mode(flush_subnormals_);
    const int thread = omp_get_thread_num();
    for (int turn = 0; turn < threads; ++turn) {
      Queue& queue = queues_[(thread + turn) % threads];
      while (__atomic_load_n(&queue.next, __ATOMIC_RELAXED) < queue.end) {
        const Index part = __atomic_fetch_add(&queue.next, 1, __ATOMIC_RELAXED);
        if (part < queue.end) work(part, thread);
      }
    }
  }
}

}  // namespace paraiso::runtime
