// The names that only a boundary rule has: `mirror`, `reflect`, `dirichlet` and the rest.
#include <fmt/format.h>

#include "dsl/evaluate/fields.hpp"
#include "dsl/values/operators.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

constexpr std::int64_t kMaxInner = 1 << 16;

/// The field, or the record of fields, that the rule serves.
Value served(Scope& scope, const ComponentReader& read) {
  Expansion& expansion = scope.expansion;
  if (const Field* field = scope.world.rule->field) return gather(expansion, *field, read);
  return record_of_fields(
      expansion, [](const Field& field) { return !field.declaration->fixed && !field.declaration->uniform; },
      [&](const Field& field) { return gather(expansion, field, read); });
}

/// A component at the mirror image, or `depth` entries in from the last one inside.
Number read_inside(Scope& scope, int component, std::optional<int> depth = std::nullopt) {
  const Rule& rule = *scope.world.rule;
  if (rule.held && depth.value_or(0) == 0 && rule.held->contains(component)) return rule.held->at(component);
  vvm::Graph& graph = scope.expansion.graph;
  const vvm::Border border{rule.wall.axis, scope.expansion.components[component].extra};
  Number number = rule.inner->at(component);
  number.node = depth ? graph.inner(number.node, border, rule.wall.side, *depth)
                      : graph.mirror(number.node, border, rule.wall.side);
  return number;
}

Value mirror(Scope& scope, Values = {}) {
  return served(scope, [&](int component) { return read_inside(scope, component); });
}

Value inner(Scope& scope, Values arguments) {
  const std::int64_t depth = known_integer(scope, arguments[0], "the argument of 'inner'");
  if (depth < 0 || depth > kMaxInner) {
    throw Fault({}, fmt::format("the argument of 'inner' is from 0 to {}, but this is {}", kMaxInner, depth));
  }
  return inner_values(scope, static_cast<int>(depth));
}

Value reflection(Scope& scope, bool negates_odd) {
  const Rule& rule = *scope.world.rule;
  return served(scope, [&](int component) {
    const Component& declared = scope.expansion.components[component];
    const Number image = read_inside(scope, component);
    if (((declared.odd >> rule.wall.axis & 1) != 0) != negates_odd) return image;
    if (!rule.on_wall) return scope.arithmetic().apply(Op::Neg, {image});
    return component_number(scope.expansion, component, scope.expansion.graph.integer(0, declared.type));
  });
}

Value distance(Scope& scope, Values = {}) {
  const Rule& rule = *scope.world.rule;
  const int axis = rule.wall.axis;
  Arithmetic& arithmetic = scope.arithmetic();
  if (rule.on_wall)
    return arithmetic.number(scope.expansion.graph.real(0, scope.expansion.grid.real), Kind::Grid);
  // Twice a position p in cells, whole or half, is floor(p) + floor(p + 1/2).
  const Number index = cell_index(scope.expansion, axis);
  const Number twice = arithmetic.apply(Op::Add, {index, arithmetic.shift(index, axis, 1)});
  const Number cells =
      rule.wall.is_high()
          ? arithmetic.apply(
                Op::Sub, {twice, arithmetic.times(arithmetic.integer(2), cell_count(scope.expansion, axis))})
          : arithmetic.apply(Op::Neg, {twice});
  return arithmetic.times(cells, spacing(scope.expansion, axis));
}

/// `value` with the wall's own coordinate along its normal.
Value at_wall(Scope& scope, const Value& value) {
  const Wall& wall = scope.world.rule->wall;
  vvm::Graph& graph = scope.expansion.graph;
  const vvm::Value end = domain_end(scope.expansion, wall).node;
  return each_part(scope, value, [&](Number leaf) {
    leaf.node = graph.replace_leaves(leaf.node, [&](const vvm::Node& node) {
      const bool is_normal = node.op == Op::Coordinate && node.axis == wall.axis;
      return is_normal ? std::optional(graph.convert(end, node.type)) : std::nullopt;
    });
    return leaf;
  });
}

Value dirichlet(Scope& scope, Values arguments) {
  const Value held = at_wall(scope, arguments[0]);
  if (scope.world.rule->on_wall) return shaped_like_mirror(scope, held);
  return binary(scope, "-", binary(scope, "*", scope.arithmetic().integer(2), held), mirror(scope));
}

Value neumann(Scope& scope, Values arguments) {
  if (scope.world.rule->on_wall) return mirror(scope);
  return binary(scope, "+", mirror(scope), binary(scope, "*", at_wall(scope, arguments[0]), distance(scope)));
}

}  // namespace

Value inner_values(Scope& scope, int k) {
  return served(scope, [&](int component) { return read_inside(scope, component, k); });
}

Value shaped_like_mirror(Scope& scope, const Value& value) {
  return leafwise(
      scope, std::array{mirror(scope), value}, [](Numbers pair) { return pair[1]; },
      [](Values pair) { return pair[1]; });
}

std::vector<Builtin> rule_builtins() {
  constexpr Arity kUnary = {1, 1};
  std::vector<Builtin> builtins = {
      {"mirror", mirror},
      {"inner", inner, kUnary},
      {"outflow", [](Scope& scope, Values) { return inner_values(scope, 0); }},
      {"normal",
       [](Scope& scope, Values) { return scope.arithmetic().integer(scope.world.rule->wall.axis); }},
      {"side",
       [](Scope& scope, Values) { return scope.arithmetic().integer(scope.world.rule->wall.outward()); }},
      {"distance", distance},
      {"reflect", [](Scope& scope, Values) { return reflection(scope, true); }},
      {"antireflect", [](Scope& scope, Values) { return reflection(scope, false); }},
      {"dirichlet", dirichlet, kUnary},
      {"neumann", neumann, kUnary},
  };
  for (Builtin& builtin : builtins) builtin.needs = Builtin::Needs::Rule;
  return builtins;
}

}  // namespace paraiso::dsl
