#include <gtest/gtest.h>

#include <cstdlib>
#include <memory>

#include "runtime/mpi/mpi_network.hpp"

namespace paraiso::backends {
namespace {

TEST(Network, CarriesAMessageBeyondTwoGibibytes) {
  constexpr std::int64_t kBytes = (std::int64_t{1} << 31) + 5;
  constexpr std::int64_t kMarked[] = {0, kBytes / 2, kBytes - 1};
  const runtime::MpiNetwork ranks(MPI_COMM_WORLD);
  const paraiso_network& network = ranks.network();
  int arrived = 0;
  if (network.rank < 2) {
    const std::unique_ptr<char, decltype(&std::free)> bytes(static_cast<char*>(std::calloc(kBytes, 1)),
                                                            std::free);
    for (const std::int64_t place : kMarked) bytes.get()[place] = static_cast<char>(network.rank);
    paraiso_parcel parcel{};
    parcel.data = bytes.get();
    parcel.bytes = kBytes;
    parcel.rank = 1 - network.rank;
    parcel.is_sent = network.rank;
    void* exchange = network.prepare(network.context, &parcel, 1);
    network.start(exchange);
    network.finish(exchange);
    network.release(exchange);
    for (const std::int64_t place : kMarked) arrived += bytes.get()[place];
  }
  EXPECT_EQ(arrived, network.rank < 2 ? 3 : 0);
}

}  // namespace
}  // namespace paraiso::backends
