// What a solver is built for: a back end, and for CUDA a GPU.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "backends/emit.hpp"
#include "vvm/plan.hpp"

namespace paraiso::toolchain {

enum class Backend : std::uint8_t { OpenMp, Cuda, EmulatedCuda, Reference };

/// All that differs between back ends.
struct BackendInfo {
  std::string_view name;
  /// A solver's one source file. It is null for a back end that interprets the graph, and has no plans.
  std::string (*emit)(const vvm::Program&, const vvm::Plan&) = nullptr;
  /// The same as several, if it can be.
  backends::Units (*emit_units)(const vvm::Program&, const vvm::Plan&) = nullptr;
  bool has_gpu_plans = false;
  bool needs_gpu = false;                           ///< And nvcc.
  std::array<std::string_view, 2> runtime_folders;  ///< Besides `plan` and `exec`.
  std::string_view requirements;                    ///< Of its compiler.

  [[nodiscard]] backends::Units units(const vvm::Program& program, const vvm::Plan& plan) const {
    return emit_units != nullptr ? emit_units(program, plan) : backends::Units{emit(program, plan)};
  }
  [[nodiscard]] bool is_emulated() const { return has_gpu_plans && !needs_gpu; }
};

[[nodiscard]] const BackendInfo& info(Backend backend);

/// Throws InputError for an unknown name.
[[nodiscard]] Backend backend_named(std::string_view name);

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
  bool is_exclusive = false;  ///< Only one process at a time may use it.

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

  [[nodiscard]] const BackendInfo& info() const { return toolchain::info(backend); }
  [[nodiscard]] bool is_gpu() const { return info().has_gpu_plans; }
  [[nodiscard]] std::string_view name() const { return info().name; }
};

constexpr std::string_view kKnownGpus = "h100, a100, rtx4090";
/// One of those. Throws InputError for another name.
[[nodiscard]] Gpu known_gpu(std::string_view name);

/// The first that the driver finds. Throws EnvironmentError if there is none that CUDA can be compiled for.
[[nodiscard]] Gpu this_gpu();
/// The same, or nothing.
[[nodiscard]] std::optional<Gpu> find_gpu();

}  // namespace paraiso::toolchain
