#include "runner/ranks/communicator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "base/process.hpp"
#include "runner/ranks/launch.hpp"

#ifdef PARAISO_MPI
#include "runner/ranks/mpi_communicator.hpp"
#endif

namespace paraiso::runner {
namespace {

Communicator* joined = &solo();

/// Each rank sends to the next one, in the way that a solver would. The quickest time comes first.
std::vector<double> exchange_seconds(Communicator& comm, std::int64_t bytes, int repeats) {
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
  return times;
}

}  // namespace

Communicator& solo() {
  static Communicator comm;
  return comm;
}

void require_mpi() {
#ifndef PARAISO_MPI
  throw EnvironmentError(
      "this build of Paraiso lacks MPI, so it runs on one rank. Install Open MPI (on Debian, "
      "libopenmpi-dev), and "
      "build again with -DPARAISO_MPI=ON");
#endif
}

Communicator& world() { return *joined; }

void join_world() {
  const int launched = own_launch().value_or(Launch{0, 1}).ranks;
  if (launched == 1) return;
  require_mpi();
#ifdef PARAISO_MPI
  static MpiWorld comm;
  if (launched == 0 || comm.size() == launched) return void(joined = &comm);
#endif
  throw EnvironmentError(
      fmt::format("{} processes were started, but MPI does not see them as one job; use the launcher of the "
                  "MPI that Paraiso was built with, or srun --mpi=pmix",
                  launched));
}

Link measure_link(Communicator& comm) {
  constexpr std::int64_t kLarge = 1 << 19;
  constexpr int kRepeats = 21;
  const double latency = comm.greatest(exchange_seconds(comm, sizeof(double), kRepeats)[kRepeats / 2]);
  // Long messages each way may queue behind each other, which would halve what the link seems to carry.
  const double seconds = comm.greatest(exchange_seconds(comm, kLarge, kRepeats / 2).front());
  return {latency, kLarge / std::max(seconds - latency, seconds / 10)};
}

}  // namespace paraiso::runner
