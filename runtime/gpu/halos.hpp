// One exchange of halos between GPUs. It has a stream of its own, so that the interior can be computed
// meanwhile.
#pragma once

#include "runtime/gpu/queue.hpp"

namespace paraiso::device {

class HaloExchange {
 public:
  HaloExchange(const std::vector<runtime::Halo>& halos, const runtime::Subdomain& part,
               const paraiso_network& network, const Storage& storage, Queue& queue, cudaStream_t stream);

  /// Work that is queued after this may change the rank's own entries.
  void start();
  /// Work that is queued after this finds the halos.
  void finish();

 private:
  struct Strip {
    int array;
    Region box;
    Index offset;
  };
  /// All that is sent, or all that is received.
  struct Side {
    std::vector<Strip> strips;
    Index bytes = 0;
    DeviceMemory on_device;
    PinnedMemory on_host;  ///< Unless MPI takes device memory.
  };

  void add_strips(const std::vector<runtime::Halo>& halos, const runtime::Subdomain& receiver, int sender,
                  Side& side) const;

  const paraiso_network& network_;
  const Storage& storage_;
  Queue& queue_;
  cudaStream_t stream_;
  Event packed_ = make_event();
  Event arrived_ = make_event();
  Side sent_;
  Side received_;
  std::unique_ptr<void, void (*)(void*)> prepared_;
};

}  // namespace paraiso::device
