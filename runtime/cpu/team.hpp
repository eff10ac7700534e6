// The OpenMP threads that help one caller.
//
// A parallel region ends in a barrier, which waits for each thread to get a core, and on a shared machine
// that takes milliseconds. So the helpers stay in one region, which a thread of its own opens. The caller
// waits only for parts that a helper has begun, and does the others itself.
#pragma once

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "runtime/plan/description.hpp"

namespace paraiso::runtime {

/// How far ahead lies the next thread whose parts a helper takes. Only the caller looks at all.
constexpr int next_victim(int distance, bool is_caller) {
  return is_caller || distance == 0 ? distance + 1 : 2 * distance;
}

class Team {
 public:
  struct Job {
    void (*run)(const void* context, Index part, int thread);
    const void* context;
  };

  /// All the solvers that one thread calls share it. A forked child gets a new one.
  [[nodiscard]] static Team& of_caller(int threads);

  explicit Team(int threads);
  Team(const Team&) = delete;
  ~Team();

  /// The caller is thread 0.
  void share(Index parts, const Job& job);

 private:
  /// The end is in the upper half, so that a helper who comes late takes a part of the present job or none.
  struct alignas(kCacheLine) Queue {
    std::atomic<std::uint64_t> next_and_end;
  };

  [[nodiscard]] int size() const { return static_cast<int>(queues_.size()); }
  void host(int callers_place);
  void help(int thread);
  void take_parts(int thread);

  std::vector<Queue> queues_;
  const bool spins_;
  Job job_{};
  std::atomic<int> has_ended_ = 0;
  alignas(kCacheLine) std::atomic<unsigned> jobs_ = 0;
  alignas(kCacheLine) std::atomic<unsigned> parts_left_ = 0;
  std::thread host_;
};

}  // namespace paraiso::runtime
