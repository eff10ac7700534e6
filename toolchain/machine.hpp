// What Paraiso knows of the machine that it runs on.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace paraiso::toolchain {

struct Machine {
  std::string processor;
  std::string features;               ///< Its instruction sets, which code built for it may use.
  std::int64_t core_cache_bytes = 0;  ///< The largest cache that is a core's own.
  std::int64_t first_cache_bytes = 0;
  std::int64_t shared_cache_bytes = 0;
  double memory_bytes = 0;  ///< That this process may use, as are the cores.
  int cores = 1;
  std::vector<int> cpus;  ///< Those that it may run on. Under a quota of time they are more than `cores`.
};

[[nodiscard]] const Machine& this_machine();

/// Those of all the ranks on this machine, once `set_job_cpus` has named them. Until then, this process's.
[[nodiscard]] const std::vector<int>& job_cpus();
void set_job_cpus(std::vector<int> cpus);

[[nodiscard]] int shared_cache_count(std::span<const int> cpus);

/// Keeps the calling thread, and those that it starts, to these.
void bind_thread(std::span<const int> cpus);

/// `OMP_NUM_THREADS`, or else a share of the cores, for each of so many processes.
[[nodiscard]] int default_threads(int sharers);

}  // namespace paraiso::toolchain
