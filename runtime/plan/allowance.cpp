#include "runtime/plan/allowance.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

namespace paraiso::runtime {
namespace {

/// The least positive `limit_in(folder, is_unified)` of the process's control groups and those above them.
template <class Limit>
double least_limit(const std::string& controller, const Limit& limit_in) {
  double least = HUGE_VAL;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string number, controllers, group;
       getline(groups, number, ':') && getline(groups, controllers, ':') && getline(groups, group);) {
    const bool is_unified = controllers.empty();
    if (!is_unified && (',' + controllers + ',').find(',' + controller + ',') == std::string::npos) continue;
    for (std::size_t end = group.size(); end != std::string::npos; end = group.rfind('/')) {
      group.resize(end);
      const double limit = limit_in("/sys/fs/cgroup/" + controllers + group + '/', is_unified);
      if (limit > 0) least = std::min(least, limit);
    }
  }
  return least;
}

}  // namespace

double allowed_memory_bytes() {
  const double limit = least_limit("memory", [](const std::string& folder, bool is_unified) {
    double bytes = 0;
    std::ifstream(folder + (is_unified ? "memory.max" : "memory.limit_in_bytes")) >> bytes;
    return bytes;
  });
  return std::min(limit,
                  static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE)));
}

int allowed_cores(int cores) {
  const double limit = least_limit("cpu", [](const std::string& folder, bool is_unified) {
    double quota = 0;
    double period = 1;
    std::ifstream(folder + (is_unified ? "cpu.max" : "cpu.cfs_quota_us")) >> quota >> period;
    if (!is_unified) std::ifstream(folder + "cpu.cfs_period_us") >> period;
    return quota / period;
  });
  return static_cast<int>(std::min<double>(std::ceil(limit), cores));
}

}  // namespace paraiso::runtime
