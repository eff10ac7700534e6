#include "runtime/mpi/mpi_network.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <vector>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace paraiso::runtime {
namespace {

using Requests = std::vector<MPI_Request>;

Requests& requests_of(void* exchange) { return *static_cast<Requests*>(exchange); }
int count_of(void* exchange) { return static_cast<int>(requests_of(exchange).size()); }

void start(void* exchange) {
  if (count_of(exchange) > 0) MPI_Startall(count_of(exchange), requests_of(exchange).data());
}

void poll(void* exchange) {
  int done = 0;
  MPI_Testall(count_of(exchange), requests_of(exchange).data(), &done, MPI_STATUSES_IGNORE);
}

void finish(void* exchange) {
  MPI_Waitall(count_of(exchange), requests_of(exchange).data(), MPI_STATUSES_IGNORE);
}

/// A library's solver may outlive MPI, as it does in Python.
bool has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

void release(void* exchange) {
  for (MPI_Request& request : requests_of(exchange)) {
    if (!has_ended()) MPI_Request_free(&request);
  }
  delete &requests_of(exchange);
}

/// MPI gives its operations no context.
thread_local void (*present_merge)(void*, const void*) = nullptr;

void merge_aligned(void* from, void* into, int* /*count*/, MPI_Datatype* type) {
  struct alignas(64) Line {
    std::array<char, 64> bytes;
  };
  int bytes = 0;
  MPI_Type_size(*type, &bytes);
  const std::size_t lines = bytes / sizeof(Line) + 1;
  std::vector<Line> both(2 * lines);
  std::memcpy(both.data(), into, bytes);
  std::memcpy(&both[lines], from, bytes);
  present_merge(both.data(), &both[lines]);
  std::memcpy(into, both.data(), bytes);
}

bool is_cuda_aware() {
  if (const char* told = std::getenv("PARAISO_CUDA_AWARE_MPI")) return told[0] == '1';
// Before version 5, Open MPI says only how it was built, and not whether the transport in use can do it.
#if defined(MPIX_CUDA_AWARE_SUPPORT) && OMPI_MAJOR_VERSION >= 5
  return MPIX_Query_cuda_support() != 0;
#else
  return false;
#endif
}

}  // namespace

MpiNetwork::MpiNetwork(MPI_Comm ranks, std::int64_t longest_message)
    : longest_message_(longest_message), network_{this, 0, prepare, start, poll, finish, release, combine} {
  MPI_Comm_dup(ranks, &ranks_);
  MPI_Comm_rank(ranks_, &network_.rank);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(ranks_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &network_.rank_on_node);
  MPI_Comm_free(&node);
  // Both ends of a message may choose for themselves.
  network_.takes_device_memory = is_cuda_aware() ? 1 : 0;
  MPI_Op_create(merge_aligned, 1, &merging_);
}

MpiNetwork::~MpiNetwork() {
  if (has_ended()) return;
  MPI_Op_free(&merging_);
  MPI_Comm_free(&ranks_);
}

void* MpiNetwork::prepare(void* context, const paraiso_parcel* parcels, int count) {
  const auto& self = *static_cast<const MpiNetwork*>(context);
  Requests requests;
  for (const paraiso_parcel* parcel = parcels; parcel != parcels + count; ++parcel) {
    for (int tag = 0; tag * self.longest_message_ < parcel->bytes; ++tag) {
      char* data = static_cast<char*>(parcel->data) + tag * self.longest_message_;
      const int bytes =
          static_cast<int>(std::min(self.longest_message_, parcel->bytes - tag * self.longest_message_));
      if (parcel->is_sent != 0) {
        MPI_Send_init(data, bytes, MPI_BYTE, parcel->rank, tag, self.ranks_, &requests.emplace_back());
      } else {
        MPI_Recv_init(data, bytes, MPI_BYTE, parcel->rank, tag, self.ranks_, &requests.emplace_back());
      }
    }
  }
  return new Requests(std::move(requests));
}

void MpiNetwork::combine(void* context, void* data, std::int64_t bytes, void (*merge)(void*, const void*)) {
  const auto& self = *static_cast<const MpiNetwork*>(context);
  MPI_Datatype whole = MPI_DATATYPE_NULL;  // one item, so that MPI never cuts it
  MPI_Type_contiguous(static_cast<int>(bytes), MPI_BYTE, &whole);
  MPI_Type_commit(&whole);
  present_merge = merge;
  MPI_Allreduce(MPI_IN_PLACE, data, 1, whole, self.merging_, self.ranks_);
  MPI_Type_free(&whole);
}

}  // namespace paraiso::runtime
