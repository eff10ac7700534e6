// Work that is better done by another kernel than the first that could do it, or the first that needs it.
#pragma once

#include <utility>
#include <vector>

#include "vvm/schedule/kernels/rarity.hpp"

namespace paraiso::vvm {

/// Sums of what is nearly always zero that no kernel needs, and the uniforms that follow from them. They can
/// wait for the last kernel, and should: a reduction ends a pass, and is a meeting of all ranks.
[[nodiscard]] std::vector<bool> find_rare_counts(const Block& block, Components components,
                                                 const Rarity& rarity);

/// A block's kernels are numbered by their phases.
struct Timing {
  std::vector<int> ready;                     ///< By node: the first that could compute it.
  std::vector<std::pair<NodeId, int>> roots;  ///< What each must give.
  std::vector<bool> is_costly;  ///< By node: dearer than a store and a load, and not stored anyway.
};

/// Values that only a later kernel needs, but which the first that can should compute and store. Those are
/// rare flags, and values such as a divergence, for which the later one would need the earlier one's windows.
[[nodiscard]] std::vector<bool> find_early_values(const Graph& graph, const Rarity& rarity,
                                                  const Timing& timing);

}  // namespace paraiso::vvm
