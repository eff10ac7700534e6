#include "runtime/gpu/gpu.hpp"

#include <cstdio>

namespace paraiso::device {

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  const auto refusal = [&](paraiso_status status, const std::string& text) {
    const std::string reason = cudaGetErrorString(error);
    static_cast<void>(cudaGetLastError());  // so that the caller's own CUDA code does not find it
    return runtime::Refusal{status, text + " (" + reason + ")"};
  };
  switch (error) {
    case cudaErrorMemoryAllocation: throw refusal(PARAISO_NO_MEMORY, "the GPU has too little free memory");
    case cudaErrorStubLibrary:
    case cudaErrorInsufficientDriver:
      throw refusal(PARAISO_NO_DEVICE, "there is no NVIDIA driver, or it is older than the CUDA toolkit");
    case cudaErrorNoDevice: throw refusal(PARAISO_NO_DEVICE, "there is no NVIDIA GPU");
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorInvalidDeviceFunction:
      throw refusal(PARAISO_NO_DEVICE, "the solver was not compiled for this GPU's architecture");
    default: throw refusal(PARAISO_NO_DEVICE, "the GPU has failed");
  }
}

DeviceMemory device_memory(Index bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, std::max<Index>(bytes, 1)));
  return DeviceMemory(static_cast<char*>(memory));
}

PinnedMemory pinned_memory(Index bytes) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, std::max<Index>(bytes, 1)));
  return PinnedMemory(static_cast<char*>(memory));
}

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return Stream(stream);
}

Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  return Event(event);
}

void require_device_memory(double bytes) {
  std::size_t available = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&available, &total));
  if (bytes <= static_cast<double>(available)) return;
  std::array<char, 200> text{};
  std::snprintf(text.data(), text.size(), "the grid needs %.3g GB of the GPU's memory, and %.3g GB is free",
                bytes / 1e9, static_cast<double>(available) / 1e9);
  throw runtime::Refusal{PARAISO_NO_MEMORY, text.data()};
}

int choose_gpu(const paraiso_settings& settings) {
  const paraiso_network* network = settings.network;
  int gpu = runtime::current_gpu();
  // Before anything can fail, since all ranks must meet here.
  int last_chosen = gpu;
  const auto keep_later = [](void* into, const void* from) {
    *static_cast<int*>(into) = std::max(*static_cast<int*>(into), *static_cast<const int*>(from));
  };
  if (network != nullptr && settings.keeps_callers_gpu != 0)
    network->combine(network->context, &last_chosen, sizeof last_chosen, keep_later);
  int count = 0;
  check(cudaGetDeviceCount(&count));
  if (count == 0) check(cudaErrorNoDevice);
  if (network != nullptr && (last_chosen == 0 || settings.keeps_callers_gpu == 0))
    gpu = network->rank_on_node % count;
  check(cudaSetDevice(gpu));
  return gpu;
}

int attribute_of_gpu(cudaDeviceAttr attribute) {
  int gpu = 0;
  int value = 0;
  check(cudaGetDevice(&gpu));
  check(cudaDeviceGetAttribute(&value, attribute, gpu));
  return value;
}

}  // namespace paraiso::device

int paraiso::runtime::current_gpu() {
  int gpu = 0;
  return cudaGetDevice(&gpu) == cudaSuccess ? gpu : 0;
}

void paraiso::runtime::restore_gpu(int gpu) {
  if (gpu != current_gpu()) static_cast<void>(cudaSetDevice(gpu));
}
