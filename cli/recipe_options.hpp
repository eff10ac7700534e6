// The options that all commands on a recipe share.
#pragma once

#include "cli/command.hpp"

namespace paraiso::cli {

void declare_recipe_options(po::options_description& options);

/// For the first operand. With `has_lists`, it leaves out `--backend` and `--ranks`.
[[nodiscard]] driver::Options recipe_options(const Arguments& arguments, bool has_lists = false);

/// Reads one of those that a command may vary: backend, threads, ranks or cells. False for any other name.
bool set_variable_option(driver::Options& options, const std::string& name, const std::string& text);

}  // namespace paraiso::cli
