// A pass that is ready to run on every tile.
#pragma once

#include "runtime/cpu/resources.hpp"
#include "runtime/exec/engine.hpp"

namespace paraiso::runtime {

/// Making either kind may add arrays, which the caller must then allocate.
class Sweep : public Pass {
 public:
  void conclude(char* uniforms) final;

 protected:
  Sweep(const Stretch& stretch, const Resources& resources)
      : resources_(resources), totals_(stretch.kernels().back()->totals) {}

  void reserve_workspaces(const PassPlan& plan) const;
  void start_totals() const;

  Resources resources_;

 private:
  const TotalsInfo* totals_;
};

[[nodiscard]] std::shared_ptr<Sweep> make_overlapped_sweep(const Action& pass, const Resources& resources);

/// Null if the pass is not one for skewed tiles.
[[nodiscard]] std::shared_ptr<Sweep> make_skewed_sweep(const Action& pass, const Resources& resources);

/// The entries of a run along x that a kernel takes at once: all, unless its windows are too narrow.
[[nodiscard]] inline Index span_of(const KernelInfo* kernel, const Interval& x) {
  if (kernel == nullptr || kernel->width == 0 || x.size() <= kernel->width) return x.size();
  const Index count = (x.size() - 1) / round_down(kernel->width, kWidestVector) + 1;
  return round_up((x.size() - 1) / count + 1, kWidestVector);
}

[[nodiscard]] inline Index window_rows(const WindowShape& shape, Index rows_per_plane) {
  return shape.planes_back * rows_per_plane + shape.rows_back + 1;
}

}  // namespace paraiso::runtime
