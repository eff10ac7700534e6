#include "runtime/plan/messages.hpp"

#include <utility>

#include "runtime/plan/boxes.hpp"

namespace paraiso::runtime {
namespace {

Boxes boxes_from(int sender, const Subdomain& receiver, const Halo& halo) {
  Boxes boxes;
  for (const auto& [rank, region] : receiver.strips(halo)) {
    if (rank != sender || is_empty(region)) continue;
    boxes = outside(boxes, region);
    boxes.push_back(region);
  }
  return boxes;
}

}  // namespace

Messages::Messages(const Description& description, const Subdomain& subdomain, const std::vector<Halo>& halos,
                   bool is_sent) {
  for (const int rank : subdomain.neighbours()) {
    const Index before = bytes;
    const Subdomain receiver = is_sent ? Subdomain(subdomain.split(), rank) : subdomain;
    for (const Halo& halo : halos) {
      const Index entry_bytes = description.entry_bytes(description.arrays[halo.array].pool);
      for (const Region& box : boxes_from(is_sent ? subdomain.rank() : rank, receiver, halo)) {
        strips.push_back({halo.array, box, bytes});
        bytes += round_up(volume(box) * entry_bytes, sizeof(double));
      }
    }
    if (bytes > before) parcels.push_back({rank, is_sent ? 1 : 0, nullptr, bytes - before});
  }
}

void* prepare_exchange(const paraiso_network& network, const Messages& received, char* inbox,
                       const Messages& sent, char* outbox) {
  std::vector<paraiso_parcel> parcels = received.parcels;
  parcels.insert(parcels.end(), sent.parcels.begin(), sent.parcels.end());
  for (paraiso_parcel& parcel : parcels) {
    char*& next = parcel.is_sent != 0 ? outbox : inbox;
    parcel.data = std::exchange(next, next + parcel.bytes);
  }
  return network.prepare(network.context, parcels.data(), static_cast<int>(parcels.size()));
}

}  // namespace paraiso::runtime
