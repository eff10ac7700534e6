// The grid as a recipe sees it. Along an axis that the grid lacks, everything is known at compile time.
#include <limits>
#include <utility>

#include "dsl/loops/guards.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/values/operators.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

/// A divergence stays zero only if both ends of a periodic axis see the same ghosts. The chain of bounds sees
/// to that for the axes after a rule's own.
bool rule_wraps(const Scope& scope, int axis) {
  const Rule* rule = scope.world.rule;
  return rule != nullptr && scope.expansion.has_divergence_free && axis < rule->wall.axis &&
         scope.expansion.grid.periodic[axis];
}

Number coordinate(Scope& scope, int axis) {
  Expansion& expansion = scope.expansion;
  Arithmetic& arithmetic = expansion.arithmetic;
  if (axis >= expansion.grid.axes) return arithmetic.real(0);
  if (!rule_wraps(scope, axis))
    return arithmetic.number(expansion.graph.coordinate(axis, false, expansion.grid.real), Kind::Grid);
  const Number half = arithmetic.times(spacing(expansion, axis), arithmetic.real(0.5));
  return arithmetic.apply(
      Op::Add, {domain_end(expansion, {axis}), arithmetic.times(half_cells(expansion, axis), half)});
}

Number index_along(Scope& scope, int axis) {
  const Number index = cell_index(scope.expansion, axis);
  return rule_wraps(scope, axis)
             ? scope.arithmetic().apply(Op::Mod, {index, cell_count(scope.expansion, axis)})
             : index;
}

Value domain(Expansion& expansion, int axis) {
  const auto [low, high] = walls_of(axis);
  return Value::list({domain_end(expansion, low), domain_end(expansion, high)});
}

Value is_periodic_axis(Expansion& expansion, int axis) {
  return expansion.arithmetic.boolean(axis < expansion.grid.axes && expansion.grid.periodic[axis]);
}

Value outflow_sides(Expansion& expansion, int axis) {
  std::vector<Value> sides;
  for (const Wall& wall : walls_of(axis)) {
    const BoundaryEntry* entry = axis < expansion.grid.axes ? expansion.rules[wall.number()] : nullptr;
    sides.emplace_back(
        expansion.arithmetic.boolean(entry && entry->whole && entry->whole->is_name("outflow")));
  }
  return Value::list(std::move(sides));
}

Value volume(Scope& scope, Values) {
  Number product = spacing(scope.expansion, 0);
  for (int axis = 1; axis < scope.expansion.grid.axes; ++axis) {
    product = scope.arithmetic().times(product, spacing(scope.expansion, axis));
  }
  return product;
}

Builtin::Run per_axis(std::function<Value(Scope&, int)> item) {
  return [item = std::move(item)](Scope& scope, Values) {
    std::vector<Value> items;
    for (int axis = 0; axis < scope.expansion.grid.dimension; ++axis) items.push_back(item(scope, axis));
    return Value::list(std::move(items));
  };
}

Builtin::Run per_axis(std::function<Value(Expansion&, int)> item) {
  return per_axis([item = std::move(item)](Scope& scope, int axis) { return item(scope.expansion, axis); });
}

/// A uniform counts once per cell, and keeps its 64 bits.
vvm::Value reduce_uniform(Expansion& expansion, Op op, vvm::Value value) {
  vvm::Graph& graph = expansion.graph;
  const vvm::Type type = is_real(graph[value].type) ? vvm::Type::Float64 : vvm::Type::Int64;
  vvm::Value count = graph.integer(1);
  for (int axis = 0; op == Op::GridSum && axis < expansion.grid.axes; ++axis) {
    count = graph.apply(Op::Mul, {count, graph.geometry(Op::Cells, axis)});
  }
  const vvm::Value total = graph.apply(Op::Mul, {graph.convert(value, type), graph.convert(count, type)});
  return graph.apply(Op::Add, {total, graph.constant(type, {})});  // -0 becomes +0
}

Number reduce(Scope& scope, Op op, const Number& operand) {
  Expansion& expansion = scope.expansion;
  if (operand.kind != Kind::Grid) {
    return scope.arithmetic().number(reduce_uniform(expansion, op, operand.node), Kind::Uniform);
  }
  if (scope.world.rule && operand.place)
    throw Fault({}, "a boundary rule cannot reduce a field over the grid");
  const vvm::Offset extra = expansion.grid.extra(operand.place.value_or(kCells));
  check_reach(expansion, operand, extra);
  note_spread(expansion, operand, "reduce");
  const vvm::Value node =
      operand.sort == Sort::Bool ? expansion.graph.convert(operand.node, vvm::Type::Int32) : operand.node;
  return scope.arithmetic().number(expansion.graph.reduce(op, node, extra), Kind::Uniform);
}

Builtin::Run reduction(Op op) {
  return [op](Scope& scope, Values arguments) {
    const auto each = op == Op::GridSum ? each_part : each_leaf;
    return each(scope, arguments[0], [&](const Number& leaf) { return reduce(scope, op, leaf); });
  };
}

Builtin::Run truth_reduction(Op op) {
  return [extreme = reduction(op)](Scope& scope, Values arguments) {
    require_bools(scope, arguments[0]);
    return binary(scope, "!=", extreme(scope, arguments), scope.arithmetic().integer(0));
  };
}

Value averaged(Scope& scope, Values arguments) {
  return zip(arguments, [&](Values leaves) {
    const auto* complex = leaves[1].as<Complex>();
    const Place place = (complex ? complex->re : leaves[1].number()).place.value_or(kCells);
    return each_part(scope, leaves[0], [&](const Number& part) { return averaged_to(scope, part, place); });
  });
}

}  // namespace

Number cell_index(Expansion& expansion, int axis) {
  if (axis >= expansion.grid.axes) return expansion.arithmetic.integer(0);
  return expansion.arithmetic.number(expansion.graph.index(axis, false), Kind::Grid);
}

// Twice a position p in cells, whole or half, is floor(p) + floor(p + 1/2).
Number half_cells(Expansion& expansion, int axis) {
  Arithmetic& arithmetic = expansion.arithmetic;
  const Number index = cell_index(expansion, axis);
  const Number half = arithmetic.apply(Op::Sub, {arithmetic.shift(index, axis, 1), index});
  const Number cell =
      expansion.grid.periodic[axis] ? arithmetic.apply(Op::Mod, {index, cell_count(expansion, axis)}) : index;
  return arithmetic.apply(Op::Add, {arithmetic.apply(Op::Add, {cell, cell}), half});
}

Number cell_count(Expansion& expansion, int axis) {
  if (axis >= expansion.grid.axes) return expansion.arithmetic.integer(1);
  return expansion.arithmetic.number(expansion.graph.geometry(Op::Cells, axis), Kind::Uniform);
}

Number domain_end(Expansion& expansion, const Wall& wall) {
  if (wall.axis >= expansion.grid.axes) return expansion.arithmetic.real(wall.is_high() ? 1 : 0);
  const Op op = wall.is_high() ? Op::DomainHigh : Op::DomainLow;
  return expansion.arithmetic.number(expansion.graph.geometry(op, wall.axis), Kind::Uniform);
}

Number spacing(Expansion& expansion, int axis) {
  Arithmetic& arithmetic = expansion.arithmetic;
  if (axis >= expansion.grid.axes) return arithmetic.real(std::numeric_limits<double>::infinity());
  const auto [low, high] = walls_of(axis);
  const Number length = arithmetic.apply(Op::Sub, {domain_end(expansion, high), domain_end(expansion, low)});
  return arithmetic.apply(Op::Div, {length, cell_count(expansion, axis)});
}

Number averaged_to(Scope& scope, Number value, Place place) {
  Arithmetic& arithmetic = scope.arithmetic();
  for (int axis = 0; value.place && axis < scope.expansion.grid.axes; ++axis) {
    if (((*value.place ^ place) >> axis & 1) == 0) continue;
    const Number low = shift(scope, value, axis, arithmetic.real(-0.5)).number();
    const Number high = shift(scope, value, axis, arithmetic.real(0.5)).number();
    value = arithmetic.apply(Op::Div, {arithmetic.apply(Op::Add, {low, high}), arithmetic.integer(2)});
  }
  return value;
}

std::vector<Builtin> grid_builtins() {
  constexpr Arity kUnary = {1, 1};
  std::vector<Builtin> builtins = {
      {"position", per_axis(coordinate)},
      {"index", per_axis(index_along)},
      {"dx", per_axis(spacing)},
      {"cells", per_axis(cell_count)},
      {"domain", per_axis(domain)},
      {"is_periodic", per_axis(is_periodic_axis)},
      {"is_outflow", per_axis(outflow_sides)},
      {"volume", volume},
      {"grid_sum", reduction(Op::GridSum), kUnary},
      {"grid_min", reduction(Op::GridMin), kUnary},
      {"grid_max", reduction(Op::GridMax), kUnary},
      {"grid_any", truth_reduction(Op::GridMax), kUnary},
      {"grid_all", truth_reduction(Op::GridMin), kUnary},
  };
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
    builtins.push_back(
        {vvm::kAxisNames[axis], [axis](Scope& scope, Values) { return coordinate(scope, axis); }});
  }
  for (Builtin& builtin : builtins) builtin.needs = Builtin::Needs::Run;
  builtins.push_back({"averaged", averaged, Arity{2, 2}});
  return builtins;
}

}  // namespace paraiso::dsl
