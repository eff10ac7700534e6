#include "runner/ranks/mpi_communicator.hpp"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <thread>
#include <utility>

#include "base/process.hpp"
#include "toolchain/machine.hpp"

namespace paraiso::runner {
namespace {

/// A rank that waits while another compiles or measures must not keep a core busy.
void wait_gently(MPI_Request& request) {
  constexpr double kSpinSeconds = 2e-3;
  constexpr double kLongestNap = 5e-3;
  const auto start = base::Clock::now();
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
    const double waited = base::seconds_since(start);
    if (waited > kSpinSeconds) std::this_thread::sleep_for(base::seconds(std::min(waited / 50, kLongestNap)));
  }
}

/// One side of a trade, as MPI takes it. The places count from this object.
struct Partners {
  explicit Partners(const Parcels& parcels)
      : ranks(parcels.size() + 1), sizes(ranks.size()), places(ranks.size()), types(ranks.size(), MPI_BYTE) {
    for (std::size_t each = 0; const auto& [rank, bytes] : parcels) {
      if (bytes.size() > INT_MAX)
        throw EnvironmentError("a rank cannot be sent more than 2 GB of a file at once");
      ranks[each] = rank;
      sizes[each] = static_cast<int>(bytes.size());
      places[each++] = reinterpret_cast<MPI_Aint>(bytes.data()) - reinterpret_cast<MPI_Aint>(this);
    }
  }

  std::vector<int> ranks;  ///< Never empty, since MPI may refuse a null pointer.
  std::vector<int> sizes;
  std::vector<MPI_Aint> places;
  std::vector<MPI_Datatype> types;
};

}  // namespace

MpiSession::MpiSession() {
  base::forbid_forks();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
}

MpiCommunicator::MpiCommunicator(MPI_Comm ranks, std::int64_t longest_message)
    : ranks_(ranks), network_(ranks, longest_message), complaints_(STDERR_FILENO) {
  MPI_Comm_size(ranks, &size_);
  count_neighbours();
}

void MpiCommunicator::count_neighbours() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(ranks_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &ranks_per_node_);
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  std::vector<cpu_set_t> all(ranks_per_node_);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, node);
  MPI_Comm_free(&node);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (std::ranges::any_of(all, [&](const cpu_set_t& each) { return CPU_ISSET(cpu, &each); }))
      cpus.push_back(cpu);
  }
  toolchain::set_job_cpus(std::move(cpus));
  const auto is_own = [&](const cpu_set_t& other) { return CPU_EQUAL(&own, &other); };
  ranks_per_core_set_ = static_cast<int>(std::ranges::count_if(all, is_own));
  place_in_core_set_ =
      static_cast<int>(std::count_if(all.begin(), all.begin() + network_.network().rank_on_node, is_own));
  for (int* count : {&ranks_per_node_, &ranks_per_core_set_})
    MPI_Allreduce(MPI_IN_PLACE, count, 1, MPI_INT, MPI_MAX, ranks_);
}

void MpiCommunicator::silence_followers() {
  if (leads()) return;
  complaints_ = dup(STDERR_FILENO);
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  close(nowhere);
}

std::string MpiCommunicator::broadcast_from(int root, std::string text) {
  std::uint64_t length = text.size();
  MPI_Bcast(&length, 1, MPI_UINT64_T, root, ranks_);
  text.resize(length);
  MPI_Bcast(text.data(), static_cast<int>(length), MPI_CHAR, root, ranks_);
  return text;
}

std::optional<Ending> MpiCommunicator::compare_notes(const std::optional<Ending>& own) {
  int first = own ? rank() : size_;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, ranks_, &request);
  wait_gently(request);
  if (first == size_) return std::nullopt;
  const std::string note = broadcast_from(first, own ? static_cast<char>(own->status) + own->text : "");
  return Ending{note[0], note.substr(1)};
}

void MpiCommunicator::meet() {
  if (const auto ending = compare_notes(std::nullopt)) throw RanksError(*ending);
}

Ending MpiCommunicator::give_up() {
  try {
    throw;
  } catch (const RanksError&) {
    return ending_for_exception();
  } catch (const std::exception&) {
    return *compare_notes(ending_for_exception());
  }
}

void MpiCommunicator::abort(const std::string& message) {
  dprintf(complaints_, "paraiso: error: on rank %d: %s\n", rank(), message.c_str());
  MPI_Abort(ranks_, 3);
  std::abort();
}

std::string MpiCommunicator::broadcast(std::string text) {
  meet();
  return broadcast_from(0, std::move(text));
}

std::vector<std::string> MpiCommunicator::gather(std::string text) {
  meet();
  const int length = static_cast<int>(text.size());
  std::vector<int> lengths(leads() ? size_ : 0);
  MPI_Gather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0, ranks_);
  std::vector<int> starts = {0};
  for (const int each : lengths) starts.push_back(starts.back() + each);
  std::string all(starts.back(), 0);
  MPI_Gatherv(text.data(), length, MPI_CHAR, all.data(), lengths.data(), starts.data(), MPI_CHAR, 0, ranks_);
  std::vector<std::string> texts;
  for (std::size_t rank = 0; rank < lengths.size(); ++rank)
    texts.push_back(all.substr(starts[rank], lengths[rank]));
  return texts;
}

void MpiCommunicator::trade(const Parcels& sent, Parcels& received) {
  Partners to(sent);
  Partners from(received);
  meet();
  MPI_Comm partners = MPI_COMM_NULL;
  MPI_Dist_graph_create_adjacent(ranks_, static_cast<int>(received.size()), from.ranks.data(),
                                 from.sizes.data(), static_cast<int>(sent.size()), to.ranks.data(),
                                 to.sizes.data(), MPI_INFO_NULL, 0, &partners);
  MPI_Neighbor_alltoallw(&to, to.sizes.data(), to.places.data(), to.types.data(), &from, from.sizes.data(),
                         from.places.data(), from.types.data(), partners);
  MPI_Comm_free(&partners);
}

std::vector<std::int64_t> MpiCommunicator::list(std::int64_t value) {
  meet();
  std::vector<std::int64_t> all(size_);
  MPI_Allgather(&value, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, ranks_);
  return all;
}

double MpiCommunicator::greatest(double value) {
  meet();
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, ranks_);
  return value;
}

std::uint64_t MpiCommunicator::sum(std::uint64_t value) {
  meet();
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_SUM, ranks_);
  return value;
}

}  // namespace paraiso::runner
