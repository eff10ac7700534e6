// What `ptxas -v` says that a solver's marches need.
#include <sstream>

#include "toolchain/compiler.hpp"

namespace paraiso::toolchain {

Usages usages_in(const std::string& report) {
  Usages usages;
  Usage other;
  Usage* usage = &other;
  std::istringstream lines(report);
  for (std::string line; std::getline(lines, line);) {
    std::sscanf(line.c_str(), " %*d bytes stack frame, %d bytes spill stores", &usage->spilled_bytes);
    std::sscanf(line.c_str(), "ptxas info : Used %d registers", &usage->registers);
    if (line.find("Function properties for") == std::string::npos) continue;
    // In a mangled name each part follows its length, as in 12step_routine13loop0_routine13kernel3_plain.
    const std::size_t name = line.find("kernel", line.find("12step_routine"));
    int number = 0;
    char kind = 0;
    const bool is_march =
        name != std::string::npos && std::sscanf(&line[name], "kernel%d_%c", &number, &kind) == 2;
    usage = is_march ? &usages[{number, kind == 'f'}] : &other;
  }
  return usages;
}

}  // namespace paraiso::toolchain
