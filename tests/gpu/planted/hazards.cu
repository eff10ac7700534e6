// Small programs that misuse CUDA in one way each, or not at all. The test appends this to a solver.
#include <cuda_runtime.h>

#include <string_view>

namespace {

__global__ void fill(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
__global__ void count_plainly(int* values) { values[0] += 1; }
__global__ void count_atomically(int* values) { atomicAdd(values, 1); }
__global__ void meet_in_part(int* /*values*/) {
  if (threadIdx.x < 16) __syncthreads();
}
__global__ void meet_apart(int* /*values*/) {
  if (threadIdx.x < 16) __syncthreads();
  if (threadIdx.x >= 16) __syncthreads();
}
__global__ void idle(int* /*values*/) {}

}  // namespace

/// Gives the emulator's complaint, or nothing.
extern "C" [[gnu::visibility("default")]] const char* commit(const char* name) {
  const std::string_view hazard = name;
  void* values = nullptr;
  cudaStream_t first = nullptr;
  cudaStream_t second = nullptr;
  cudaEvent_t filled = nullptr;
  cudaMalloc(&values, (hazard == "overrun" ? 63 : 64) * sizeof(int));
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreate(&filled);

  void* arguments[] = {&values};
  if (hazard == "other device") cudaSetDevice(1);
  const auto opener = hazard == "early exit" ? meet_in_part : hazard == "two barriers" ? meet_apart : fill;
  const cudaError_t opening = cudaLaunchKernel(opener, 2, 32, arguments, 0, first);
  cudaSetDevice(0);
  if (opening != cudaSuccess) return cudaGetErrorString(opening);
  cudaEventRecord(filled, first);
  if (hazard != "missing wait") cudaStreamWaitEvent(second, filled, 0);
  cudaLaunchKernel(hazard == "plain sum"      ? count_plainly
                   : hazard == "missing wait" ? fill
                                              : count_atomically,
                   2, 32, arguments, 0, second);
  cudaError_t error = cudaLaunchKernel(idle, dim3(1, hazard == "many blocks" ? 65536 : 2),
                                       hazard == "many threads" ? 1025 : 1024, arguments,
                                       (48 << 10) + (hazard == "much shared memory" ? 1 : 0), second);
  if (error == cudaSuccess) error = cudaStreamSynchronize(second);
  if (error == cudaSuccess) error = cudaStreamSynchronize(first);
  if (hazard == "host access") return *static_cast<volatile int*>(values) == 0 ? "zero" : "";
  return error == cudaSuccess ? "" : cudaGetErrorString(error);
}

/// Makes a library's solver on the second GPU and steps it from the first. Gives the GPU that is then
/// current.
extern "C" [[gnu::visibility("default")]] int gpu_after_a_step(paraiso_settings settings) {
  paraiso_solver* solver = nullptr;
  int current = -1;
  settings.keeps_callers_gpu = 1;
  cudaSetDevice(1);
  if (paraiso_create(&settings, &solver) != PARAISO_OK) return -1;
  cudaSetDevice(0);
  if (paraiso_step(solver, 3, 1e9, 0, 1e9) == PARAISO_OK) cudaGetDevice(&current);
  paraiso_destroy(solver);
  return current;
}
