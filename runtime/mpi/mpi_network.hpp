// A solver's network on an MPI communicator. It needs nothing else of Paraiso.
#pragma once

#include <mpi.h>

#include <cstdint>

#include "runtime/interface.h"

namespace paraiso::runtime {

class MpiNetwork {
 public:
  /// MPI counts in ints, so a longer message goes in several.
  static constexpr std::int64_t kLongestMessage = std::int64_t{1} << 30;

  /// It works on a duplicate, so that its messages cannot meet the caller's.
  explicit MpiNetwork(MPI_Comm ranks, std::int64_t longest_message = kLongestMessage);
  MpiNetwork(const MpiNetwork&) = delete;
  ~MpiNetwork();

  [[nodiscard]] const paraiso_network& network() const { return network_; }

 private:
  static void* prepare(void* context, const paraiso_parcel* parcels, int count);
  static void combine(void* context, void* data, std::int64_t bytes, void (*merge)(void*, const void*));

  MPI_Comm ranks_ = MPI_COMM_NULL;
  MPI_Op merging_ = MPI_OP_NULL;
  std::int64_t longest_message_;
  paraiso_network network_;
};

}  // namespace paraiso::runtime
