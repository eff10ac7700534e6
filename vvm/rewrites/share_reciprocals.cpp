#include "vvm/graph/rewrite.hpp"
#include "vvm/rewrites/patterns.hpp"
#include "vvm/rewrites/rewrites.hpp"

namespace paraiso::vvm {

Block share_reciprocals(const Block& block) {
  const Graph& graph = block.graph;
  std::vector<int> divisions_by(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op == Op::Div) ++divisions_by[graph[id].inputs[1].node];
  }
  return rewrite(block, [&](Graph& out, NodeId id, std::span<const Value> in) -> std::optional<Value> {
    const Node& node = graph[id];
    if (node.op != Op::Div || node.uniform) return std::nullopt;
    if (!out[in[1]].uniform && divisions_by[node.inputs[1].node] < 2) return std::nullopt;
    const Value one = out.real(1, node.type);
    const Value reciprocal =
        out[in[1]].uniform ? apply_to_uniforms(out, Op::Div, one, in[1]) : out.apply(Op::Div, {one, in[1]});
    return is_constant(out, in[0], 1) ? reciprocal : out.apply(Op::Mul, {in[0], reciprocal});
  });
}

}  // namespace paraiso::vvm
