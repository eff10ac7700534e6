// An exchange of halos between arrays in the processor's memory.
#pragma once

#include <array>
#include <memory>

#include "runtime/cpu/resources.hpp"
#include "runtime/exec/engine.hpp"
#include "runtime/plan/messages.hpp"

namespace paraiso::runtime {

class CpuExchange final : public Exchange {
 public:
  /// It needs the buffers only from `start` to `finish`.
  CpuExchange(const std::vector<Halo>& halos, const Resources& resources, Buffer& outbox, Buffer& inbox);

  void start() override;
  void poll() const override { network_.poll(prepared_.get()); }
  void finish() override;

 private:
  void copy(const Messages& messages, char* buffer, bool packs) const;

  Resources resources_;
  const paraiso_network& network_ = *resources_.grid.settings().network;
  Messages sent_;
  Messages received_;
  Buffer& outbox_;
  Buffer& inbox_;
  std::array<char*, 2> addresses_{};  ///< Of the two, when the exchange was prepared.
  std::unique_ptr<void, void (*)(void*)> prepared_{nullptr, network_.release};
};

}  // namespace paraiso::runtime
