#include "runner/output/spool.hpp"

#include "toolchain/machine.hpp"

namespace paraiso::runner {
namespace {

/// Between costly commits.
constexpr double kCommitSeconds = 0.1;
/// What a job holds besides its data.
constexpr std::int64_t kJobBytes = 4096;

}  // namespace

Spool::Spool(Communicator& comm, std::int64_t room, std::function<bool()> commit)
    : comm_(comm),
      room_(static_cast<std::int64_t>(-comm.greatest(-static_cast<double>(room)))),
      commit_(std::move(commit)),
      worker_([this] { work(); }) {}

Spool::~Spool() {
  {
    const std::lock_guard lock(mutex_);
    stops_ = hurries_ = true;
  }
  changed_.notify_all();
  worker_.join();
}

void Spool::work() {
  toolchain::bind_thread(toolchain::this_machine().cpus);  // OpenMP may have bound its parent to one core
  std::unique_lock lock(mutex_);
  base::Deadline next_commit;
  while (!failure_) {
    const bool is_due = hurries_ ? queue_.empty() : base::Clock::now() >= next_commit;
    const bool commits = committed_ < ended_ && is_due;
    if (!commits && queue_.empty()) {
      if (stops_) return;
      committed_ < ended_ ? void(changed_.wait_until(lock, next_commit)) : changed_.wait(lock);
      continue;
    }
    Job job = commits ? [&] { next_commit = commit_() ? base::Clock::now() + base::seconds(kCommitSeconds) : next_commit; }
                      : std::move(queue_.front().job);
    lock.unlock();
    std::exception_ptr failure;
    try {
      std::exchange(job, {})();
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    if (commits) {
      committed_ = ended_;
    } else if (!failure) {
      bytes_ -= queue_.front().bytes;
      queue_.pop_front();
      ++ended_;
    }
    changed_.notify_all();
  }
}

void Spool::wait_until(const std::function<bool()>& holds) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || holds(); });
  if (failure_) std::rethrow_exception(failure_);
}

void Spool::wait_for_room(std::int64_t bytes) {
  wait_until([&] { return bytes_ == 0 || bytes_ + bytes <= room_; });
}

void Spool::add(Job job, std::int64_t bytes) {
  wait_for_room(bytes);
  {
    const std::lock_guard lock(mutex_);
    queue_.push_back({std::move(job), bytes + kJobBytes});
    bytes_ += queue_.back().bytes;
  }
  ++added_;
  changed_.notify_all();
}

void Spool::add_after_all(Job job) {
  comm_.size() == 1 ? add(std::move(job)) : void(held_.emplace_back(added_, std::move(job)));
}

void Spool::poll() {
  std::ptrdiff_t ready = 0;
  wait_until([&] {
    ready =
        std::ranges::find_if(held_, [&](const auto& each) { return each.first > ended_; }) - held_.begin();
    return true;
  });
  if (held_.empty()) return;
  for (ready = std::ptrdiff_t(-comm_.greatest(-static_cast<double>(ready))); ready > 0; --ready) {
    if (comm_.leads()) add(std::move(held_.front().second));
    held_.pop_front();
  }
}

void Spool::finish() {
  wait_until([&] { return queue_.empty(); });
  poll();
  wait_until([&] {
    hurries_ = committed_ < added_;
    changed_.notify_all();
    return !hurries_;
  });
  comm_.meet();
}

}  // namespace paraiso::runner
