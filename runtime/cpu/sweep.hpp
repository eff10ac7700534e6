// A pass that is ready to run on every tile.
#pragma once

#include "runtime/cpu/resources.hpp"
#include "runtime/exec/engine.hpp"
#include "runtime/plan/tiles/pass_plan.hpp"

namespace paraiso::runtime {

class Sweep final : public Pass {
 public:
  /// May add arrays, which the caller must then allocate.
  Sweep(const Stretch& stretch, const Coverage& coverage, const Resources& resources);

  void start(char* uniforms, const Exchange* travelling) override;
  void finish(char* uniforms) override;
  void conclude(char* uniforms) override;

 private:
  class OnTile;

  void run_tiles(bool inner, const char* uniforms, const Exchange* travelling) const;
  void reserve_workspaces() const;

  Resources resources_;
  PassPlan plan_;
  const TotalsInfo* totals_;
};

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
