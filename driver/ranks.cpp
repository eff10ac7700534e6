#include "driver/ranks.hpp"

#include <fmt/format.h>

#include <csignal>
#include <cstdlib>
#include <iterator>
#include <sstream>

#include "base/process.hpp"
#include "runner/ranks/communicator.hpp"
#include "runner/ranks/launch.hpp"
#include "runner/run.hpp"
#include "toolchain/machine.hpp"

namespace paraiso::driver {
namespace {

/// Comes before the command, in the ranks that `--ranks` starts.
constexpr std::string_view kSupervised = "--supervised";

/// Open MPI 4 and 5 have other options, and other launchers refuse both. All ignore variables that they do
/// not know. Ranks are unbound because each has threads, and quiet because a failure has its own message.
constexpr std::pair<const char*, const char*> kOpenMpiSettings[] = {
    {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
    {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
    {"OMPI_MCA_hwloc_base_binding_policy", "none"},
    {"OMPI_MCA_orte_execute_quiet", "1"},
    {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
    {"PRTE_MCA_hwloc_default_binding_policy", "none"},
    {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
};

bool has_joined = false;
bool is_supervised = false;

std::vector<std::string> launcher() {
  std::istringstream text(base::environment("PARAISO_MPIRUN"));
  std::vector<std::string> words(std::istream_iterator<std::string>(text), {});
  if (!words.empty()) return words;
  for (const auto& [name, value] : kOpenMpiSettings) setenv(name, value, 0);
  return {"mpirun"};
}

}  // namespace

std::vector<std::string> own_words(std::vector<std::string> words) {
  runner::note_checkpoint_requests();
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on the size of files is then reported as a full disk is
  if (words.empty() || words[0] != kSupervised) return words;
  is_supervised = true;
  base::end_with_parent();
  if (leads()) base::obey_supervisor();
  return {words.begin() + 1, words.end()};
}

void join_ranks() {
  has_joined = true;
  runner::join_world();
}

bool leads() {
  return runner::world().size() > 1 ? runner::world().leads()
                                    : runner::own_launch().value_or(runner::Launch()).rank == 0;
}

Ending share_failure() {
  const Ending ending = runner::world().give_up();
  // A launcher would end the leader before it has spoken, if a rank that has not joined it failed first.
  return leads() || runner::world().size() > 1 ? ending : Ending();
}

int share_status(int own) { return static_cast<int>(runner::world().greatest(own)); }

int leave_ranks(int status) {
  if (is_supervised && leads()) base::tell_supervisor(status);
  runner::world().meet();
  return is_supervised && runner::world().size() > 1 ? 0 : status;
}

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
  if (asked == running || !has_joined || !runner::own_launch()) return asked;
  throw InputError(fmt::format(
      "--ranks asks for {}, but mpirun or srun has started {}; leave one of them out", asked, running));
}

std::vector<std::string> launch_command(int ranks, int threads, const std::vector<std::string>& words) {
  runner::require_mpi();
  std::vector<std::string> command = launcher();
  constexpr int kNotFound = 127;
  if (base::Process({command[0], "--version"}).wait()->status == kNotFound) {
    throw EnvironmentError(
        fmt::format("cannot run '{}'. Install Open MPI (on Debian, openmpi-bin) or MPICH, or name a launcher "
                    "in PARAISO_MPIRUN",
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
  std::vector<std::string> words = options.command;
  words.emplace(words.begin(), kSupervised);
  return base::supervise(launch_command(ranks, threads, words));
}

}  // namespace paraiso::driver
