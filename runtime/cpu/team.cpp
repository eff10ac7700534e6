#include "runtime/cpu/team.hpp"

#include <omp.h>
#include <pthread.h>
#include <strings.h>

#include <chrono>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "runtime/plan/decomposition.hpp"

namespace paraiso::runtime {
namespace {

using TeamClock = std::chrono::steady_clock;

/// After this, being woken adds little to a wait, and the core may be wanted by the thread that is waited
/// for.
constexpr std::chrono::microseconds kSpinning{200};
constexpr int kHalf = 32;

thread_local std::unique_ptr<Team> own_team;

bool is_told_to_sleep() {
  const char* policy = std::getenv("OMP_WAIT_POLICY");
  return policy != nullptr && strcasecmp(policy, "passive") == 0;
}

void relax() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

/// Gives the new value.
unsigned wait_for_change(const std::atomic<unsigned>& word, unsigned old, bool spins) {
  for (const auto end = TeamClock::now() + kSpinning; spins && word == old && TeamClock::now() < end;)
    relax();
  word.wait(old);
  return word;
}

}  // namespace

Team& Team::of_caller(int threads) {
  // A child has none of its parent's other threads, so it can neither use them nor end them.
  [[maybe_unused]] static const int kForgetsAtFork =
      pthread_atfork(nullptr, nullptr, [] { [[maybe_unused]] const Team* lost = own_team.release(); });
  if (!own_team || own_team->size() != threads) own_team = std::make_unique<Team>(threads);
  return *own_team;
}

Team::Team(int threads) : queues_(threads), spins_(!is_told_to_sleep()) {
  try {
    host_ = std::thread(&Team::host, this, omp_get_place_num());
  } catch (const std::system_error&) {
    throw Refusal{PARAISO_NO_MEMORY, "the system refused another thread"};
  }
}

Team::~Team() {
  has_ended_ = 1;
  has_ended_.notify_all();
  ++jobs_;
  jobs_.notify_all();
  host_.join();
}

/// The member that is bound to the caller's place stands aside.
void Team::host(int callers_place) {
  const int shift = std::max(omp_get_place_num() - callers_place, 0);
#pragma omp parallel num_threads(size())
  {
    const int thread = (omp_get_thread_num() + shift) % size();
    thread == 0 ? has_ended_.wait(0) : help(thread);
  }
}

void Team::help(int thread) {
  for (unsigned seen = jobs_; has_ended_ == 0; seen = wait_for_change(jobs_, seen, spins_))
    take_parts(thread);
}

void Team::take_parts(int thread) {
  const auto is_part = [](std::uint64_t entry) { return static_cast<std::uint32_t>(entry) < entry >> kHalf; };
  unsigned done = 0;
  for (int distance = 0; distance < size(); distance = next_victim(distance, thread == 0)) {
    std::atomic<std::uint64_t>& queue = queues_[(thread + distance) % size()].next_and_end;
    while (is_part(queue.load(std::memory_order_relaxed))) {
      const std::uint64_t entry = queue++;
      if (!is_part(entry)) break;
      job_.run(job_.context, static_cast<std::uint32_t>(entry), thread);
      ++done;
    }
  }
  if (done > 0 && parts_left_.fetch_sub(done) == done) parts_left_.notify_one();
}

void Team::share(Index parts, const Job& job) {
  job_ = job;
  parts_left_.store(parts, std::memory_order_relaxed);
  for (int thread = 0; thread < size(); ++thread) {
    queues_[thread].next_and_end.store(parts * thread / size() + ((parts * (thread + 1) / size()) << kHalf),
                                       std::memory_order_release);
  }
  ++jobs_;
  jobs_.notify_all();
  take_parts(0);
  for (unsigned left = parts_left_; left > 0;) left = wait_for_change(parts_left_, left, spins_);
}

}  // namespace paraiso::runtime
