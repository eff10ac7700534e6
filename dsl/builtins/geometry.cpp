// The grid as a recipe sees it. Along an axis that the grid lacks, everything is known at compile time.
#include <limits>
#include <utility>

#include "dsl/evaluate/evaluate.hpp"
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

/// The product of the spacings along all the grid's axes but one.
Number product_of_spacings(Scope& scope, int but_for) {
  std::optional<Number> product;
  for (int axis = 0; axis < scope.expansion.grid.axes; ++axis) {
    if (axis != but_for)
      product = product ? scope.arithmetic().times(*product, spacing(scope, axis)) : spacing(scope, axis);
  }
  return product.value_or(scope.arithmetic().real(1));
}

Value varies(Scope& scope, Values arguments) {
  vvm::AxisSet axes = 0;
  for_each_number(arguments[0], "", [&](const Number& number, const std::string&) {
    axes |= scope.arithmetic().axes_of(number);
  });
  return scope.arithmetic().boolean(vvm::has_axis(axes, given_axis(scope, arguments[1])));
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
Number half_cells(Expansion& expansion, int axis, bool wraps) {
  Arithmetic& arithmetic = expansion.arithmetic;
  const Number index = cell_index(expansion, axis);
  const Number half = arithmetic.apply(Op::Sub, {arithmetic.shift(index, axis, 1), index});
  const Number cell = wraps && expansion.grid.periodic[axis]
                          ? arithmetic.apply(Op::Mod, {index, cell_count(expansion, axis)})
                          : index;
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

Number coordinate(Scope& scope, int axis) {
  Expansion& expansion = scope.expansion;
  Arithmetic& arithmetic = expansion.arithmetic;
  if (axis >= expansion.grid.axes) return arithmetic.real(0);
  if (rule_wraps(scope, axis)) return coordinate_at(expansion, axis, half_cells(expansion, axis));
  std::optional<Number>& known = expansion.coordinates[axis];
  if (!known && is_stretched(expansion, axis))
    known = coordinate_at(expansion, axis, half_cells(expansion, axis, false));
  const Number position =
      known ? *known
            : arithmetic.number(expansion.graph.coordinate(axis, false, expansion.grid.real), Kind::Grid);
  if (!vvm::has_axis(scope.world.clipped, axis)) return position;
  const auto [low, high] = walls_of(axis);
  return arithmetic.apply(Op::Min, {arithmetic.apply(Op::Max, {position, domain_end(expansion, low)}),
                                    domain_end(expansion, high)});
}

Number spacing(Scope& scope, int axis) {
  Arithmetic& arithmetic = scope.arithmetic();
  if (axis >= scope.expansion.grid.axes) return arithmetic.real(std::numeric_limits<double>::infinity());
  if (!is_stretched(scope.expansion, axis) && !vvm::has_axis(scope.world.clipped, axis))
    return even_spacing(scope.expansion, axis);
  World unwrapped = scope.world;
  unwrapped.rule = nullptr;
  Scope plain{scope.expansion, unwrapped, scope.file};
  const Number position = coordinate(plain, axis);
  return arithmetic.apply(Op::Sub,
                          {arithmetic.shift(position, axis, 1), arithmetic.shift(position, axis, -1)});
}

Value measure(Scope& scope, const std::string& name) {
  const Names& names = scope.expansion.names;
  if (const Document* metric = names.metric()) return value_of(scope, *names.own(*metric, name), {});
  if (name == "volume") return product_of_spacings(scope, -1);
  std::vector<Value> items;
  for (int axis = 0; axis < (name == "cartesian" ? vvm::kMaxAxes : scope.expansion.grid.dimension); ++axis)
    items.emplace_back(name == "cartesian" ? coordinate(scope, axis)
                       : name == "area"    ? product_of_spacings(scope, axis)
                                           : spacing(scope, axis));
  return Value::list(std::move(items));
}

Number averaged_to(Scope& scope, Number value, Place place) {
  Arithmetic& arithmetic = scope.arithmetic();
  if (set_at(value.place) != set_at(place)) return arithmetic.placed(value, place);
  for (int axis = 0; value.place && axis < scope.expansion.grid.axes; ++axis) {
    if (!vvm::has_axis((*value.place ^ place) & ~value.lacks.place, axis)) continue;
    const Number low = shift(scope, value, axis, arithmetic.real(-0.5)).number();
    const Number high = shift(scope, value, axis, arithmetic.real(0.5)).number();
    value = arithmetic.apply(Op::Div, {arithmetic.apply(Op::Add, {low, high}), arithmetic.integer(2)});
  }
  return value;
}

std::vector<Builtin> grid_builtins() {
  std::vector<Builtin> builtins = {
      {"position", per_axis(coordinate)},
      {"index", per_axis(index_along)},
      {"dx", per_axis(spacing)},
      {"cells", per_axis(cell_count)},
      {"domain", per_axis(domain)},
      {"is_periodic", per_axis(is_periodic_axis)},
      {"is_outflow", per_axis(outflow_sides)},
      {"varies", varies, Arity{2, 2}},
  };
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
    builtins.push_back(
        {vvm::kAxisNames[axis], [axis](Scope& scope, Values) { return coordinate(scope, axis); }});
  }
  for (const char* name : {"volume", "area", "width", "cartesian"})
    builtins.push_back({name, [name](Scope& scope, Values) { return measure(scope, name); }});
  for (Builtin& builtin : builtins) builtin.needs = Builtin::Needs::Run;
  builtins.push_back({"averaged", averaged, Arity{2, 2}});
  return builtins;
}

}  // namespace paraiso::dsl
