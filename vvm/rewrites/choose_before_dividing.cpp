#include "vvm/graph/rewrite.hpp"
#include "vvm/rewrites/patterns.hpp"
#include "vvm/rewrites/rewrites.hpp"

namespace paraiso::vvm {

Block choose_before_dividing(const Block& block) {
  const Graph& graph = block.graph;
  const std::vector<int> uses = count_uses(graph, roots_of(block));
  return rewrite(block, [&](Graph& out, NodeId id, std::span<const Value> in) -> std::optional<Value> {
    const Node& node = graph[id];
    if (node.op != Op::Select || !is_real_grid_value(node)) return std::nullopt;
    const Op op = out[in[1]].op;
    const auto is_worth_merging = [&](int slot) {
      return out[in[slot]].op == op && uses[node.inputs[slot].node] == 1 && !out[in[slot]].uniform;
    };
    if ((op != Op::Div && op != Op::Sqrt) || !is_worth_merging(1) || !is_worth_merging(2))
      return std::nullopt;
    const auto chosen = [&](int slot) {
      return out.apply(Op::Select, {in[0], operand_of(out, in[1], slot), operand_of(out, in[2], slot)});
    };
    return op == Op::Sqrt ? out.apply(op, {chosen(0)}) : out.apply(op, {chosen(0), chosen(1)});
  });
}

}  // namespace paraiso::vvm
