#include "vvm/graph/demand.hpp"

#include "vvm/graph/points.hpp"
namespace paraiso::vvm {

void widen(std::optional<Box>& demand, const Box& by) { demand = demand ? demand->joined(by) : by; }

bool is_read_across(const Node& bound, const Box& box) {
  return box.low[bound.axis] < 0 || box.high[bound.axis] > bound.extra[bound.axis];
}

std::optional<Box> operand_box(const Node& node, int slot, const Box& box) {
  if (node.kind() == OpKind::Pointwise) return box;
  if (node.kind() == OpKind::Points)
    return node.op == Op::Sample && slot == 0 ? Stencil::of(node).box(node.extra) : Box{};
  if (node.kind() == OpKind::Reduction || node.kind() == OpKind::Whole) return Box{{}, node.extra};

  const int axis = node.axis;
  Box inside = box;
  inside.low[axis] = 0;
  inside.high[axis] = node.extra[axis];
  if (slot == 0 || node.op == Op::Wall) return inside;
  const bool crosses = slot == 1 ? box.low[axis] < 0 : box.high[axis] > node.extra[axis];
  return crosses ? std::optional(box) : std::nullopt;
}

namespace {

void demand(const Graph& graph, const Value& value, const Box& box, Demands& demands) {
  widen(demands[value.node], graph[value].uniform ? Box{} : box.shifted(value.offset));
}

void spread_to_operands(const Graph& graph, const std::function<bool(NodeId, int)>& counts,
                        Demands& demands) {
  for (NodeId id = graph.size() - 1; id >= 0; --id) {
    const std::optional<Box> needed = demands[id];
    if (!needed) continue;
    const Node& node = graph[id];
    for (int slot = 0; slot < std::ssize(node.operands()); ++slot) {
      if (counts && !counts(id, slot)) continue;
      if (const auto box = operand_box(node, slot, *needed)) demand(graph, node.inputs[slot], *box, demands);
    }
  }
}

}  // namespace

Demands demanded_boxes(const Block& block, const std::function<bool(NodeId, int)>& counts) {
  const Graph& graph = block.graph;
  Demands demands(graph.size());
  for (const Write& write : block.writes)
    demand(graph, write.value, write.ghosts.joined({{}, write.extra}), demands);
  for (const Value& result : block.results) demand(graph, result, {}, demands);
  for (const Value& check : block.checks) demand(graph, check, {}, demands);
  spread_to_operands(graph, counts, demands);
  return demands;
}

Demands demanded_boxes(const Graph& graph, std::span<const Value> values, const Box& box) {
  Demands demands(graph.size());
  for (const Value& value : values) demand(graph, value, box, demands);
  spread_to_operands(graph, {}, demands);
  return demands;
}

}  // namespace paraiso::vvm
