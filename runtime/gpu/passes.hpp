// Where each task of a pass works. If a fused march takes the interior, the tasks take only the rim around
// it, each as thick as the later ones need.
#pragma once

#include "runtime/gpu/boxes.hpp"
#include "runtime/gpu/module.hpp"
#include "runtime/plan/decomposition.hpp"

namespace paraiso::device {

struct Pass {
  struct RimTask {
    const Task* task;  ///< Null for the renaming between two steps.
    int step;
    Boxes boxes;
  };

  const MarchInfo* fused = nullptr;
  Boxes interior;
  Boxes rim;  ///< With the ghosts.
  std::vector<RimTask> rim_tasks;
  /// What the fused march, or a lone kernel, can do before the halos are in.
  Region early{};
};

[[nodiscard]] Pass plan_pass(const runtime::Decomposition& decomposition, const RoutineInfo& routine,
                             const runtime::Move& move, int steps);

}  // namespace paraiso::device
