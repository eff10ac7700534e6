#include "toolchain/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <thread>

#include "runtime/plan/allowance.hpp"

namespace paraiso::toolchain {
namespace {

std::vector<int> cpus_of_job;

std::filesystem::path folder_of(int cpu) { return "/sys/devices/system/cpu/cpu" + std::to_string(cpu); }

/// sysconf gives the whole socket's, of which a core may reach only a part.
std::int64_t shared_cache_bytes() {
  std::int64_t kilobytes = 0;
  std::ifstream(folder_of(0) / "cache/index3/size") >> kilobytes;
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

/// Neighbours in the list share a core, and then a socket.
std::vector<int> usable_cpus() {
  cpu_set_t allowed;
  const bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  std::vector<std::array<int, 3>> places;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (is_known ? !CPU_ISSET(cpu, &allowed) : cpu >= std::max<int>(std::thread::hardware_concurrency(), 1))
      continue;
    auto& [socket, core, number] = places.emplace_back(std::array{0, 0, cpu});
    std::ifstream(folder_of(cpu) / "topology/physical_package_id") >> socket;
    std::ifstream(folder_of(cpu) / "topology/core_id") >> core;
  }
  std::ranges::sort(places);
  std::vector<int> cpus;
  for (const auto& place : places) cpus.push_back(place[2]);
  return cpus;
}

}  // namespace

const Machine& this_machine() {
  static const Machine kMachine = [] {
    const auto cache = [](int name, std::int64_t usual_kilobytes) {
      return sysconf(name) > 0 ? sysconf(name) : usual_kilobytes << 10;
    };
    const std::vector<int> cpus = usable_cpus();
    return Machine{cpu_info("model name", "CPU part"),
                   cpu_info("flags", "Features"),
                   cache(_SC_LEVEL2_CACHE_SIZE, 512),
                   cache(_SC_LEVEL1_DCACHE_SIZE, 32),
                   shared_cache_bytes(),
                   runtime::allowed_memory_bytes(),
                   runtime::allowed_cores(static_cast<int>(cpus.size())),
                   cpus};
  }();
  return kMachine;
}

const std::vector<int>& job_cpus() { return cpus_of_job.empty() ? this_machine().cpus : cpus_of_job; }

void set_job_cpus(std::vector<int> cpus) { cpus_of_job = std::move(cpus); }

int shared_cache_count(std::span<const int> cpus) {
  std::set<std::string> caches;
  for (const int cpu : cpus) {
    std::string sharers;
    std::ifstream(folder_of(cpu) / "cache/index3/shared_cpu_list") >> sharers;
    caches.insert(sharers);
  }
  return static_cast<int>(caches.size());
}

void bind_thread(std::span<const int> cpus) {
  cpu_set_t set{};
  for (const int cpu : cpus) CPU_SET(cpu, &set);
  sched_setaffinity(0, sizeof set, &set);
}

int default_threads(int sharers) {
  int threads = 0;
  if (const char* chosen = std::getenv("OMP_NUM_THREADS"))
    std::from_chars(chosen, chosen + std::strlen(chosen), threads);
  return threads > 0 ? threads : std::max(this_machine().cores / sharers, 1);
}

}  // namespace paraiso::toolchain
