// What Paraiso knows of the machine that it runs on.
#pragma once

#include <cstdint>
#include <string>

namespace paraiso::toolchain {

struct Machine {
  std::string processor;
  std::string features;               ///< Its instruction sets, which code built for it may use.
  std::int64_t core_cache_bytes = 0;  ///< The largest cache that is a core's own.
  std::int64_t first_cache_bytes = 0;
  std::int64_t shared_cache_bytes = 0;
  double memory_bytes = 0;  ///< That this process may use, as are the cores.
  int cores = 1;
};

[[nodiscard]] const Machine& this_machine();

/// `OMP_NUM_THREADS`, or else a share of the cores, for each of so many processes.
[[nodiscard]] int default_threads(int sharers);

}  // namespace paraiso::toolchain
