#include "vvm/graph/rewrite.hpp"
#include "vvm/rewrites/patterns.hpp"
#include "vvm/rewrites/rewrites.hpp"

namespace paraiso::vvm {

Block fuse_multiply_add(const Block& block) {
  const Graph& graph = block.graph;
  const std::vector<int> uses = count_uses(graph, roots_of(block));
  return rewrite(block, [&](Graph& out, NodeId id, std::span<const Value> in) -> std::optional<Value> {
    const Node& node = graph[id];
    if (!is_real_grid_value(node) || (node.op != Op::Add && node.op != Op::Sub)) return std::nullopt;
    for (const int slot : {1, 0}) {
      if (uses[node.inputs[slot].node] != 1 || out[in[slot]].op != Op::Mul || out[in[slot]].uniform) continue;
      std::array factors = {operand_of(out, in[slot], 0), operand_of(out, in[slot], 1)};
      Value term = in[1 - slot];
      if (node.op == Op::Sub) {
        Value& subtracted = slot == 0 ? term : factors[out[factors[1]].uniform ? 1 : 0];
        subtracted = negated(out, subtracted);
      }
      return out.apply(Op::Fma, {factors[0], factors[1], term});
    }
    return std::nullopt;
  });
}

}  // namespace paraiso::vvm
