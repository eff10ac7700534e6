#include "vvm/graph/demand.hpp"
#include "vvm/graph/rewrite.hpp"
#include "vvm/rewrites/rewrites.hpp"

namespace paraiso::vvm {

namespace {

/// The bounds that only repeat a profile's entries along an axis that it lacks. Ghosts are filled in an
/// array, which then needs them along every axis, so those of one chain go together or not at all.
std::vector<bool> find_idle_bounds(const Graph& graph, const Demands& demands) {
  std::vector<bool> is_idle(graph.size());
  std::vector<AxisSet> axes(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    axes[id] = node.axes;
    if (node.op != Op::Wrap && node.op != Op::Ghost) continue;
    const Value inside = node.inputs[0];
    const auto repeats = [&](const Value& rule) {
      return graph[rule].op == Op::Inner && graph[rule].inputs[0] == inside;
    };
    const bool is_unread = !demands[id] || !is_read_across(node, *demands[id]);
    is_idle[id] = is_unread || (axes[inside.node] != 0 && !has_axis(axes[inside.node], node.axis) &&
                                std::ranges::all_of(node.operands().subspan(1), repeats));
    if (is_idle[id]) axes[id] = axes[inside.node];
  }
  for (NodeId id = graph.size() - 1; id >= 0; --id) {
    if (graph[id].kind() == OpKind::Bound && !is_idle[id]) {
      for (NodeId below = graph[id].inputs[0].node; is_idle[below]; below = graph[below].inputs[0].node)
        is_idle[below] = false;
    }
  }
  return is_idle;
}

}  // namespace

Block drop_unread_bounds(const Block& block) {
  const Demands demands = demanded_boxes(block);
  const std::vector<bool> is_idle = find_idle_bounds(block.graph, demands);
  return rewrite(block, [&](Graph& out, NodeId id, std::span<const Value> operands) -> std::optional<Value> {
    const Node& node = block.graph[id];
    if (node.op != Op::Wrap && node.op != Op::Ghost) return std::nullopt;
    const auto& box = demands[id];
    if (!box || !is_read_across(node, *box) || is_idle[id]) return operands[0];
    if (node.op == Op::Wrap) return std::nullopt;
    const auto rule = [&](int slot) {
      return operand_box(node, slot, *box) ? operands[slot] : out.constant(node.type, {});
    };
    const Value low = rule(1);
    return out.ghost(operands[0], low, rule(2), {node.axis, node.extra});
  });
}

}  // namespace paraiso::vvm
