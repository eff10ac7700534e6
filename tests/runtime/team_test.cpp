#include "runtime/cpu/team.hpp"

#include <gtest/gtest.h>

#include "runtime/cpu/threads.hpp"

namespace paraiso::runtime {
namespace {

TEST(Team, DoesEachPartOnceAndGivesNoTwoThreadsOneNumber) {
  constexpr int kThreads = 7;
  std::array<std::atomic<int>, kThreads> at_work{};
  for (int job = 0; job < 3000; ++job) {
    std::vector<int> done(job % 40);
    Threads(kThreads, false).share(std::ssize(done), [&](Index part, int thread) {
      done[part] += ++at_work.at(thread);
      --at_work[thread];
    });
    ASSERT_EQ(done, std::vector(done.size(), 1));
  }
}

/// Each part waits for the other, so this ends only if two threads take them.
TEST(Team, HasHelpers) {
  std::atomic<int> begun = 0;
  std::array<std::thread::id, 2> takers;
  Threads(2, false).share(2, [&](Index part, int) {
    for (++begun; begun < 2;) std::this_thread::yield();
    takers[part] = std::this_thread::get_id();
  });
  EXPECT_NE(takers[0], takers[1]);
}

TEST(Team, HelpersReadFewQueues) {
  const auto looks = [](bool is_caller) {
    int count = 0;
    for (int distance = 0; distance < 128; distance = next_victim(distance, is_caller)) ++count;
    return count;
  };
  EXPECT_EQ(looks(false), 1 + 7);
  EXPECT_EQ(looks(true), 128);
}

}  // namespace
}  // namespace paraiso::runtime
