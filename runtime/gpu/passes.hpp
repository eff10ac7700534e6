// A pass on a GPU. If a fused march takes the interior, the pass's tasks take only the rim around it, each as
// thick as the later ones need.
#pragma once

#include <array>
#include <vector>

#include "runtime/gpu/queue.hpp"

namespace paraiso::device {

class GpuPass final : public runtime::Pass {
 public:
  GpuPass(const runtime::Action& action, const Decomposition& grid, Storage& storage, State& state,
          Queue& queue);

  void start(char* uniforms, const runtime::Exchange* travelling) override;
  void finish(char* uniforms) override;
  void conclude(char* uniforms) override;

 private:
  using Thickness = std::array<Index, 3>;

  struct RimTask : runtime::Stretch::Item {
    Boxes boxes;
  };

  /// Of the tasks, only the renamings between steps are then left.
  void take_whole_box(const MarchInfo& fused, const runtime::Stretch& stretch);
  [[nodiscard]] Region interior_of(const Thickness& rim) const;
  void work_back(const Margins& least, Thickness rim);
  void march(const MarchInfo& info, const Boxes& boxes, const char* uniforms);

  const Decomposition& grid_;
  Storage& storage_;
  State& state_;
  Queue& queue_;
  const RoutineInfo& routine_;
  std::vector<const KernelInfo*> kernels_;
  const MarchInfo* fused_ = nullptr;
  /// That the fused march writes to, since the rim's tasks overwrite what it reads.
  std::vector<int> spares_;
  Boxes interior_;
  Boxes rim_;  ///< With the ghosts.
  std::vector<RimTask> rim_tasks_;
  std::vector<int> wrapped_after_;  ///< Without a rim, the arrays whose fills later work relies on.
  Region early_{};  ///< What the fused march, or a lone kernel, can do before the halos are in.
};

}  // namespace paraiso::device
