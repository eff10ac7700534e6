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

/// Of the step's marches, by the number of their first kernel and whether they are fused.
using Usages = std::map<std::pair<int, bool>, Usage>;

[[nodiscard]] Usages usages_in(const std::string& report);

}  // namespace paraiso::toolchain
