#include "vvm/graph/rewrite.hpp"
#include "vvm/rewrites/patterns.hpp"
#include "vvm/rewrites/rewrites.hpp"

namespace paraiso::vvm {
namespace {

std::optional<Value> simpler_sum(Graph& out, Op op, const Value& a, const Value& b) {
  if (is_constant(out, b, 0)) return a;
  if (is_constant(out, a, 0)) return op == Op::Add ? b : negated(out, b);
  if (op == Op::Sub && a == b) return out.constant(out[a].type, {});
  if (out[b].op == Op::Neg) return out.apply(op == Op::Add ? Op::Sub : Op::Add, {a, negated(out, b)});
  if (out[a].op == Op::Neg && op == Op::Add) return out.apply(Op::Sub, {b, negated(out, a)});
  return std::nullopt;
}

std::optional<Value> simpler_product(Graph& out, const Value& value, const Value& factor) {
  if (is_constant(out, factor, 0)) return factor;
  if (is_constant(out, factor, 1)) return value;
  if (is_constant(out, factor, -1)) return negated(out, value);
  return std::nullopt;
}

}  // namespace

Block drop_identities(const Block& block) {
  return rewrite(block, [&](Graph& out, NodeId id, std::span<const Value> in) -> std::optional<Value> {
    const Node& node = block.graph[id];
    if (node.uniform) return std::nullopt;
    switch (node.op) {
      case Op::Neg: return negated(out, in[0]);
      case Op::Add:
      case Op::Sub: return simpler_sum(out, node.op, in[0], in[1]);
      case Op::Mul: {
        const auto simpler = simpler_product(out, in[0], in[1]);
        return simpler ? simpler : simpler_product(out, in[1], in[0]);
      }
      default: return std::nullopt;
    }
  });
}

}  // namespace paraiso::vvm
