#include "toolchain/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <thread>

namespace paraiso::toolchain {
namespace {

/// sysconf gives the whole socket's, of which a core may reach only a part.
std::int64_t shared_cache_bytes() {
  std::int64_t kilobytes = 0;
  std::ifstream("/sys/devices/system/cpu/cpu0/cache/index3/size") >> kilobytes;
  return (kilobytes > 0 ? kilobytes : 8192) << 10;
}

/// The value of the first line of /proc/cpuinfo that has either key: x86 and Arm differ.
std::string cpu_info(std::string_view key, std::string_view other_key) {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (colon != std::string::npos && (line.starts_with(key) || line.starts_with(other_key)))
      return line.substr(colon + 2);
  }
  return "unknown";
}

/// A container or a batch job may allow less than the machine has, in its control group or one above.
double usable_memory() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_unified = line.starts_with("0::");
    if (!is_unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.find('/') + 1);; group = group.parent_path()) {
      double limit = 0;
      std::ifstream(root / group / (is_unified ? "memory.max" : "memory.limit_in_bytes")) >> limit;
      if (limit > 0) bytes = std::min(bytes, limit);
      if (!group.has_relative_path()) break;
    }
  }
  return bytes;
}

int usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace

const Machine& this_machine() {
  static const Machine kMachine = [] {
    const auto cache = [](int name, std::int64_t usual_kilobytes) {
      return sysconf(name) > 0 ? sysconf(name) : usual_kilobytes << 10;
    };
    return Machine{cpu_info("model name", "CPU part"),
                   cpu_info("flags", "Features"),
                   cache(_SC_LEVEL2_CACHE_SIZE, 512),
                   cache(_SC_LEVEL1_DCACHE_SIZE, 32),
                   shared_cache_bytes(),
                   usable_memory(),
                   usable_cores()};
  }();
  return kMachine;
}

int default_threads(int sharers) {
  int threads = 0;
  if (const char* chosen = std::getenv("OMP_NUM_THREADS"))
    std::from_chars(chosen, chosen + std::strlen(chosen), threads);
  return threads > 0 ? threads : std::max(this_machine().cores / sharers, 1);
}

}  // namespace paraiso::toolchain
