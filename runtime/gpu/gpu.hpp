// CUDA's resources, each with an owner, and its errors in plain words.
#pragma once

#include <memory>

#include "runtime/exec/engine.hpp"
#include "runtime/gpu/module.hpp"

namespace paraiso::device {

using runtime::Boxes;
using runtime::Decomposition;

/// Throws a runtime::Refusal unless it is a success.
void check(cudaError_t error);

/// A release has nobody to tell of an error, and follows one that has been reported.
template <auto kRelease>
struct Releaser {
  void operator()(auto* resource) const { static_cast<void>(kRelease(resource)); }
};

using DeviceMemory = std::unique_ptr<char, Releaser<cudaFree>>;
using PinnedMemory = std::unique_ptr<char, Releaser<cudaFreeHost>>;
using Stream = std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Releaser<cudaStreamDestroy>>;
using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, Releaser<cudaEventDestroy>>;

[[nodiscard]] DeviceMemory device_memory(Index bytes);
[[nodiscard]] PinnedMemory pinned_memory(Index bytes);
[[nodiscard]] Stream make_stream();
[[nodiscard]] Event make_event();

/// Refuses with both sizes if the GPU has less free.
void require_device_memory(double bytes);

/// Makes a GPU the current one: the caller's, unless no rank has chosen one. Then they take a node's in turn.
[[nodiscard]] int choose_gpu(const paraiso_settings& settings);
[[nodiscard]] int attribute_of_gpu(cudaDeviceAttr attribute);

}  // namespace paraiso::device
