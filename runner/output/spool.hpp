// Writes in the background, in order, while stepping goes on. Only the caller's thread talks to other ranks.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>

#include "base/process.hpp"
#include "runner/ranks/communicator.hpp"

namespace paraiso::runner {

/// After a job has failed, no other runs, and each of these calls throws its error.
class Spool {
 public:
  using Job = std::function<void()>;

  /// Waiting jobs may hold `room` bytes. `commit` shows the world what the jobs so far have written, and says
  /// whether that was costly. Then many quick jobs share the next call.
  Spool(Communicator& comm, std::int64_t room, std::function<bool()> commit);
  Spool(const Spool&) = delete;
  /// Ends this rank's own jobs.
  ~Spool();

  /// The same on all ranks.
  [[nodiscard]] std::int64_t room() const { return room_; }
  /// Waits until a job of so many bytes would fit, or be alone.
  void wait_for_room(std::int64_t bytes);
  void add(Job job, std::int64_t bytes = 0);

  // All ranks make these calls.
  /// The leader runs it, once every rank has ended its jobs so far.
  void add_after_all(Job job);
  /// Starts any of those that is due.
  void poll();
  /// Waits until all is written and committed.
  void finish();

 private:
  struct Entry {
    Job job;
    std::int64_t bytes = 0;
  };

  void work();
  void wait_until(const std::function<bool()>& holds);

  Communicator& comm_;
  std::int64_t room_;
  std::function<bool()> commit_;
  std::int64_t added_ = 0;
  std::deque<std::pair<std::int64_t, Job>> held_;  ///< Each with the number of jobs before it.

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Entry> queue_;
  std::int64_t bytes_ = 0;
  std::int64_t ended_ = 0;
  std::int64_t committed_ = 0;
  bool hurries_ = false;
  bool stops_ = false;
  std::exception_ptr failure_;
  std::thread worker_;
};

}  // namespace paraiso::runner
