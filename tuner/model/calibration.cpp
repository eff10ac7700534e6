#include "tuner/model/calibration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <barrier>
#include <cmath>
#include <nlohmann/json.hpp>
#include <thread>
#include <vector>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "runtime/plan/allowance.hpp"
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
/// A virtual machine may report the cache of a whole socket, and a first run should need little more memory
/// than its grid. No core has a third of the second for its own.
constexpr std::int64_t kLargestProbe = 200'000'000;
constexpr std::int64_t kLargestProbePerCore = 40'000'000;
/// The probe updates one array in place. A stencil, with its many short streams, gets this share of that.
constexpr double kStencilShare = 0.8;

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

/// Entries per second, at the best of a few tries: anything that disturbs a probe slows it. Each thread
/// touches its own entries first, so that they lie in the memory next to it.
double rate(void (*probe)(Chunks&), std::int64_t bytes, int threads) {
  const double entries = std::max<double>(static_cast<double>(bytes) / threads / sizeof(double), kChunk);
  const int repeats = std::max(1, static_cast<int>(kProbeSeconds * 2e9 / entries));
  // A new thread may start on a core that is busy.
  const int attempts = threads > 1 ? 9 : 3;
  std::vector<base::Clock::time_point> times;
  times.reserve(attempts + 1);
  std::barrier all_done(threads, [&]() noexcept { times.push_back(base::Clock::now()); });
  const auto work = [&] {
    Chunks chunks = filled(bytes / threads);
    all_done.arrive_and_wait();
    for (int attempt = 0; attempt < attempts; ++attempt) {
      for (int repeat = 0; repeat < repeats; ++repeat) probe(chunks);
      all_done.arrive_and_wait();
    }
  };
  {
    std::vector<std::jthread> team;
    for (int thread = 0; thread < threads; ++thread) {
      team.emplace_back([&] {
        toolchain::bind_thread(toolchain::job_cpus());
        work();
      });
    }
  }
  std::chrono::duration<double> best = times.back() - times.front();
  for (int attempt = 0; attempt < attempts; ++attempt)
    best = std::min<std::chrono::duration<double>>(best, times[attempt + 1] - times[attempt]);
  return entries * repeats * threads / best.count();
}

int job_cores() { return runtime::allowed_cores(static_cast<int>(toolchain::job_cpus().size())); }

std::int64_t bytes_for_all_cores() {
  return overflowing_bytes(toolchain::this_machine(), toolchain::shared_cache_count(toolchain::job_cpus()),
                           job_cores());
}

Calibration measure() {
  const toolchain::Machine& machine = toolchain::this_machine();
  const auto on = [](void (*probe)(Chunks&), std::int64_t bytes) { return rate(probe, bytes, 1); };
  const auto bandwidth = [&](std::int64_t bytes, int threads = 1) {
    return 2 * sizeof(double) * rate(negate, bytes, threads);
  };
  const std::int64_t small = machine.first_cache_bytes / 2;
  return {
      kOperationsPerEntry * on(multiply_and_add, small),
      on(divide, small),
      on(take_roots, small),
      {bandwidth(small), bandwidth(machine.core_cache_bytes / 2), bandwidth(4 * machine.core_cache_bytes)},
      kStencilShare * bandwidth(overflowing_bytes(machine, 1, 1)),
      kStencilShare * bandwidth(bytes_for_all_cores(), job_cores()),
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
  // A job on a part of the machine measures that part.
  const std::string name = base::digest(fmt::format("{}{} {} {}", machine.processor, machine.features,
                                                    job_cores(), bytes_for_all_cores())) +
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

std::int64_t overflowing_bytes(const toolchain::Machine& machine, int caches, int cores) {
  return std::min({3 * caches * machine.shared_cache_bytes,
                   std::max(kLargestProbe, cores * kLargestProbePerCore),
                   static_cast<std::int64_t>(machine.memory_bytes / 3)});
}

const Calibration& calibration() {
  static const Calibration kRates = recall_or_measure();
  return kRates;
}

}  // namespace paraiso::tuner
