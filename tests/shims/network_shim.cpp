// Preloaded into ranks, through MPI's profiling interface, to count their messages and to slow them down.
// - SHIM_COUNTS is a path. Each rank writes its counts to PATH.RANK, as JSON. A process that is no rank, as a
// lone
//   run or a launcher is, writes PATH.alone.
// - SHIM_DELAY is the seconds that each message takes to leave.
#include <mpi.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <map>
#include <numeric>
#include <string>
#include <utility>

#include "working_folder.hpp"

namespace {

std::map<MPI_Request, int> bytes_of_sends;
std::array<char, 16> rank_name = {"alone"};
// Of the solver.
long messages = 0;
long bytes = 0;
long collectives = 0;
// Of the program around it.
long calls = 0;
long traded = 0;    ///< Bytes that it has received for files.
long gathered = 0;  ///< The same as the root of a gathering.
long forks = 0;
std::atomic<long> writes = 0;
std::atomic<long> ragged_writes = 0;  ///< That do not start on 64 KiB.
std::atomic<long> written = 0;

void delay() {
  static const char* const kDelay = std::getenv("SHIM_DELAY");
  const double end = PMPI_Wtime() + (kDelay == nullptr ? 0 : std::atof(kDelay));
  while (PMPI_Wtime() < end) continue;
}

}  // namespace

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  const int status = PMPI_Init_thread(argc, argv, required, provided);
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::snprintf(rank_name.data(), rank_name.size(), "%d", rank);
  pthread_atfork([] { ++forks; }, nullptr, nullptr);
  return status;
}

/// The ranks meet in this before each of the program's other collectives.
int MPI_Iallreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                   MPI_Comm comm, MPI_Request* request) {
  ++calls;
  return PMPI_Iallreduce(sendbuf, recvbuf, count, datatype, op, comm, request);
}

int MPI_Gatherv(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                const int* recvcounts, const int* displs, MPI_Datatype recvtype, int root, MPI_Comm comm) {
  int rank = 0;
  int size = 0;
  PMPI_Comm_rank(comm, &rank);
  PMPI_Comm_size(comm, &size);
  if (rank == root) gathered = std::accumulate(recvcounts, recvcounts + size, gathered);
  return PMPI_Gatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, root, comm);
}

int MPI_Neighbor_alltoallw(const void* sendbuf, const int* sendcounts, const MPI_Aint* sdispls,
                           const MPI_Datatype* sendtypes, void* recvbuf, const int* recvcounts,
                           const MPI_Aint* rdispls, const MPI_Datatype* recvtypes, MPI_Comm comm) {
  int sources = 0;
  int ignored = 0;
  PMPI_Dist_graph_neighbors_count(comm, &sources, &ignored, &ignored);
  traded = std::accumulate(recvcounts, recvcounts + sources, traded);
  return PMPI_Neighbor_alltoallw(sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls,
                                 recvtypes, comm);
}

ssize_t pwrite(int fd, const void* buf, size_t n, off_t offset) {
  if (is_in_working_folder(fd)) {
    ++writes;
    ragged_writes += offset % (1 << 16) != 0 ? 1 : 0;
    written += static_cast<long>(n);
  }
  return syscall(SYS_pwrite64, fd, buf, n, offset);
}

int MPI_Send_init(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                  MPI_Request* request) {
  const int status = PMPI_Send_init(buf, count, datatype, dest, tag, comm, request);
  bytes_of_sends[*request] = count;
  return status;
}

int MPI_Request_free(MPI_Request* request) {
  bytes_of_sends.erase(*request);
  return PMPI_Request_free(request);
}

int MPI_Startall(int count, MPI_Request* requests) {
  for (int each = 0; each < count; ++each) {
    if (!bytes_of_sends.contains(requests[each])) continue;
    ++messages;
    bytes += bytes_of_sends[requests[each]];
    delay();
  }
  return PMPI_Startall(count, requests);
}

/// A solver's reductions are the only ones with a type of their own.
int MPI_Type_commit(MPI_Datatype* type) {
  ++collectives;
  delay();
  return PMPI_Type_commit(type);
}

namespace {

[[gnu::destructor]] void write_counts() {
  const char* path = std::getenv("SHIM_COUNTS");
  if (path == nullptr || std::string(program_invocation_short_name) != "paraiso") return;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  long read = 0;
  std::ifstream("/proc/self/io").ignore(sizeof "rchar:") >> read;
  const std::map<std::string, long> counts = {{"memory", 1024 * usage.ru_maxrss},
                                              {"messages", messages},
                                              {"bytes", bytes},
                                              {"collectives", collectives},
                                              {"calls", calls},
                                              {"traded", traded},
                                              {"gathered", gathered},
                                              {"forks", forks},
                                              {"writes", writes},
                                              {"ragged_writes", ragged_writes},
                                              {"written", written},
                                              {"read", read}};
  std::ofstream file(std::string(path) + "." + rank_name.data());
  for (char mark = '{'; const auto& [name, count] : counts)
    file << std::exchange(mark, ',') << '"' << name << "\":" << count;
  file << '}';
}

}  // namespace
