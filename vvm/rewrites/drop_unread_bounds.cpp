#include "vvm/graph/demand.hpp"
#include "vvm/graph/rewrite.hpp"
#include "vvm/rewrites/rewrites.hpp"

namespace paraiso::vvm {

Block drop_unread_bounds(const Block& block) {
  const Demands demands = demanded_boxes(block);
  return rewrite(block, [&](Graph& out, NodeId id, std::span<const Value> operands) -> std::optional<Value> {
    const Node& node = block.graph[id];
    if (node.op != Op::Wrap && node.op != Op::Ghost) return std::nullopt;
    const auto& box = demands[id];
    if (!box || !is_read_across(node, *box)) return operands[0];
    if (node.op == Op::Wrap) return std::nullopt;
    const auto rule = [&](int slot) {
      return operand_box(node, slot, *box) ? operands[slot] : out.constant(node.type, {});
    };
    const Value low = rule(1);
    return out.ghost(operands[0], low, rule(2), {node.axis, node.extra});
  });
}

}  // namespace paraiso::vvm
