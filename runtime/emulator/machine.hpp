// The emulated GPU, as its parts see each other. It runs one thread at a time, on the waiting thread.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <string>
#include <vector>

namespace paraiso::emulator {

constexpr int kMostThreads = 1024;
constexpr std::size_t kMostSharedBytes = 227 << 10;
/// All bits set is a NaN of either width.
constexpr int kRubbish = 0xff;

/// Each thread has a stamp of its own from one barrier to the next, and so has each copy. They only grow.
using Stamp = std::uint32_t;

struct Stamps {
  Stamp begin;
  Stamp end;
};

/// The threads and operations that nothing orders before the running one.
struct Moment {
  Stamp own = 0;
  Stamp since_barrier = 1;
  Stamp block = 0;
  Stamp operation = 0;
  std::vector<Stamps> on_other_streams;
};
extern Moment moment;

/// Memory that a running thread may touch, besides the device's.
struct Span {
  const char* begin = nullptr;
  std::size_t bytes = 0;

  [[nodiscard]] bool holds(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(begin) < bytes;
  }
};
struct Running {
  bool in_kernel = false;
  Span stacks;
  Span arguments;
  std::size_t shared_bytes = 0;
};
extern Running running;

struct Counts {
  std::int64_t loaded = 0;  ///< These four are in bytes.
  std::int64_t stored = 0;
  std::int64_t to_host = 0;
  std::int64_t to_device = 0;
  std::int64_t launches = 0;
  std::int64_t waits = 0;
  std::int64_t graphs = 0;  ///< Their kernels count as launches too.
  std::int64_t atomics = 0;
};
extern Counts counts;

/// Of an environment variable.
[[nodiscard]] double setting(const char* name, double otherwise);

/// The first fault stays, and fails every later call. In a kernel this does not return.
void fault(const std::string& text);
[[nodiscard]] bool has_fault();
/// Leaves the running thread for good.
[[noreturn]] void abandon_thread();

[[nodiscard]] void* allocate(std::size_t bytes);
[[nodiscard]] bool release(void* memory);
[[nodiscard]] std::size_t allocated_bytes();
/// Whether the host could touch device memory without a crash. It may only while operations run.
void open_device_memory(bool is_open);
/// Checks a thread's or a copy's access, and notes it.
void touch_device_memory(const void* address, std::size_t bytes, bool writes);
/// Before stamps run out. Races with earlier work are then forgotten.
void forget_stamps();
void start_block_memory();

/// Runs every thread of every block.
void run_grid(const Call& call, dim3 blocks, dim3 threads);

}  // namespace paraiso::emulator
