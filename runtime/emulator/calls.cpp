// CUDA's calls, with the limits of a real GPU.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "runtime/emulator/streams.hpp"

namespace paraiso::emulator {

Moment moment;
Running running;
Counts counts;

namespace {

constexpr std::size_t kUsualSharedBytes = 48 << 10;
constexpr std::size_t kMostArgumentBytes = 32764;
constexpr unsigned kMostBlocksInYAndZ = 65535;
constexpr unsigned kMostThreadsInZ = 64;

std::string first_fault;
std::string last_refusal;
thread_local int current_device = 0;
std::map<std::pair<int, Kernel>, std::size_t> shared_limits;  // by device too
std::map<const void*, int> owners;                            // the device of each allocation
std::map<const char*, std::size_t> pinned;

cudaError_t status() { return has_fault() ? cudaErrorLaunchFailure : cudaSuccess; }

cudaError_t refuse(cudaError_t error, const std::string& reason) {
  last_refusal = "the emulator refused " + reason;
  return error;
}

/// A success if the stream can take something other than a kernel, on this device memory if any.
cudaError_t admit(cudaStream_t stream, const void* memory = nullptr) {
  const auto after = owners.upper_bound(memory);
  if (stream->device != current_device ||
      (after != owners.begin() && std::prev(after)->second != current_device))
    return refuse(cudaErrorInvalidValue, "work for a GPU that is not the current one");
  return stream->capture ? refuse(cudaErrorInvalidValue, "a call that cannot be captured") : cudaSuccess;
}

bool is_pinned(const void* address, std::size_t bytes) {
  const auto* first = static_cast<const char*>(address);
  auto after = pinned.upper_bound(first);
  return after != pinned.begin() && first + bytes <= std::prev(after)->first + std::prev(after)->second;
}

std::size_t device_bytes() {
  // Each word has two stamps beside it.
  const double usual =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE)) / 4;
  return static_cast<std::size_t>(setting("PARAISO_EMULATOR_BYTES", usual));
}

const char* fault_in_launch(const Call& call, dim3 blocks, dim3 threads, std::size_t shared_bytes) {
  const std::uint64_t count = std::uint64_t{threads.x} * threads.y * threads.z;
  if (count == 0 || count > kMostThreads || threads.z > kMostThreadsInZ)
    return "no threads in a block, or too many";
  if (std::min({blocks.x, blocks.y, blocks.z}) == 0 || blocks.x > INT32_MAX ||
      std::max(blocks.y, blocks.z) > kMostBlocksInYAndZ)
    return "no blocks, or too many";
  if (shared_bytes >
      shared_limits.try_emplace({current_device, call.kernel}, kUsualSharedBytes).first->second)
    return "more shared memory than its kernel was allowed";
  return nullptr;
}

void write_counts() {
  const char* path = std::getenv("PARAISO_EMULATOR_COUNTS");
  std::FILE* file = path == nullptr ? nullptr : std::fopen(path, "w");
  if (file == nullptr) return;
  std::fprintf(
      file,
      R"({"loaded": %ld, "stored": %ld, "to_host": %ld, "to_device": %ld, "launches": %ld, "waits": %ld, )"
      R"("graphs": %ld, "atomics": %ld})",
      counts.loaded, counts.stored, counts.to_host, counts.to_device, counts.launches, counts.waits,
      counts.graphs, counts.atomics);
  std::fclose(file);
}

}  // namespace

double setting(const char* name, double otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::atof(text);
}

bool has_fault() { return !first_fault.empty(); }

void fault(const std::string& text) {
  if (!has_fault()) first_fault = "the emulator found " + text;
  if (running.in_kernel) abandon_thread();
}

cudaError_t allow_shared_memory(Kernel kernel, int bytes) {
  if (static_cast<std::size_t>(bytes) > kMostSharedBytes)
    return refuse(cudaErrorInvalidValue, "more shared memory than it has");
  shared_limits[{current_device, kernel}] = bytes;
  return status();
}

int resident_blocks(int threads, std::size_t shared_bytes) {
  constexpr int kMostBlocks = 32;
  return std::min({kMostBlocks, 2 * kMostThreads / threads,
                   static_cast<int>(kMostSharedBytes / std::max<std::size_t>(shared_bytes, 1))});
}

cudaError_t launch(const Call& call, dim3 blocks, dim3 threads, std::size_t shared_bytes,
                   cudaStream_t stream) {
  if (const char* reason = fault_in_launch(call, blocks, threads, shared_bytes))
    return refuse(cudaErrorInvalidConfiguration, std::string("a launch with ") + reason);
  if (stream->device != current_device) return admit(stream);
  std::vector<char> values;
  std::vector<std::size_t> offsets;
  for (int each = 0; each < call.count; ++each) {
    offsets.push_back(values.size());
    values.resize(values.size() + (call.sizes[each] + 15) / 16 * 16);
    std::memcpy(&values[offsets.back()], call.arguments[each], call.sizes[each]);
  }
  if (values.size() > kMostArgumentBytes)
    return refuse(cudaErrorInvalidValue, "a launch with too many bytes of arguments");
  const auto work = [=, queued = call]() mutable {
    ++counts.launches;
    const std::size_t table = values.size();
    values.resize(table + offsets.size() * sizeof(void*));
    queued.arguments = reinterpret_cast<void**>(&values[table]);
    for (std::size_t each = 0; each < offsets.size(); ++each) queued.arguments[each] = &values[offsets[each]];
    running.arguments = {values.data(), values.size()};
    running.shared_bytes = shared_bytes;
    run_grid(queued, blocks, threads);
  };
  stream->capture ? stream->capture->kernels.push_back(work) : enqueue(stream, work);
  return status();
}

}  // namespace paraiso::emulator

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
using namespace paraiso::emulator;  // NOLINT(google-build-using-namespace)

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorLaunchFailure ? first_fault.c_str()
         : error == cudaErrorNoDevice    ? "none is emulated"
                                         : last_refusal.c_str();
}

cudaError_t cudaGetLastError() { return status(); }

cudaError_t cudaGetDeviceCount(int* count) {
  const auto emulated = static_cast<int>(setting("PARAISO_EMULATOR_GPUS", 1));
  if (emulated < 1) return cudaErrorNoDevice;
  *count = emulated;
  return status();
}

cudaError_t cudaGetDevice(int* device) {
  *device = current_device;
  return status();
}

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= setting("PARAISO_EMULATOR_GPUS", 1))
    return refuse(cudaErrorInvalidValue, "a GPU that it does not have");
  current_device = device;
  return status();
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  *value = attribute == cudaDevAttrMultiProcessorCount
               ? std::max(static_cast<int>(setting("PARAISO_EMULATOR_MULTIPROCESSORS", 1)), 1)
               : static_cast<int>(kMostSharedBytes);
  return status();
}

cudaError_t cudaMemGetInfo(std::size_t* available, std::size_t* total) {
  *total = device_bytes();
  *available = *total - allocated_bytes();
  return status();
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  *memory = bytes > device_bytes() - allocated_bytes() ? nullptr : allocate(bytes);
  if (*memory != nullptr) owners[*memory] = current_device;
  return *memory == nullptr ? refuse(cudaErrorMemoryAllocation, "an allocation") : status();
}

cudaError_t cudaFree(void* memory) {
  wait_for_all();
  owners.erase(memory);
  return memory == nullptr || release(memory)
             ? status()
             : refuse(cudaErrorInvalidValue, "to free what it did not allocate");
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  *memory = std::malloc(bytes);
  if (*memory == nullptr) return refuse(cudaErrorMemoryAllocation, "an allocation");
  std::memset(*memory, kRubbish, bytes);
  pinned[static_cast<char*>(*memory)] = bytes;
  return status();
}

cudaError_t cudaFreeHost(void* memory) {
  wait_for_all();
  pinned.erase(static_cast<char*>(memory));
  std::free(memory);
  return status();
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const bool uploads = kind == cudaMemcpyHostToDevice;
  if (const cudaError_t error = admit(stream, uploads ? to : from)) return error;
  if (!is_pinned(uploads ? from : to, bytes))
    return refuse(cudaErrorInvalidValue, "a copy whose host memory is not pinned");
  (uploads ? counts.to_device : counts.to_host) += static_cast<std::int64_t>(bytes);
  enqueue(stream, [=] {
    touch_device_memory(uploads ? to : from, bytes, uploads);
    if (!has_fault()) std::memcpy(to, from, bytes);
  });
  return status();
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  if (const cudaError_t error = admit(stream, memory)) return error;
  enqueue(stream, [=] {
    touch_device_memory(memory, bytes, true);
    if (!has_fault()) std::memset(memory, value, bytes);
  });
  return status();
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = add_stream();
  (*stream)->device = current_device;
  return status();
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  remove_stream(stream);
  write_counts();
  return status();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  if (stream->capture) return admit(stream);
  ++counts.waits;
  wait_for(stream->order);
  return status();
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  enqueue(stream, nullptr, event->order);
  return status();
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  *event = new CUevent_st{current_device};
  return status();
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return status();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  if (const cudaError_t error = admit(stream)) return error;
  if (event->device != stream->device) return refuse(cudaErrorInvalidValue, "an event of another GPU");
  event->milliseconds = std::make_shared<double>(-1);
  enqueue(stream, [time = event->milliseconds] {
    *time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch())
                .count();
  });
  event->order = stream->order;
  return status();
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (!start->milliseconds || !end->milliseconds || std::min(*start->milliseconds, *end->milliseconds) < 0)
    return refuse(cudaErrorInvalidValue, "the time of an event that has not happened");
  *milliseconds = static_cast<float>(*end->milliseconds - *start->milliseconds);
  return status();
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  if (const cudaError_t error = admit(stream)) return error;
  stream->capture = std::make_unique<CUgraph_st>();
  return status();
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  *graph = stream->capture.release();
  return *graph == nullptr ? refuse(cudaErrorInvalidValue, "to end a capture that had not begun") : status();
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* ready, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  *ready = new CUgraph_st(*graph);
  return status();
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
  if (const cudaError_t error = admit(stream)) return error;
  ++counts.graphs;
  for (const auto& kernel : ready->kernels) enqueue(stream, kernel);
  return status();
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return status();
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) { return cudaGraphDestroy(ready); }
// NOLINTEND(readability-identifier-naming)
