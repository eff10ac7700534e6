// The calls of CUDA's runtime that know kernels by nvcc's names for them. The emulator has all the others.
//   PTX_DIVISIONS  a file that gets how many divisions warps have made, and how many of them were slow
//   PTX_EXCLUSIVE  a file that one process at a time may lock, as a GPU in exclusive mode
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <map>

#include "tests/ptx/operations.hpp"

namespace paraiso::ptx {
namespace {

std::map<const void*, Kernel>& registered() {
  static std::map<const void*, Kernel> by_host_function;
  return by_host_function;
}

emulator::Kernel erased(const void* function) {
  return reinterpret_cast<emulator::Kernel>(registered().at(function).run);
}

/// A warp goes the slow way if any of its threads must.
class Divisions {
 public:
  ~Divisions() {
    if (file_ != nullptr) std::ofstream(file_) << made_ << ' ' << slow_;
  }

  void note(int site, bool is_slow) {
    if (file_ == nullptr) return;
    if (std::exchange(since_, emulator::moment.since_barrier) != emulator::moment.since_barrier) {
      turns_.clear();
      warps_.clear();
    }
    const auto [warp, is_new] = warps_.try_emplace({threadIdx.x / 32, site, turns_[{threadIdx.x, site}]++});
    made_ += is_new ? 1 : 0;
    slow_ += is_slow && !std::exchange(warp->second, true) ? 1 : 0;
  }

 private:
  const char* file_ = std::getenv("PTX_DIVISIONS");
  emulator::Stamp since_ = 0;
  std::map<std::pair<unsigned, int>, int> turns_;
  std::map<std::tuple<unsigned, int, int>, bool> warps_;
  long made_ = 0;
  long slow_ = 0;
};

Divisions divisions;

bool has_gpu() {
  static const char* const kLock = std::getenv("PTX_EXCLUSIVE");
  // All the solvers of one process share its lock.
  static const bool kIsLocked =
      kLock == nullptr || lockf(open(kLock, O_CREAT | O_RDWR, 0600), F_TLOCK, 0) == 0;
  return kIsLocked;
}

}  // namespace

void note_division(int site, bool is_slow) { divisions.note(site, is_slow); }

}  // namespace paraiso::ptx

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): the names are CUDA's
extern "C" {
using namespace paraiso;  // NOLINT(google-build-using-namespace)

void** __cudaRegisterFatBinary(void* /*binary*/) {
  static void* handle = nullptr;
  return &handle;
}
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary() {}
void __cudaRegisterVar() {}
char __cudaInitModule() { return 1; }
// Only a launch with <<< >>> would call these.
void __cudaPopCallConfiguration() { std::abort(); }
void __cudaGetKernel() { std::abort(); }
void __cudaLaunchKernel() { std::abort(); }

void __cudaRegisterFunction(void** /*handle*/, const void* function, char* /*own*/, const char* name) {
  for (const ptx::Kernel& kernel : ptx::kernels()) {
    if (kernel.name == name) ptx::registered()[function] = kernel;
  }
}

cudaError_t cudaLaunchKernel(const void* function, dim3 blocks, dim3 threads, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  const ptx::Kernel& kernel = ptx::registered().at(function);
  if (!ptx::has_gpu()) emulator::fault("the GPU busy with another process");
  if (threads.x * threads.y * threads.z > kernel.most_threads) emulator::fault("a launch beyond its bounds");
  const auto invoke = [](emulator::Kernel run, void* const* values) {
    reinterpret_cast<void (*)(void* const*)>(run)(values);
  };
  return emulator::launch(
      {ptx::erased(function), invoke, static_cast<int>(kernel.sizes.size()), kernel.sizes.data(), arguments},
      blocks, threads, shared_bytes, stream);
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute /*attribute*/, int bytes) {
  return emulator::allow_shared_memory(ptx::erased(function), bytes);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* /*function*/,
                                                                   int threads, std::size_t shared_bytes) {
  *blocks = emulator::resident_blocks(threads, shared_bytes);
  return cudaSuccess;
}
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
