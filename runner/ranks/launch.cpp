#include "runner/ranks/launch.hpp"

#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <span>

#include "base/process.hpp"

namespace paraiso::runner {
namespace {

/// The names of its variables.
struct Launcher {
  const char* sign;
  const char* rank;
  const char* ranks;
};

/// These may run inside a step of Slurm, whose variables their ranks inherit.
constexpr std::array kMpiLaunchers = {
    Launcher{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    Launcher{"MPI_LOCALNRANKS", "PMI_RANK", "PMI_SIZE"},  // MPICH, Intel MPI and MVAPICH
};
constexpr Launcher kSlurm = {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"};
constexpr std::array kOtherLaunchers = {
    Launcher{"PALS_RANKID", "PALS_RANKID", "PMI_SIZE"},  // Cray's mpiexec
    Launcher{"ALPS_APP_PE", "ALPS_APP_PE", "PMI_SIZE"},  // Cray's aprun
    Launcher{"PMI_SIZE", "PMI_RANK", "PMI_SIZE"},
    Launcher{"PMIX_RANK", "PMIX_RANK", ""},
};

int number_in(const char* variable) { return std::max(std::atoi(base::environment(variable).c_str()), 0); }

std::optional<Launch> launch_by(std::span<const Launcher> launchers) {
  for (const auto& [sign, rank, ranks] : launchers) {
    if (std::getenv(sign) != nullptr) return Launch{number_in(rank), number_in(ranks)};
  }
  return std::nullopt;
}

/// A script around the program counts as the task too. The shell of `srun --pty` or `salloc` does not, since
/// the other tasks never run what is typed there.
bool is_slurm_task() {
  const int task = number_in("SLURM_TASK_PID");
  if (task == getpid()) return true;
  std::error_code error;
  const std::string input = std::filesystem::read_symlink("/proc/" + std::to_string(task) + "/fd/0", error);
  return task != 0 && !input.starts_with("/dev/pts/");
}

}  // namespace

std::optional<Launch> own_launch() {
  if (const auto launch = launch_by(kMpiLaunchers)) return launch;
  const auto step = launch_by({&kSlurm, 1});
  if (!step) return launch_by(kOtherLaunchers);
  // A step of one task may start ranks of its own.
  return step->ranks > 1 && is_slurm_task() ? step : std::nullopt;
}

}  // namespace paraiso::runner
