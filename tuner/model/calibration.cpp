#include "tuner/model/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <thread>
#include <vector>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/machine.hpp"

// Paraiso is built for any processor, but solvers use all that this one has, and so must the probes.
#if defined(__x86_64__) && !defined(__clang__)
#define PARAISO_PROBE [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define PARAISO_PROBE [[gnu::noinline]]
#endif

namespace paraiso::tuner {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Calibration, operations, divisions, square_roots, cache_bandwidth,
                                   core_memory_bandwidth, memory_bandwidth, hertz, vector_bytes)

namespace {

constexpr std::size_t kChunk = 64;
constexpr int kOperationsPerEntry = 16;
constexpr double kProbeSeconds = 0.002;
constexpr std::int64_t kLargestProbe =
    200'000'000;  // bytes, so that a first run needs little more than its grid
/// The probe updates one array in place. A stencil, with its many short streams, gets this share of that.
constexpr double kStencilShare = 0.6;

struct alignas(64) Chunk {
  std::array<double, kChunk> values;
};
using Chunks = std::vector<Chunk>;

PARAISO_PROBE void multiply_and_add(Chunks& chunks) {
  for (Chunk& chunk : chunks) {
    for (double& value : chunk.values) {
      for (int pair = 0; pair < kOperationsPerEntry / 2; ++pair) value = value * 0.75 + 0.25;
    }
  }
}

PARAISO_PROBE void divide(Chunks& chunks) {
  for (Chunk& chunk : chunks) {
    for (double& value : chunk.values) value = 1.7 / value;
  }
}

PARAISO_PROBE void take_roots(Chunks& chunks) {
  for (Chunk& chunk : chunks) {
    for (double& value : chunk.values) value = std::sqrt(value + 1);
  }
}

PARAISO_PROBE void negate(Chunks& chunks) {
  for (Chunk& chunk : chunks) {
    for (double& value : chunk.values) value = -value;
  }
}

/// One cycle for each entry, since each addition waits for the last.
[[gnu::noinline]] void count_up(Chunks& chunks) {
  std::size_t sum = 0;
  for (std::size_t chunk = 0; chunk < chunks.size(); ++chunk) {
#pragma GCC unroll 64
    for (std::size_t entry = 0; entry < kChunk; ++entry) asm volatile("" : "+r"(sum += chunk));
  }
}

double vector_bytes() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return 64;
  if (__builtin_cpu_supports("avx2")) return 32;
#endif
  return 16;
}

Chunks filled(std::int64_t bytes) {
  Chunk chunk{};
  chunk.values.fill(1.3);
  return {std::max<std::size_t>(bytes / sizeof(Chunk), 1), chunk};
}

/// Entries per second, at the best of a few tries: anything that disturbs a probe slows it.
double rate(void (*probe)(Chunks&), std::vector<Chunks> per_thread) {
  const double entries = static_cast<double>(per_thread[0].size() * kChunk);
  const int repeats = std::max(1, static_cast<int>(kProbeSeconds * 2e9 / entries));
  double best = 0;
  // A new thread may start on a core that is busy.
  const int attempts = per_thread.size() > 1 ? 9 : 3;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const auto start = base::Clock::now();
    {
      const auto work = [&](Chunks& chunks) {
        for (int repeat = 0; repeat < repeats; ++repeat) probe(chunks);
      };
      std::vector<std::jthread> others;
      for (std::size_t thread = 1; thread < per_thread.size(); ++thread)
        others.emplace_back(work, std::ref(per_thread[thread]));
      work(per_thread[0]);
    }
    best = std::max(best,
                    entries * repeats * static_cast<double>(per_thread.size()) / base::seconds_since(start));
  }
  return best;
}

Calibration measure() {
  const toolchain::Machine& machine = toolchain::this_machine();
  const auto on = [](void (*probe)(Chunks&), std::int64_t bytes, int threads = 1) {
    std::vector<Chunks> per_thread;
    for (int thread = 0; thread < threads; ++thread) per_thread.push_back(filled(bytes / threads));
    return rate(probe, std::move(per_thread));
  };
  const auto bandwidth = [&](std::int64_t bytes, int threads = 1) {
    return 2 * sizeof(double) * on(negate, bytes, threads);
  };
  const std::int64_t small = machine.first_cache_bytes / 2;
  const std::int64_t large = std::min(3 * machine.shared_cache_bytes, kLargestProbe);
  const int cores = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  return {
      kOperationsPerEntry * on(multiply_and_add, small),
      on(divide, small),
      on(take_roots, small),
      {bandwidth(small), bandwidth(machine.core_cache_bytes / 2), bandwidth(4 * machine.core_cache_bytes)},
      kStencilShare * bandwidth(large),
      kStencilShare * bandwidth(std::min(large * ((cores + 7) / 8), kLargestProbe), cores),
      on(count_up, small),
      vector_bytes()};
}

bool is_sound(const Calibration& rates) {
  const auto& caches = rates.cache_bandwidth;
  return std::min({rates.operations, rates.divisions, rates.square_roots, caches[0], caches[1], caches[2],
                   rates.core_memory_bandwidth, rates.memory_bandwidth, rates.hertz, rates.vector_bytes}) > 0;
}

Calibration recall_or_measure() {
  const toolchain::Machine& machine = toolchain::this_machine();
  const std::string name = base::digest(machine.processor + machine.features +
                                        std::to_string(std::thread::hardware_concurrency())) +
                           ".json";
  Calibration rates;
  try {
    rates = nlohmann::json::parse(base::contents(cached_file(toolchain::CacheSection::Machines, name)))
                .get<Calibration>();
  } catch (const std::exception&) {
    rates = {};
  }
  if (is_sound(rates)) return rates;
  rates = measure();
  try {
    store(toolchain::CacheSection::Machines, name, nlohmann::json(rates).dump(2));
  } catch (const EnvironmentError&) {
    return rates;  // an estimate needs no cache
  }
  return rates;
}

}  // namespace

const Calibration& calibration() {
  static const Calibration kRates = recall_or_measure();
  return kRates;
}

}  // namespace paraiso::tuner
