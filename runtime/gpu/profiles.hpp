// A solver's profiles in a GPU's memory, and the reductions that fill some of them.
#pragma once

#include "runtime/gpu/queue.hpp"

namespace paraiso::device {

class Profiles {
 public:
  /// It tells the host's copy of the state where they are.
  Profiles(const Decomposition& grid, const Storage& storage, State& state, Queue& queue);

  /// A transfer from the box to a packed buffer.
  [[nodiscard]] Transfer packing(int profile, const Region& box, char* buffer) const;
  void collect(const runtime::CollectInfo& info);

 private:
  template <class Total>
  void combine(Index count);

  const Decomposition& grid_;
  const Storage& storage_;
  State& state_;
  Queue& queue_;
  runtime::ProfileLayout layout_{grid_};
  DeviceMemory entries_;
  DeviceMemory places_;
  DeviceMemory totals_;
};

}  // namespace paraiso::device
