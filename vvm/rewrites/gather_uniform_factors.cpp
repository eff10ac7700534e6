#include "vvm/graph/rewrite.hpp"
#include "vvm/rewrites/patterns.hpp"
#include "vvm/rewrites/rewrites.hpp"

namespace paraiso::vvm {
namespace {

struct Scaled {
  Value value;
  Value factor;  ///< Uniform.
};

std::optional<Scaled> by_uniform(const Graph& graph, const Value& a, const Value& b) {
  if (graph[a].uniform == graph[b].uniform) return std::nullopt;
  return graph[b].uniform ? Scaled{a, b} : Scaled{b, a};
}

std::optional<Scaled> as_scaled(const Graph& graph, const Value& value) {
  if (graph[value].op != Op::Mul) return std::nullopt;
  return by_uniform(graph, operand_of(graph, value, 0), operand_of(graph, value, 1));
}

std::optional<Value> gather_product(Graph& out, const Value& a, const Value& b) {
  const auto outer = by_uniform(out, a, b);
  if (!outer) return std::nullopt;
  if (out[outer->value].op == Op::Neg) {
    const Value positive = negated(out, outer->value);
    const Value factor = negated(out, outer->factor);
    const auto inner = as_scaled(out, positive);
    if (!inner) return out.apply(Op::Mul, {positive, factor});
    return out.apply(Op::Mul, {inner->value, apply_to_uniforms(out, Op::Mul, inner->factor, factor)});
  }
  const auto inner = as_scaled(out, outer->value);
  if (!inner) return std::nullopt;
  return out.apply(Op::Mul, {inner->value, apply_to_uniforms(out, Op::Mul, inner->factor, outer->factor)});
}

std::optional<Value> gather_sum(Graph& out, Op op, const Value& a, const Value& b) {
  const auto left = as_scaled(out, a);
  const auto right = as_scaled(out, b);
  if (!left || !right || left->factor != right->factor) return std::nullopt;
  return out.apply(Op::Mul, {out.apply(op, {left->value, right->value}), left->factor});
}

}  // namespace

Block gather_uniform_factors(const Block& block) {
  const Graph& graph = block.graph;
  const std::vector<int> uses = count_uses(graph, roots_of(block));
  return rewrite(block, [&](Graph& out, NodeId id, std::span<const Value> in) -> std::optional<Value> {
    const Node& node = graph[id];
    if (!is_real_grid_value(node) || (node.op != Op::Mul && node.op != Op::Add && node.op != Op::Sub)) {
      return std::nullopt;
    }
    // Looking through a product that others read too would compute it twice.
    const int own_uses = node.inputs[0].node == node.inputs[1].node ? 2 : 1;
    for (const Value& operand : node.operands()) {
      if (!graph[operand].uniform && uses[operand.node] != own_uses) return std::nullopt;
    }
    return node.op == Op::Mul ? gather_product(out, in[0], in[1]) : gather_sum(out, node.op, in[0], in[1]);
  });
}

}  // namespace paraiso::vvm
