// A stand-in for the part of CUDA's runtime that solvers use, so that a C++ compiler can build their `.cu`
// text and a processor can run it. docs/gpus.md lists what it checks.
#ifndef PARAISO_EMULATED_CUDA_RUNTIME_H
#define PARAISO_EMULATED_CUDA_RUNTIME_H

// NOLINTBEGIN: the names are CUDA's
#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

#define __global__
#define __device__
#define __shared__
#define __grid_constant__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...)

enum cudaError_t {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorStubLibrary = 34,
  cudaErrorInsufficientDriver = 35,
  cudaErrorInvalidDeviceFunction = 98,
  cudaErrorNoDevice = 100,
  cudaErrorNoKernelImageForDevice = 209,
  cudaErrorUnsupportedPtxVersion = 222,
  cudaErrorLaunchFailure = 719,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice = 1, cudaMemcpyDeviceToHost = 2 };
enum cudaDeviceAttr { cudaDevAttrMultiProcessorCount = 16, cudaDevAttrMaxSharedMemoryPerBlockOptin = 97 };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8 };
constexpr unsigned cudaStreamNonBlocking = 1;

using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;
using cudaGraph_t = struct CUgraph_st*;
using cudaGraphExec_t = struct CUgraph_st*;
enum cudaStreamCaptureMode { cudaStreamCaptureModeThreadLocal = 1 };

struct dim3 {
  constexpr dim3(unsigned along_x = 1, unsigned along_y = 1, unsigned along_z = 1)
      : x(along_x), y(along_y), z(along_z) {}
  unsigned x, y, z;
};
extern dim3 threadIdx, blockIdx, blockDim, gridDim;

extern "C" {
const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetLastError();
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
cudaError_t cudaMemGetInfo(std::size_t* available, std::size_t* total);
cudaError_t cudaMalloc(void** memory, std::size_t bytes);
cudaError_t cudaFree(void* memory);
cudaError_t cudaMallocHost(void** memory, std::size_t bytes);
cudaError_t cudaFreeHost(void* memory);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);
cudaError_t cudaEventCreate(cudaEvent_t* event);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end);
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* ready, cudaGraph_t graph,
                                          unsigned long long flags);
cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready);
}

// All of a block's threads must meet at the same one, which its line tells.
void __syncthreads(int line = __builtin_LINE());

namespace paraiso::emulator {

using Kernel = void (*)();

struct Call {
  Kernel kernel;
  void (*invoke)(Kernel, void* const* arguments);
  int count;
  const std::size_t* sizes;
  void** arguments;
};

cudaError_t launch(const Call& call, dim3 blocks, dim3 threads, std::size_t shared_bytes,
                   cudaStream_t stream);
cudaError_t allow_shared_memory(Kernel kernel, int bytes);
int resident_blocks(int threads, std::size_t shared_bytes);
unsigned long long shuffle_down(unsigned lanes, unsigned long long bits, unsigned distance);
/// Checks an atomic operation's address.
void note_atomic(const void* address, std::size_t bytes);

template <class T, class Change>
__attribute__((no_sanitize("thread"), noinline)) T atomically(T* address, T operand, Change) {
  note_atomic(address, sizeof(T));
  const T before = *address;
  *address = Change::value == 0   ? before + operand
             : Change::value == 1 ? before | operand
             : Change::value == 2 ? (operand < before ? operand : before)
                                  : (operand > before ? operand : before);
  return before;
}

}  // namespace paraiso::emulator

template <class... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 blocks, dim3 threads, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  using paraiso::emulator::Kernel;
  static constexpr std::size_t kSizes[] = {sizeof(Parameters)...};
  const auto invoke = [](Kernel erased, void* const* values) {
    [&]<std::size_t... kEach>(std::index_sequence<kEach...>) {
      reinterpret_cast<void (*)(Parameters...)>(erased)(*static_cast<Parameters*>(values[kEach])...);
    }
    (std::index_sequence_for<Parameters...>{});
  };
  return paraiso::emulator::launch(
      {reinterpret_cast<Kernel>(kernel), invoke, sizeof...(Parameters), kSizes, arguments}, blocks, threads,
      shared_bytes, stream);
}

template <class Function>
cudaError_t cudaFuncSetAttribute(Function* kernel, cudaFuncAttribute, int bytes) {
  return paraiso::emulator::allow_shared_memory(reinterpret_cast<paraiso::emulator::Kernel>(kernel), bytes);
}

template <class Function>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Function*, int threads,
                                                          std::size_t shared_bytes) {
  *blocks = paraiso::emulator::resident_blocks(threads, shared_bytes);
  return cudaSuccess;
}

template <class T>
T __ldg(const T* address) {
  return *address;
}
template <class T>
void __stcs(T* address, T value) {
  *address = value;
}

template <class T>
T __shfl_down_sync(unsigned lanes, T value, unsigned distance) {
  using Bits = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  return __builtin_bit_cast(T, static_cast<Bits>(paraiso::emulator::shuffle_down(
                                   lanes, __builtin_bit_cast(Bits, value), distance)));
}

// As on a GPU, these take integers alone.
#define PARAISO_ATOMIC(name, number)                                                               \
  template <class T>                                                                               \
  requires std::is_integral_v<T> T name(T* address, std::type_identity_t<T> operand) {             \
    return paraiso::emulator::atomically(address, operand, std::integral_constant<int, number>{}); \
  }
PARAISO_ATOMIC(atomicAdd, 0)
PARAISO_ATOMIC(atomicOr, 1)
PARAISO_ATOMIC(atomicMin, 2)
PARAISO_ATOMIC(atomicMax, 3)
#undef PARAISO_ATOMIC
// NOLINTEND

#endif
