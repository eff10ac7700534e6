#include <algorithm>

#include "vvm/graph/rewrite.hpp"
#include "vvm/rewrites/rewrites.hpp"

namespace paraiso::vvm {

Block slice_lookups(const Block& block, int axes) {
  return rewrite(block, [&](Graph& out, NodeId id, std::span<const Value> in) -> std::optional<Value> {
    const Node& node = block.graph[id];
    if (node.op != Op::Lookup || node.uniform || out[in[0]].op != Op::Source) return std::nullopt;
    const Node field = out[out[in[0]].inputs[0]];
    if (!field.is_grid_field() || std::ranges::count(block.writes, field.payload, &Write::component) == 0)
      return std::nullopt;

    const Value zero = out.integer(0, Type::Int32);
    std::array<Value, kMaxAxes> fixed = {zero, zero, zero};
    std::array<Value, kMaxAxes> varying = {in[1], in[2], in[3]};
    unsigned sliced = 0;
    for (int axis = 0; axis < axes; ++axis) {
      if (!out[varying[axis]].uniform || out[varying[axis]].scope != 0) continue;
      std::swap(fixed[axis], varying[axis]);
      sliced |= 1U << axis;
    }
    return sliced == 0 ? std::nullopt : std::optional(out.lookup(out.slice(in[0], fixed, sliced), varying));
  });
}

}  // namespace paraiso::vvm
