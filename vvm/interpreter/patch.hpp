// The interpreter's values, and the operations that need nothing but whole ones.
#pragma once

#include <vector>

#include "runtime/plan/deposits.hpp"
#include "vvm/graph/program.hpp"

namespace paraiso::vvm {

/// A node's entries on a box of the grid. It has one along each axis on which the node does not vary.
struct Patch {
  Extents first{};
  Extents stride{};
  std::vector<Scalar> values;

  [[nodiscard]] std::int64_t position(const Extents& point, const Offset& offset = {}) const {
    std::int64_t sum = 0;
    for (int axis = 0; axis < kMaxAxes; ++axis)
      sum += (point[axis] + offset[axis] - first[axis]) * stride[axis];
    return sum;
  }
};

/// Calls `entry` for each point of a box, x fastest, but only for the first along the axes not in `axes`.
template <class Function>
[[nodiscard]] Patch patch_of(const Extents& first, Extents size, AxisSet axes, const Function& entry) {
  Patch patch{first};
  std::int64_t count = 1;
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    size[axis] = has_axis(axes, axis) ? size[axis] : 1;
    patch.stride[axis] = has_axis(axes, axis) ? count : 0;
    count *= size[axis];
  }
  patch.values.reserve(count);
  for (std::int64_t k = first[2]; k < first[2] + size[2]; ++k) {
    for (std::int64_t j = first[1]; j < first[1] + size[1]; ++j) {
      for (std::int64_t i = first[0]; i < first[0] + size[0]; ++i)
        patch.values.push_back(entry(Extents{i, j, k}));
    }
  }
  return patch;
}

/// What GridSum, GridMin or GridMax makes of values of this type.
[[nodiscard]] Scalar reduced(Op op, Type type, const std::vector<Scalar>& values);

/// Reals of a grid of `from` cells, on one of `to` cells. To be interpolated, they need their first ghosts at
/// walls.
[[nodiscard]] Patch resampled(const Program& program, const Patch& source, const Extents& from,
                              const Extents& to, bool interpolates);

/// A Sample of `source` at each spot, and a Deposit of `charges` on a box.
[[nodiscard]] Patch sampled(const Node& node, const Extents& cells, std::span<const runtime::Spot> spots,
                            const Patch& source);
[[nodiscard]] Patch deposited(const Program& program, const Extents& cells, const Node& node, const Box& box,
                              std::span<const runtime::Spot> spots, const Patch& charges);

/// The extents of the table that a node collects.
[[nodiscard]] Extents collected_extents(const Node& node, const Extents& cells);
/// Its entries, from those of its operands inside the grid. It keeps all layers.
[[nodiscard]] std::vector<Scalar> collected(const Node& node, const Extents& cells,
                                            const std::vector<Patch>& operands);

}  // namespace paraiso::vvm
