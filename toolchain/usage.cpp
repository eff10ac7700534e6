#include "toolchain/usage.hpp"

#include <cstdio>
#include <sstream>

namespace paraiso::toolchain {

Usages usages_in(const std::string& report) {
  constexpr std::string_view kScope = "_routine";
  std::map<std::pair<std::string, bool>, std::map<int, Usage>> numbered;
  Usage other;
  Usage* usage = &other;
  std::istringstream lines(report);
  for (std::string line; std::getline(lines, line);) {
    std::sscanf(line.c_str(), " %*d bytes stack frame, %d bytes spill stores", &usage->spilled_bytes);
    std::sscanf(line.c_str(), "ptxas info : Used %d registers", &usage->registers);
    if (line.find("Function properties for") == std::string::npos) continue;
    // In a mangled name each part follows its length, as in 12step_routine13loop0_routine13kernel3_plain.
    usage = &other;
    const std::size_t end = line.rfind(kScope);
    int number = 0;
    char kind = 0;
    if (line.find("12step_routine") == std::string::npos ||
        std::sscanf(&line[end + kScope.size()], "%*dkernel%d_%c", &number, &kind) != 2)
      continue;
    const std::size_t begin = line.compare(end - 4, 4, "step") == 0 ? end - 4 : line.rfind("loop", end);
    usage = &numbered[{line.substr(begin, end - begin), kind == 'f'}][number];
  }
  Usages usages;
  for (const auto& [routine, kernels] : numbered) {
    for (const auto& kernel : kernels) usages[routine].push_back(kernel.second);
  }
  return usages;
}

}  // namespace paraiso::toolchain
