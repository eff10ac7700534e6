#include <utility>

#include "vvm/graph/rewrite.hpp"
#include "vvm/rewrites/patterns.hpp"
#include "vvm/rewrites/rewrites.hpp"

namespace paraiso::vvm {
namespace {

/// Of `2 * rho` or `rho * rho`, it is `rho`. Of anything else, it is that itself.
NodeId root_of(const Graph& graph, NodeId divisor) {
  const Node& node = graph[divisor];
  if (node.op != Op::Mul || node.uniform) return divisor;
  if (node.inputs[0] == node.inputs[1] || graph[node.inputs[1]].uniform) return node.inputs[0].node;
  return graph[node.inputs[0]].uniform ? node.inputs[1].node : divisor;
}

Value reciprocal_of(Graph& out, const Value& divisor) {
  const Value one = out.real(1, out[divisor].type);
  return out[divisor].uniform ? apply_to_uniforms(out, Op::Div, one, divisor)
                              : out.apply(Op::Div, {one, divisor});
}

}  // namespace

Block share_reciprocals(const Block& block) {
  const Graph& graph = block.graph;
  std::vector<int> divisions_by(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op == Op::Div) ++divisions_by[graph[id].inputs[1].node];
  }
  // A product is taken apart only if its root is a divisor anyway, so no new reciprocal can leave the range.
  std::vector<bool> is_split(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const NodeId root = root_of(graph, id);
    is_split[id] = root != id && divisions_by[id] > 0 && divisions_by[root] > 0;
    if (is_split[id]) divisions_by[root] += std::exchange(divisions_by[id], 0);
  }
  return rewrite(block, [&](Graph& out, NodeId id, std::span<const Value> in) -> std::optional<Value> {
    const Node& node = graph[id];
    if (node.op != Op::Div || node.uniform) return std::nullopt;
    const bool splits = is_split[node.inputs[1].node] && out[in[1]].op == Op::Mul;
    const bool is_shared = out[in[1]].uniform || (out[in[1]].is_profile() && !node.is_profile());
    if (!splits && !is_shared && divisions_by[node.inputs[1].node] < 2) return std::nullopt;
    const Value reciprocal = splits ? out.apply(Op::Mul, {reciprocal_of(out, operand_of(out, in[1], 0)),
                                                          reciprocal_of(out, operand_of(out, in[1], 1))})
                                    : reciprocal_of(out, in[1]);
    return is_constant(out, in[0], 1) ? reciprocal : out.apply(Op::Mul, {in[0], reciprocal});
  });
}

}  // namespace paraiso::vvm
