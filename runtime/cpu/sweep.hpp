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

}  // namespace paraiso::runtime
