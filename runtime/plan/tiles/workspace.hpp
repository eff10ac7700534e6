// How much a thread needs for the tiles of a pass.
#pragma once

#include "runtime/plan/tiles/pass_plan.hpp"

namespace paraiso::runtime {

constexpr Index kHugePage = Index{2} << 20;

/// A workspace is swept all the time, so it gets whole huge pages unless it is tiny.
constexpr Index reserved_bytes(Index bytes) {
  return bytes > kHugePage / 16 ? round_up(bytes, kHugePage) : bytes;
}

/// The entries of a run along x that a kernel takes at once: all, unless its windows are too narrow.
[[nodiscard]] inline Index span_of(const KernelInfo* kernel, const Interval& x) {
  if (kernel == nullptr || kernel->width == 0 || x.size() <= kernel->width) return x.size();
  const Index count = (x.size() - 1) / round_down(kernel->width, kWidestVector) + 1;
  return round_up((x.size() - 1) / count + 1, kWidestVector);
}

[[nodiscard]] inline Index window_rows(const WindowShape& shape, Index rows_per_plane) {
  return shape.planes_back * rows_per_plane + shape.rows_back + 1;
}

/// What a kernel keeps of each window, beside its rows.
constexpr Index kWindowHeadBytes = 32;

struct WorkspaceSize {
  Index slab_bytes = 0;
  Index window_bytes = 0;
  std::size_t views = 0;
  std::size_t patches = 0;
  std::size_t fetched_rows = 0;  ///< In one round.
};

[[nodiscard]] WorkspaceSize workspace_size(const Description& description, const PassPlan& pass);

}  // namespace paraiso::runtime
