// Device and shared memory, and the checks of every access to them. Kernels are compiled with
// ThreadSanitizer's instrumentation but not its library, so that each of their loads and stores calls a
// function here.
#include <sys/mman.h>

#include <algorithm>
#include <array>

#include "runtime/emulator/machine.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays,readability-identifier-naming): the linker's and the kernels' names
alignas(16) char block_memory[paraiso::emulator::kMostSharedBytes];
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], _end[];
// NOLINTEND(modernize-avoid-c-arrays,readability-identifier-naming)

namespace paraiso::emulator {
namespace {

constexpr std::size_t kWordBytes = 4;
/// After each allocation, so that an overrun cannot land in the next.
constexpr std::size_t kGap = 1 << 20;

/// Who last wrote a word, and one who has read it.
struct History {
  Stamp writer;
  Stamp reader;
};

struct Allocation {
  char* begin;
  std::size_t bytes;
  History* histories;

  [[nodiscard]] std::size_t history_bytes() const { return (bytes / kWordBytes + 1) * sizeof(History); }
};

std::vector<Allocation> allocations;  // by address
std::array<History, kMostSharedBytes / kWordBytes> shared_histories;

void* map(std::size_t bytes, int access) {
  return mmap(nullptr, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

/// Null if that access is ordered before the running one.
const char* rival(Stamp other) {
  if (other >= moment.since_barrier)
    return other == moment.own ? nullptr : "another thread of the block, with no barrier between";
  if (other >= moment.operation) return other < moment.block ? "another block" : nullptr;
  for (const Stamps& each : moment.on_other_streams) {
    if (other >= each.begin && other < each.end) return "another stream, with no wait between";
  }
  return nullptr;
}

void note(History& history, bool writes, const char* memory) {
  const char* writer = rival(history.writer);
  const char* reader = rival(history.reader);
  if (writer != nullptr || (writes && reader != nullptr))
    return fault(std::string("a race in ") + memory + " memory with " +
                 (writer != nullptr ? writer : reader));
  if (writes) history.writer = moment.own;
  if (!writes && reader == nullptr) history.reader = moment.own;
}

const Allocation* allocation_of(const void* address, std::size_t bytes) {
  const auto* first = static_cast<const char*>(address);
  const auto after = std::ranges::upper_bound(allocations, first, {}, &Allocation::begin);
  if (after != allocations.begin() && first + bytes <= after[-1].begin + after[-1].bytes) return &after[-1];
  fault("an access outside every allocation of device memory");
  return nullptr;
}

[[gnu::always_inline]] inline void touch(const void* address, std::size_t bytes, bool writes,
                                         bool is_aligned = true) {
  if (running.stacks.holds(address) || !running.in_kernel) return;
  if (is_aligned && reinterpret_cast<std::uintptr_t>(address) % bytes != 0) fault("a misaligned access");
  const std::size_t offset = static_cast<const char*>(address) - block_memory;
  if (Span{block_memory, kMostSharedBytes}.holds(address)) {
    if (offset + bytes > running.shared_bytes) fault("an access outside the block's shared memory");
    for (std::size_t word = offset / kWordBytes; word * kWordBytes < offset + bytes; ++word)
      note(shared_histories[word], writes, "shared");
    return;
  }
  // A kernel reads its arguments, its position and its constants, but changes none of them.
  if (!writes && (running.arguments.holds(address) ||
                  Span{__ehdr_start, std::size_t(_end - __ehdr_start)}.holds(address)))
    return;
  (writes ? counts.stored : counts.loaded) += static_cast<std::int64_t>(bytes);
  touch_device_memory(address, bytes, writes);
}

}  // namespace

void* allocate(std::size_t bytes) {
  Allocation added{static_cast<char*>(map(bytes + kGap, PROT_NONE)), bytes};
  added.histories = static_cast<History*>(map(added.history_bytes(), PROT_READ | PROT_WRITE));
  if (added.begin == MAP_FAILED || added.histories == MAP_FAILED) return nullptr;
  mprotect(added.begin, bytes, PROT_READ | PROT_WRITE);
  std::memset(added.begin, kRubbish, bytes);
  allocations.insert(std::ranges::upper_bound(allocations, added.begin, {}, &Allocation::begin), added);
  open_device_memory(false);
  return added.begin;
}

bool release(void* memory) {
  const auto found = std::ranges::find(allocations, memory, &Allocation::begin);
  if (found == allocations.end()) return false;
  munmap(found->begin, found->bytes + kGap);
  munmap(found->histories, found->history_bytes());
  allocations.erase(found);
  return true;
}

std::size_t allocated_bytes() {
  std::size_t bytes = 0;
  for (const Allocation& each : allocations) bytes += each.bytes;
  return bytes;
}

void open_device_memory(bool is_open) {
  static const bool kMpiReadsIt = setting("PARAISO_CUDA_AWARE_MPI", 0) != 0;
  if (kMpiReadsIt) return;
  for (const Allocation& each : allocations)
    mprotect(each.begin, each.bytes, is_open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

void touch_device_memory(const void* address, std::size_t bytes, bool writes) {
  const Allocation* allocation = bytes == 0 ? nullptr : allocation_of(address, bytes);
  if (allocation == nullptr) return;
  const std::size_t offset = static_cast<const char*>(address) - allocation->begin;
  for (std::size_t word = offset / kWordBytes; word * kWordBytes < offset + bytes; ++word)
    note(allocation->histories[word], writes, "device");
}

void note_atomic(const void* address, std::size_t bytes) {
  ++counts.atomics;
  allocation_of(address, bytes);
}

void forget_stamps() {
  for (const Allocation& each : allocations) std::memset(each.histories, 0, each.history_bytes());
  moment = {};
}

void start_block_memory() {
  std::memset(block_memory, kRubbish, running.shared_bytes);
  std::fill_n(shared_histories.begin(), (running.shared_bytes + kWordBytes - 1) / kWordBytes, History{});
}

}  // namespace paraiso::emulator

// NOLINTBEGIN: the compiler's names
#define PARAISO_HOOKS(kind, writes)                                                                         \
  void __tsan_##kind##1(void* address) { paraiso::emulator::touch(address, 1, writes); }                    \
  void __tsan_##kind##2(void* address) { paraiso::emulator::touch(address, 2, writes); }                    \
  void __tsan_##kind##4(void* address) { paraiso::emulator::touch(address, 4, writes); }                    \
  void __tsan_##kind##8(void* address) { paraiso::emulator::touch(address, 8, writes); }                    \
  void __tsan_##kind##16(void* address) { paraiso::emulator::touch(address, 16, writes, false); }           \
  void __tsan_unaligned_##kind##2(void* address) { paraiso::emulator::touch(address, 2, writes, false); }   \
  void __tsan_unaligned_##kind##4(void* address) { paraiso::emulator::touch(address, 4, writes, false); }   \
  void __tsan_unaligned_##kind##8(void* address) { paraiso::emulator::touch(address, 8, writes, false); }   \
  void __tsan_unaligned_##kind##16(void* address) { paraiso::emulator::touch(address, 16, writes, false); } \
  void __tsan_##kind##_range(void* address, long bytes) {                                                   \
    paraiso::emulator::touch(address, bytes, writes, false);                                                \
  }

extern "C" {
PARAISO_HOOKS(read, false)
PARAISO_HOOKS(write, true)
void __tsan_init() {}
void __tsan_func_entry(void*) {}
void __tsan_func_exit(void*) {}
}
// NOLINTEND
