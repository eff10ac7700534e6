// Runs a block's threads as fibers. Each goes on until it meets a barrier or a shuffle, or ends.
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <cstdlib>

#include "runtime/emulator/machine.hpp"
#include "runtime/math/subnormals.hpp"

dim3 threadIdx, blockIdx, blockDim, gridDim;  // NOLINT(readability-identifier-naming): the names are CUDA's

namespace paraiso::emulator {
namespace {

using boost::context::fiber;

constexpr int kWarp = 32;
/// Not a round number, so that the stacks' tops fall in different cache sets.
constexpr std::size_t kStackBytes = (1 << 20) + 768;

enum class Waiting { No, AtBarrier, AtShuffle, ForGood };

struct Thread {
  // NOLINTBEGIN(modernize-use-equals-default): an abandoned fiber must not unwind
  Thread() : other_side() {}
  ~Thread() {}
  // NOLINTEND(modernize-use-equals-default)

  union {
    fiber other_side;  ///< The scheduler while it runs, and itself otherwise.
  };
  Waiting waiting = Waiting::No;
  unsigned long long offered = 0;
  unsigned long long received = 0;
  unsigned distance = 0;
  int barrier = 0;
};

struct OwnStack {
  [[nodiscard]] boost::context::stack_context allocate() const {
    boost::context::stack_context stack;
    stack.size = kStackBytes;
    stack.sp = const_cast<char*>(running.stacks.begin) + (thread + 1) * kStackBytes;
    return stack;
  }
  static void deallocate(boost::context::stack_context& /*stack*/) {}

  int thread;
};

std::array<Thread, kMostThreads> fibers;
Thread* present = nullptr;
bool is_reversed = false;  // a fault can hide in one order of threads

void wait(Waiting reason) {
  Thread& self = *present;
  self.waiting = reason;
  fiber scheduler = std::move(self.other_side).resume();
  self.other_side = std::move(scheduler);
}

dim3 position_in(const dim3& extents, std::uint64_t number) {
  return {static_cast<unsigned>(number % extents.x), static_cast<unsigned>(number / extents.x % extents.y),
          static_cast<unsigned>(number / extents.x / extents.y)};
}

void resume(int number) {
  Thread& thread = *(present = &fibers[number]);
  threadIdx = position_in(blockDim, number);
  moment.own = moment.since_barrier + number;
  running.in_kernel = true;
  fiber suspended = std::move(thread.other_side).resume();
  running.in_kernel = false;
  thread.other_side = std::move(suspended);
}

/// False if no thread of the warp is at a shuffle.
bool shuffle(int first, int end) {
  const auto count = std::count_if(&fibers[first], &fibers[end - 1] + 1,
                                   [](const Thread& each) { return each.waiting == Waiting::AtShuffle; });
  if (count > 0 && count < kWarp) fault("a shuffle that not all of its warp's threads reach");
  for (int lane = 0; lane < kWarp && count == kWarp; ++lane) {
    Thread& thread = fibers[first + lane];
    thread.received =
        lane + thread.distance < kWarp ? fibers[first + lane + thread.distance].offered : thread.offered;
    thread.waiting = Waiting::No;
  }
  return count == kWarp;
}

std::uint64_t in_turn(std::uint64_t turn, std::uint64_t count) {
  return is_reversed ? count - 1 - turn : turn;
}

void run_to_barrier(int threads) {
  const int warps = (threads + kWarp - 1) / kWarp;
  for (int turn = 0; turn < warps; ++turn) {
    const int first = static_cast<int>(in_turn(turn, warps)) * kWarp;
    const int end = std::min(first + kWarp, threads);
    do {
      for (int lane = 0; lane < end - first && !has_fault(); ++lane) {
        const int number = first + static_cast<int>(in_turn(lane, end - first));
        if (fibers[number].waiting == Waiting::No) resume(number);
      }
    } while (!has_fault() && shuffle(first, end));
  }
}

void run_block(const Call& call, int threads) {
  start_block_memory();
  moment.block = moment.since_barrier;
  for (int number = 0; number < threads; ++number) {
    Thread& thread = fibers[number];
    thread.waiting = Waiting::No;
    new (&thread.other_side) fiber(std::allocator_arg, OwnStack{number}, [&](fiber&& scheduler) {
      thread.other_side = std::move(scheduler);
      call.invoke(call.kernel, call.arguments);
      thread.waiting = Waiting::ForGood;
      return std::move(thread.other_side);
    });
  }
  for (bool goes_on = true; std::exchange(goes_on, false) && !has_fault(); moment.since_barrier += threads) {
    run_to_barrier(threads);
    for (int number = 0; number < threads; ++number) {
      if (fibers[number].waiting != fibers[0].waiting ||
          (fibers[0].waiting == Waiting::AtBarrier && fibers[number].barrier != fibers[0].barrier))
        fault("a barrier that not all of its block's threads reach");
    }
    for (int number = 0; number < threads; ++number) {
      if (fibers[number].waiting != Waiting::AtBarrier) continue;
      fibers[number].waiting = Waiting::No;
      goes_on = true;
    }
  }
}

}  // namespace

void run_grid(const Call& call, dim3 blocks, dim3 threads) {
  if (running.stacks.begin == nullptr) {
    const std::size_t bytes = kMostThreads * kStackBytes;
    void* stacks = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stacks == MAP_FAILED) return fault("no memory for its threads' stacks");
    madvise(stacks, bytes, MADV_NOHUGEPAGE);
    running.stacks = {static_cast<char*>(stacks), bytes};
  }
  const math::SubnormalMode keeps_subnormals(false);
  is_reversed = setting("PARAISO_EMULATOR_REVERSED", 0) != 0;
  gridDim = blocks;
  blockDim = threads;
  const std::uint64_t count = std::uint64_t{blocks.x} * blocks.y * blocks.z;
  for (std::uint64_t turn = 0; turn < count && !has_fault(); ++turn) {
    blockIdx = position_in(blocks, in_turn(turn, count));
    run_block(call, static_cast<int>(threads.x * threads.y * threads.z));
  }
}

void abandon_thread() {
  wait(Waiting::ForGood);
  std::abort();  // nothing resumes it
}

unsigned long long shuffle_down(unsigned lanes, unsigned long long bits, unsigned distance) {
  if (lanes != ~0U) fault("a shuffle of part of a warp, which is not emulated");
  present->offered = bits;
  present->distance = distance;
  wait(Waiting::AtShuffle);
  return present->received;
}

}  // namespace paraiso::emulator

void __syncthreads(int line) {  // NOLINT(readability-identifier-naming): the name is CUDA's
  paraiso::emulator::present->barrier = line;
  paraiso::emulator::wait(paraiso::emulator::Waiting::AtBarrier);
}
