#include "cli/launch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <sstream>

#include "base/process.hpp"
#include "toolchain/machine.hpp"

namespace paraiso::cli {
namespace {

constexpr int kMostThreads = 4096;

std::vector<std::string> launcher() {
  const char* chosen = std::getenv("PARAISO_MPIRUN");
  std::istringstream text(chosen == nullptr ? "" : chosen);
  std::vector<std::string> words(std::istream_iterator<std::string>(text), {});
  if (!words.empty()) return words;
  // Unbound, because each rank has threads. Quiet, because a failure has its own message.
  words = {"mpirun", "--quiet", "--oversubscribe", "--bind-to", "none"};
  if (geteuid() == 0) words.emplace_back("--allow-run-as-root");
  return words;
}

}  // namespace

int chosen_ranks(const Arguments& arguments) {
  const int running = runner::world().size();
  const auto asked = static_cast<int>(arguments.count("ranks", 1, kMostRanks).value_or(running));
  if (asked == running || !runner::launched_ranks()) return asked;
  throw InputError(fmt::format(
      "--ranks asks for {}, but mpirun or srun has started {}; leave one of them out", asked, running));
}

int chosen_threads(const Arguments& arguments, runner::Communicator& comm) {
  const int own =
      toolchain::default_threads(comm.size() > 1 ? comm.ranks_per_core_set() : chosen_ranks(arguments));
  const auto fewest = static_cast<int>(-comm.greatest(-own));
  return static_cast<int>(
      arguments.count("threads", 1, kMostThreads).value_or(std::min(fewest, kMostThreads)));
}

std::vector<std::string> launch_command(int ranks, int threads, const std::vector<std::string>& words) {
  runner::require_mpi();
  std::vector<std::string> command = launcher();
  constexpr int kNotFound = 127;
  if (base::Process({command[0], "--version"}).wait()->status == kNotFound) {
    throw EnvironmentError(fmt::format(
        "cannot run '{}'. Install Open MPI (on Debian, openmpi-bin), or name a launcher in PARAISO_MPIRUN",
        command[0]));
  }
  // With more threads than cores, one that spins takes the core of one that works.
  if (static_cast<std::int64_t>(ranks) * threads > toolchain::this_machine().cores)
    setenv("OMP_WAIT_POLICY", "passive", 0);
  command.insert(command.end(),
                 {"-n", std::to_string(ranks), std::filesystem::read_symlink("/proc/self/exe")});
  command.insert(command.end(), words.begin(), words.end());
  return command;
}

void launch_if_asked(const Arguments& arguments) {
  const int ranks = chosen_ranks(arguments);
  if (ranks == runner::world().size()) return;
  std::exit(
      base::supervise(launch_command(ranks, chosen_threads(arguments, runner::solo()), arguments.words)));
}

}  // namespace paraiso::cli
