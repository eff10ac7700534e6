// What the arithmetic passes look for.
#pragma once

#include "vvm/graph/graph.hpp"

namespace paraiso::vvm {

inline bool is_real_grid_value(const Node& node) { return !node.uniform && is_real(node.type); }

inline bool is_constant(const Graph& graph, const Value& value, double number) {
  const auto constant = graph.constant_of(value);
  return constant && constant->as_double(graph[value].type) == number;
}

/// An operand of the node behind `value`, as seen from where `value` is read.
inline Value operand_of(const Graph& graph, const Value& value, int slot) {
  return graph.shifted(graph[value].inputs[slot], value.offset);
}

inline Value negated(Graph& graph, const Value& value) {
  return graph[value].op == Op::Neg ? operand_of(graph, value, 0) : graph.apply(Op::Neg, {value});
}

/// A uniform number in double precision, as it was before it met a grid value.
inline Value unrounded(Graph& graph, const Value& uniform) {
  const bool is_negated = graph[uniform].op == Op::Neg;
  const Value positive = is_negated ? operand_of(graph, uniform, 0) : uniform;
  const Value wide = graph.convert(
      graph[positive].op == Op::Convert ? operand_of(graph, positive, 0) : positive, Type::Float64);
  return is_negated ? graph.apply(Op::Neg, {wide}) : wide;
}

/// Works in double precision, since the result may fit in single where an operand does not.
inline Value apply_to_uniforms(Graph& graph, Op op, const Value& a, const Value& b) {
  const Type type = graph[a].type;
  if (type != Type::Float32) return graph.apply(op, {a, b});
  return graph.convert(graph.apply(op, {unrounded(graph, a), unrounded(graph, b)}), type);
}

}  // namespace paraiso::vvm
