// Command lines that repeat a set-up.
#pragma once

#include "driver/setup.hpp"

namespace paraiso::driver {

/// The options that define the problem.
[[nodiscard]] std::vector<std::string> problem_words(const Options& options);

/// `paraiso`, the command's name, the recipe as it was given, the problem and who works on it, quoted for a
/// POSIX shell. With a plan, it names every knob.
[[nodiscard]] std::string command_line(const std::string& command, const Setup& setup,
                                       const std::optional<vvm::Plan>& plan = std::nullopt);

}  // namespace paraiso::driver
