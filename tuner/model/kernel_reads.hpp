// What a kernel asks of the caches.
#pragma once

#include "vvm/schedule/schedule.hpp"

namespace paraiso::tuner {

/// How much larger than a tile the box is that it reads.
[[nodiscard]] vvm::Offset reach_of(const vvm::Kernel& kernel);

/// How far apart its loads of any one array lie.
[[nodiscard]] vvm::Offset spread_of(const vvm::Kernel& kernel);

/// Slabs of one tile that it comes back to, or has just written.
[[nodiscard]] double slabs_held(const vvm::Kernel& kernel, int slab_axis);

/// Rows that must come from beyond the first cache for each row of results. `fold` rows share their vectors.
[[nodiscard]] double rows_fetched(const vvm::Kernel& kernel, double fold, double row_bytes, bool is_skewed);

}  // namespace paraiso::tuner
