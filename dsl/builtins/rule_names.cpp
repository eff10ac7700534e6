// The names that only a boundary rule has: `mirror`, `reflect`, `dirichlet` and the rest.
#include <fmt/format.h>

#include <bit>

#include "dsl/evaluate/evaluate.hpp"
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
      expansion, [](const Field& field) { return field.is_state() && field.is_on_grid(); },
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

/// The mirror image of a component, negated if an odd number of its subscripts are among the `flipped` axes.
Number image_of(Scope& scope, int component, Place flipped, bool negates_odd) {
  const Component& declared = scope.expansion.components[component];
  const Number image = read_inside(scope, component);
  if ((std::popcount(declared.odd & flipped) % 2 != 0) != negates_odd) return image;
  if (!scope.world.rule->on_wall) return scope.arithmetic().apply(Op::Neg, {image});
  return component_number(scope.expansion, component, scope.expansion.graph.integer(0, declared.type));
}

Value reflection(Scope& scope, bool negates_odd) {
  return served(scope,
                [&](int k) { return image_of(scope, k, 1U << scope.world.rule->wall.axis, negates_odd); });
}

Value on_axis(Scope& scope, Values) {
  const Names& names = scope.expansion.names;
  const Declaration* flips =
      names.metric() == nullptr ? nullptr : names.own(*names.metric(), "_flips_at_axis");
  if (flips == nullptr)
    throw Fault({}, "the rule 'axis' needs a geometry that has one",
                "use 'cylindrical', 'polar' or 'spherical'; a flat mirror is 'reflect'");
  const Wall& wall = scope.world.rule->wall;
  scope.expansion.on_axis[wall.number()] = true;
  Arithmetic& arithmetic = scope.arithmetic();
  Place flipped = 0;
  for (int direction = 0; direction < vvm::kMaxAxes; ++direction) {
    const Value is_flipped = call(scope, value_of(scope, *flips, {}),
                                  {arithmetic.integer(wall.axis), arithmetic.integer(direction)}, {});
    flipped |= known_integer(scope, is_flipped, "'_flips_at_axis'") != 0 ? 1U << direction : 0;
  }
  return served(scope, [&](int k) { return image_of(scope, k, flipped, true); });
}

/// Where the gas beside the wall moves away from it, the wall reflects, and so stays closed.
Value diode(Scope& scope, Values) {
  Expansion& expansion = scope.expansion;
  Arithmetic& arithmetic = expansion.arithmetic;
  const Rule& rule = *scope.world.rule;
  const auto is_moving = [&](int k) {
    const Component& component = expansion.components[k];
    return component.has_array() && component.place == kCells && !component.fixed;
  };
  const auto flow = std::ranges::find_if(*rule.inner, [&](const auto& each) {
    return is_moving(each.first) && expansion.components[each.first].odd == 1U << rule.wall.axis;
  });
  if (flow == rule.inner->end())
    throw Fault({},
                "'diode' needs a vector field at cell centres, such as 'mom', which says where the gas goes");
  const Number speed = read_inside(scope, flow->first, 0);
  const Number zero = arithmetic.real(0);
  const Number is_closed = arithmetic.apply(
      Op::LessEqual, {rule.wall.is_high() ? speed : zero, rule.wall.is_high() ? zero : speed});
  return served(scope, [&](int k) {
    const Number open = read_inside(scope, k, 0);
    return is_moving(k) && !rule.on_wall
               ? arithmetic.select(is_closed, image_of(scope, k, 1U << rule.wall.axis, true), open)
               : open;
  });
}

/// What lies one length of the grid away along the normal, and so many cells further along an axis.
Value opposite(Scope& scope, Values arguments) {
  Expansion& expansion = scope.expansion;
  vvm::Graph& graph = expansion.graph;
  const Rule& rule = *scope.world.rule;
  const int normal = rule.wall.axis;
  const int along = given_axis(scope, arguments[0]);
  const Number& by = uniform_number(arguments[1], "the second argument of 'opposite'");
  if (by.sort != Sort::Int || (along < expansion.grid.axes && !expansion.grid.periodic[along]))
    throw Fault({}, "'opposite' takes a periodic axis, and an int of cells along it");
  expansion.joined[rule.wall.number()] = true;
  const auto narrow = [&](vvm::Value value) { return graph.convert(value, vvm::Type::Int32); };
  return served(scope, [&](int k) {
    const vvm::Offset& extra = expansion.components[k].extra;
    std::array<vvm::Value, vvm::kMaxAxes> indices;
    for (int axis = 0; axis < vvm::kMaxAxes; ++axis)
      indices[axis] = axis < expansion.grid.axes ? graph.index(axis, false) : narrow(graph.integer(0));
    if (along < expansion.grid.axes) indices[along] = graph.apply(Op::Add, {indices[along], narrow(by.node)});
    indices[normal] =
        rule.wall.is_high()
            ? graph.apply(Op::Sub, {indices[normal], narrow(cell_count(expansion, normal).node)})
            : graph.apply(Op::Sub, {narrow(graph.integer(extra[normal] - 1)), indices[normal]});
    Number number = rule.inner->at(k);
    const vvm::Type type = expansion.components[k].type;
    const vvm::Value layers = graph.layers(
        graph.convert(number.node, type == vvm::Type::Bool ? vvm::Type::Int32 : type), {normal, extra},
        rule.wall.is_high() ? vvm::Side::Low : vvm::Side::High, expansion.grid.periodic_axes());
    number.node = graph.convert(graph.lookup(layers, indices), type);
    return number;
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
  Number apart = arithmetic.times(cells, even_spacing(scope.expansion, axis));
  if (is_stretched(scope.expansion, axis)) {
    const Number twice_outward = arithmetic.times(arithmetic.integer(2 * rule.wall.outward()), cells);
    const Number image =
        coordinate_at(scope.expansion, axis, arithmetic.apply(Op::Sub, {twice, twice_outward}));
    apart = arithmetic.apply(Op::Abs, {arithmetic.apply(Op::Sub, {coordinate(scope, axis), image})});
  }
  if (scope.expansion.names.metric() == nullptr) return apart;
  // Along an angle, that is not yet a length.
  const Number width = measure(scope, "width").items().at(axis).number();
  if (width.node == spacing(scope, axis).node) return apart;
  return arithmetic.times(apart, arithmetic.apply(Op::Div, {width, spacing(scope, axis)}));
}

/// `value` with the wall's own coordinate along its normal.
Value at_wall(Scope& scope, const Value& value) {
  const Wall& wall = scope.world.rule->wall;
  vvm::Graph& graph = scope.expansion.graph;
  const vvm::Value end = domain_end(scope.expansion, wall).node;
  return each_part(scope, value, [&](Number leaf) {
    const auto on_wall = [&](const vvm::Node& node) {
      const bool is_normal = node.op == Op::Coordinate && node.axis == wall.axis;
      return is_normal ? std::optional(graph.convert(end, node.type)) : std::nullopt;
    };
    std::unordered_map<vvm::NodeId, vvm::Value> stretched;
    if (const std::optional<Number>& position = scope.expansion.coordinates[wall.axis])
      stretched[scope.arithmetic().placed(*position, leaf.place.value_or(kCells)).node.node] =
          graph.convert(end, scope.expansion.grid.real);
    leaf.node = graph.replace_leaves(leaf.node, on_wall, stretched);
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

/// a (ghost + mirror) / 2 + b (ghost - mirror) / distance = c
Value robin(Scope& scope, Values arguments) {
  const auto on = [&](std::string_view symbol, const Value& left, const Value& right) {
    return binary(scope, symbol, left, right);
  };
  const Value a = at_wall(scope, arguments[0]);
  const Value b = at_wall(scope, arguments[1]);
  const Value c = at_wall(scope, arguments[2]);
  if (scope.world.rule->on_wall)
    return shaped_like_mirror(scope, pointwise(scope, Op::Select,
                                               std::array{on("==", b, scope.arithmetic().integer(0)),
                                                          on("/", c, a), mirror(scope)}));
  const Value apart = distance(scope);
  const Value half = on("*", a, on("/", apart, scope.arithmetic().integer(2)));
  return on("/", on("+", on("*", c, apart), on("*", mirror(scope), on("-", b, half))), on("+", b, half));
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
      {"robin", robin, Arity{3, 3}},
      {"axis", on_axis},
      {"diode", diode},
      {"opposite", opposite, Arity{2, 2}},
  };
  for (Builtin& builtin : builtins) builtin.needs = Builtin::Needs::Rule;
  return builtins;
}

}  // namespace paraiso::dsl
