// Starting this program again, on several ranks.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "runner/ranks/communicator.hpp"

namespace paraiso::cli {

constexpr int kMostRanks = 1 << 20;

/// Those that are running this program, or else `--ranks`. Throws InputError if the two differ.
[[nodiscard]] int chosen_ranks(const Arguments& arguments);

/// The command that runs Paraiso with these words on so many ranks. Throws EnvironmentError if it cannot
/// work.
[[nodiscard]] std::vector<std::string> launch_command(int ranks, int threads,
                                                      const std::vector<std::string>& words);

/// If `--ranks` asks for more ranks than are running, it runs the command on them, and exits with their
/// status.
void launch_if_asked(const Arguments& arguments);

/// Of each rank.
[[nodiscard]] int chosen_threads(const Arguments& arguments, runner::Communicator& comm);

}  // namespace paraiso::cli
