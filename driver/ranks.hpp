// This process among its ranks, and starting the program again on several.
#pragma once

#include "base/errors.hpp"
#include "driver/options.hpp"

namespace paraiso::driver {

/// Comes first. It takes what is meant for a rank off the command line, and gives the rest.
[[nodiscard]] std::vector<std::string> own_words(std::vector<std::string> words);

/// For a command that all ranks run. Under mpirun or srun, it starts MPI.
void join_ranks();

[[nodiscard]] bool leads();

/// Tells the other ranks of the exception that is being handled. Only the leader gets a text.
[[nodiscard]] Ending share_failure();

/// The greatest of all ranks'.
[[nodiscard]] int share_status(int own);

/// Comes last, and gives the status to exit with. Once one rank has left with a failure, mpirun ends the
/// rest, whatever they have yet to print.
[[nodiscard]] int leave_ranks(int status);

/// Each count that divides the cores.
[[nodiscard]] std::vector<int> likely_rank_counts();

/// Those that are running this program, or else those of the options. Throws InputError if the two differ.
[[nodiscard]] int chosen_ranks(const Options& options);

/// Runs Paraiso with these words on so many ranks. Throws EnvironmentError if that cannot work.
[[nodiscard]] std::vector<std::string> launch_command(int ranks, int threads,
                                                      const std::vector<std::string>& words);

/// If the options ask for more ranks than are running, it runs their command on those, and gives the status.
[[nodiscard]] std::optional<int> launch_if_asked(const Options& options);

}  // namespace paraiso::driver
