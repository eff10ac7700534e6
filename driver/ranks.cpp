#include "driver/ranks.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iterator>
#include <sstream>

#include "base/process.hpp"
#include "runner/ranks/communicator.hpp"
#include "runner/run.hpp"
#include "toolchain/machine.hpp"

namespace paraiso::driver {
namespace {

/// Who hears of a failure. Starting MPI may be what fails.
runner::Communicator* hearers = &runner::solo();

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

void join_ranks() {
  runner::note_checkpoint_requests();
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on the size of files is then reported as a full disk is
  hearers = &runner::world();
}

bool leads() { return hearers->leads(); }

Ending share_failure() { return hearers->give_up(); }

int share_status(int own) { return static_cast<int>(hearers->greatest(own)); }

void meet_ranks() { hearers->meet(); }

std::vector<int> likely_rank_counts() {
  std::vector<int> counts;
  for (int ranks = 1; ranks <= toolchain::this_machine().cores; ++ranks) {
    if (toolchain::this_machine().cores % ranks == 0) counts.push_back(ranks);
  }
  return counts;
}

int chosen_ranks(const Options& options) {
  const int running = runner::world().size();
  const int asked = options.ranks.value_or(running);
  if (asked == running || !runner::launched_ranks()) return asked;
  throw InputError(fmt::format(
      "--ranks asks for {}, but mpirun or srun has started {}; leave one of them out", asked, running));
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

std::optional<int> launch_if_asked(const Options& options) {
  const int ranks = chosen_ranks(options);
  if (ranks == runner::world().size()) return std::nullopt;
  const int threads = options.threads.value_or(toolchain::default_threads(ranks));
  return base::supervise(launch_command(ranks, threads, options.command));
}

}  // namespace paraiso::driver
