// Moves an array between two grids in a GPU's memory.
#pragma once

#include "runtime/gpu/queue.hpp"

namespace paraiso::device {

class GpuResampling final : public runtime::Resampling {
 public:
  struct Grid {
    const Storage& storage;
    Queue& queue;
  };

  GpuResampling(const Grid& source, const Grid& target, State& state, const runtime::Stencils& taps,
                const Region& box)
      : source_(source), target_(target), box_(box) {
    for (int axis = 0; axis < 3; ++axis) {
      const Index bytes = std::ssize(taps[axis]) * Index{sizeof(math::Taps)};
      char* staged = state.staging(bytes).first;
      std::ranges::copy(taps[axis], reinterpret_cast<math::Taps*>(staged));
      taps_[axis] = device_memory(bytes);
      state.upload(taps_[axis].get(), staged, bytes);
      first_source_[axis] = taps[axis][0].entries[0];
    }
  }

  void run(int from, int to) override {
    ResampleJob job{.source = source_.storage.view(from, first_source_.data()),
                    .stride = source_.storage.strides(Pool::Real)[0],
                    .box = target_.storage.unpacking(to, box_, nullptr)};
    for (int axis = 0; axis < 3; ++axis)
      job.taps[axis] = reinterpret_cast<const math::Taps*>(taps_[axis].get());
    source_.queue.flush();
    target_.queue.resample(job);
  }

 private:
  Grid source_;
  Grid target_;
  Region box_;
  std::array<Index, 3> first_source_{};
  std::array<DeviceMemory, 3> taps_;
};

}  // namespace paraiso::device
