// One exchange of halos between GPUs, on a stream of its own so that the interior goes on meanwhile.
#pragma once

#include <memory>
#include <vector>

#include "runtime/gpu/queue.hpp"
#include "runtime/plan/messages.hpp"

namespace paraiso::device {

class GpuExchange final : public runtime::Exchange {
 public:
  GpuExchange(const std::vector<runtime::Halo>& halos, const Decomposition& grid, const Storage& storage,
              Queue& queue, cudaStream_t stream);

  void start() override;
  void finish() override;

 private:
  /// All that is sent, or all that is received.
  struct Side : runtime::Messages {
    Side(const std::vector<runtime::Halo>& halos, const Decomposition& grid, bool is_sent);

    /// That the network uses.
    [[nodiscard]] char* buffer() const { return on_host ? on_host.get() : on_device.get(); }

    DeviceMemory on_device;
    PinnedMemory on_host;  ///< Unless MPI takes device memory.
  };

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
