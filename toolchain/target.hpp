// What a solver is built for: a back end, and for CUDA a GPU.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace paraiso::toolchain {

enum class Backend : std::uint8_t { OpenMp, Cuda, EmulatedCuda, Reference };
constexpr std::array<std::string_view, 4> kBackendNames = {"openmp", "cuda", "cuda-emulated", "reference"};

/// Counts are those of one multiprocessor.
struct Gpu {
  std::string name;
  int architecture = 0;  ///< 90 for sm_90.
  int multiprocessors = 0;
  double hertz = 0;
  double memory_bytes = 0;
  double bandwidth = 0;
  int threads = 0;
  int shared_bytes = 0;

  /// Operations in each cycle.
  [[nodiscard]] int single_rate() const { return architecture <= 80 ? 64 : 128; }
  [[nodiscard]] int double_rate() const {
    return architecture % 10 != 0 || architecture > 100 ? 2 : single_rate() / 2;
  }
  /// The driver keeps a kilobyte for each block.
  [[nodiscard]] int shared_bytes_per_block() const { return shared_bytes - (architecture >= 80 ? 1024 : 0); }
};

struct Target {
  Backend backend = Backend::OpenMp;
  Gpu gpu;

  [[nodiscard]] bool is_gpu() const { return backend == Backend::Cuda || backend == Backend::EmulatedCuda; }
  [[nodiscard]] std::string_view name() const { return kBackendNames[static_cast<int>(backend)]; }
};

constexpr std::string_view kKnownGpus = "h100, a100, rtx4090";
/// One of those. Throws InputError for another name.
[[nodiscard]] Gpu known_gpu(std::string_view name);

/// The first that the driver finds. Throws EnvironmentError if there is none that CUDA can be compiled for.
[[nodiscard]] Gpu this_gpu();
/// The same, or nothing.
[[nodiscard]] std::optional<Gpu> find_gpu();

}  // namespace paraiso::toolchain
