// The decision within one kernel: which values are recomputed, which live in windows, and which are stored.
#pragma once

#include <vector>

#include "vvm/schedule/kernels/body.hpp"
#include "vvm/schedule/steps.hpp"

namespace paraiso::vvm {

struct KernelRoot {
  Value value;
  Location to;
};

struct KernelGoal {
  std::vector<KernelRoot> roots;
  Offset extra;
  HomeOf array_of;
  const Rarity* rarity = nullptr;
};

/// A value that is read at several offsets has a placement, unless it is cheaper to recompute than to
/// load, or only rare branches need it. Values that are needed on boxes of one size, at one depth from the
/// roots, form a group that one loop computes. Each group that the plan stores gets a kernel of its own,
/// before the roots' kernel.
void add_stage_kernels(const Graph& graph, const KernelGoal& goal, const Plan& plan, int axes, Draft& draft);

}  // namespace paraiso::vvm
