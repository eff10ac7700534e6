// What `ptxas -v` says that a solver's marches need.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace paraiso::toolchain {

/// Of one thread.
struct Usage {
  int registers = 0;
  int spilled_bytes = 0;
};

/// By the name of the step or of a loop in it, and whether they are fused. Each list is in the routine's
/// order.
using Usages = std::map<std::pair<std::string, bool>, std::vector<Usage>>;

[[nodiscard]] Usages usages_in(const std::string& report);

}  // namespace paraiso::toolchain
