// What one rank sends or receives in an exchange of halos, laid out in one buffer.
#pragma once

#include <vector>

#include "runtime/plan/subdomain.hpp"

namespace paraiso::runtime {

struct Messages {
  struct Strip {
    int array;
    Region box;
    Index offset;  ///< In the buffer.
  };

  Messages(const Description& description, const Subdomain& subdomain, const std::vector<Halo>& halos,
           bool is_sent);

  std::vector<Strip> strips;            ///< No two of one array and one neighbour overlap.
  std::vector<paraiso_parcel> parcels;  ///< One for each neighbour that has a strip, as yet without data.
  Index bytes = 0;
};

/// Has the network prepare the exchange, with the two buffers at these addresses.
[[nodiscard]] void* prepare_exchange(const paraiso_network& network, const Messages& received, char* inbox,
                                     const Messages& sent, char* outbox);

}  // namespace paraiso::runtime
