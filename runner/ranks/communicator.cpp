#include "runner/ranks/communicator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/process.hpp"

#ifdef PARAISO_MPI
#include "runner/ranks/mpi_communicator.hpp"
#endif

namespace paraiso::runner {
namespace {

/// Each rank sends to the next one, in the way that a solver would.
double exchange_seconds(Communicator& comm, std::int64_t bytes, int repeats) {
  const paraiso_network& network = *comm.network();
  std::vector<char> data(2 * bytes);
  const std::array<paraiso_parcel, 2> parcels = {
      {{(comm.rank() + comm.size() - 1) % comm.size(), 0, data.data(), bytes},
       {(comm.rank() + 1) % comm.size(), 1, data.data() + bytes, bytes}}};
  comm.meet();
  void* exchange = network.prepare(network.context, parcels.data(), parcels.size());
  std::vector<double> times;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const auto start = base::Clock::now();
    network.start(exchange);
    network.finish(exchange);
    times.push_back(base::seconds_since(start));
  }
  network.release(exchange);
  std::ranges::sort(times);
  return comm.greatest(times[times.size() / 2]);
}

}  // namespace

Communicator& solo() {
  static Communicator comm;
  return comm;
}

std::optional<int> launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* size = std::getenv(name)) return std::max(std::atoi(size), 0);
  }
  return std::getenv("PMIX_RANK") != nullptr ? std::optional(0) : std::nullopt;
}

void require_mpi() {
#ifndef PARAISO_MPI
  throw EnvironmentError(
      "this build of Paraiso lacks MPI, so it runs on one rank. Install Open MPI (on Debian, "
      "libopenmpi-dev), and "
      "build again with -DPARAISO_MPI=ON");
#endif
}

Communicator& world() {
  const int launched = launched_ranks().value_or(1);
  if (launched == 1) return solo();
  require_mpi();
#ifdef PARAISO_MPI
  static MpiWorld comm;
  if (launched == 0 || comm.size() == launched) return comm;
#endif
  throw EnvironmentError(
      fmt::format("{} processes were started, but MPI does not see them as one job; use the launcher of the "
                  "MPI that Paraiso was built with, or srun --mpi=pmix",
                  launched));
}

Link measure_link(Communicator& comm) {
  constexpr std::int64_t kLarge = 1 << 19;
  const double latency = exchange_seconds(comm, sizeof(double), 21);
  const double seconds = exchange_seconds(comm, kLarge, 5);
  return {latency, kLarge / std::max(seconds - latency, seconds / 10)};
}

}  // namespace paraiso::runner
