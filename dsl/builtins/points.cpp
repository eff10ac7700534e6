#include "dsl/builtins/points.hpp"

#include <fmt/format.h>

#include "dsl/builtins/locating.hpp"
#include "dsl/evaluate/fields.hpp"
#include "dsl/loops/guards.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/values/operators.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

Number at_points(vvm::Value node, Sort sort, vvm::SetId set) {
  return {node, sort, Kind::Grid, place_of_set(set)};
}

std::vector<Number> coordinates_of(Scope& scope, vvm::SetId set) {
  std::vector<Number> all;
  for (int axis = 0; axis < scope.expansion.grid.axes; ++axis) {
    all.push_back(scope.expansion.sets[set - 1].has_fields
                      ? member_of_set(scope, set, {"position"}).items()[axis].number()
                      : listed_coordinate(scope.expansion, set, axis));
  }
  return all;
}

vvm::Value spot_of(Scope& scope, vvm::SetId set, Place place, vvm::AxisSet extrapolated) {
  Expansion& expansion = scope.expansion;
  const std::vector<Number> position = coordinates_of(scope, set);
  for (const Number& coordinate : position) note_spread(expansion, coordinate, "sample or deposit with");
  return expansion.arithmetic.spot(
      locate(expansion, position, extrapolated),
      {expansion.sets[set - 1].width, expansion.grid.axes, static_cast<vvm::AxisSet>(place), extrapolated});
}

/// Throws unless the value has entries as far beyond the grid as the set reads.
void check_ghosts(Scope& scope, const Number& value, vvm::SetId set) {
  const vvm::Offset extra = scope.expansion.grid.extra(*value.place);
  for (int axis = 0; axis < scope.expansion.grid.axes; ++axis) {
    for (const int side : {-1, 1}) {
      const int entries = scope.expansion.sets[set - 1].width / 2 - extra[axis];
      check_reach(scope.expansion,
                  shift(scope, value, axis, scope.arithmetic().integer(side * entries)).number(), extra);
    }
  }
}

Number on_entries(Scope& scope, const Number& value) {
  return scope.arithmetic().widened(value, Sort::Real,
                                    {.kind = Kind::Grid, .place = value.place.value_or(kCells)});
}

Number sampled(Scope& scope, const Number& value, vvm::SetId set, vvm::AxisSet extrapolated) {
  Expansion& expansion = scope.expansion;
  note_spread(expansion, value, "sample");
  const vvm::Value spot = spot_of(scope, set, *value.place, extrapolated);
  return at_points(vvm::sample(expansion.graph, value.node, expansion.grid.extra(*value.place), spot),
                   Sort::Real, set);
}

Number for_each_point(Scope& scope, const Number& value, vvm::SetId set) {
  return scope.arithmetic().widened(value, Sort::Real, at_points({}, Sort::Real, set));
}

vvm::SetId given_set(const Scope& scope, const Value& value, std::string_view function) {
  if (scope.world.rule) throw Fault({}, fmt::format("a boundary rule cannot use {}", quote(function)));
  if (const auto* points = value.as<SetName>()) return points->set;
  throw Fault({},
              fmt::format("the second argument of {} is a set of points, but this is {}", quote(function),
                          describe(value)),
              "declare one under 'points'");
}

Value sample(Scope& scope, Values arguments) {
  const vvm::SetId set = given_set(scope, arguments[1], "sample");
  return each_part(scope, arguments[0], [&](const Number& given) {
    if (given.kind != Kind::Grid) return for_each_point(scope, given, set);
    refuse_points(given, "sampled");
    const Number value = on_entries(scope, given);
    check_ghosts(scope, value, set);
    return sampled(scope, value, set, 0);
  });
}

/// An entry on a wall gets twice its share, so this is twice what lies inside there.
Number volume_for_deposits(Scope& scope) {
  Expansion& expansion = scope.expansion;
  Arithmetic& arithmetic = expansion.arithmetic;
  const Number whole = measure(scope, "volume").number();
  if (whole.kind != Kind::Grid) return whole;
  World world = scope.world.variant();
  world.clipped = expansion.grid.all_axes() & ~expansion.grid.periodic_axes();
  Scope clipped{expansion, world, scope.file};
  Number inside = measure(clipped, "volume").number();
  for (int axis = 0; axis < expansion.grid.axes; ++axis) {
    if (expansion.grid.periodic[axis]) continue;
    const Number count = cell_count(expansion, axis);
    const Number from_middle =
        arithmetic.apply(Op::Abs, {arithmetic.apply(Op::Sub, {half_cells(expansion, axis), count})});
    inside = arithmetic.select(arithmetic.apply(Op::Equal, {from_middle, count}),
                               arithmetic.times(inside, arithmetic.real(2)), inside);
  }
  return arithmetic.select(arithmetic.apply(Op::Less, {arithmetic.real(0), inside}), inside,
                           arithmetic.apply(Op::Abs, {whole}));
}

Value deposit(Scope& scope, Values arguments) {
  Expansion& expansion = scope.expansion;
  Arithmetic& arithmetic = expansion.arithmetic;
  const vvm::SetId set = given_set(scope, arguments[1], "deposit");
  return each_part(scope, arguments[0], [&](const Number& given) {
    Number charge = for_each_point(scope, given, set);
    if (expansion.grid.periodic_axes() != expansion.grid.all_axes())
      charge = arithmetic.select(member_of_set(scope, set, {"inside"}).number(), charge, arithmetic.real(0));
    note_spread(expansion, charge, "deposit");
    const vvm::Value sums = vvm::deposit(expansion.graph, charge.node, spot_of(scope, set, kCells, 0));
    return arithmetic.apply(Op::Div, {arithmetic.number(sums, Kind::Grid), volume_for_deposits(scope)});
  });
}

Value on_grid(Scope& /*scope*/, Values arguments) {
  const Value& record = arguments[0];
  if (!record.is_record()) throw Fault({}, "'on_grid' takes a record, but is given " + describe(record));
  Value rest = Value::record({}, {});
  for (std::size_t k = 0; k < record.items().size(); ++k) {
    bool has_points = false;
    for_each_number(record.items()[k], "", [&](const Number& number, const std::string&) {
      has_points = has_points || set_at(number.place) != vvm::kNoSet;
    });
    if (!has_points) rest.add_member(record.names()[k], record.items()[k]);
  }
  return rest;
}

}  // namespace

vvm::SetId set_named(const Expansion& expansion, const std::string& label) {
  return static_cast<vvm::SetId>(std::ranges::find(expansion.sets, label, &PointSet::name) -
                                 expansion.sets.begin() + 1);
}

const Field& field_of_set(const Expansion& expansion, vvm::SetId set, const Word& name) {
  const std::string& label = expansion.sets[set - 1].name;
  std::vector<std::string> names = {"index", "count"};
  for (const Field& field : expansion.fields) {
    if (field.set == set && names.emplace_back(field.name().substr(label.size() + 1)) == name.text)
      return field;
  }
  throw Fault(
      name.span, fmt::format("the set {} has no field {}", quote(label), quote(name.text)),
      did_you_mean(name.text, names, "it has " + quote_all(names) + "; declare more under its 'fields'"));
}

Value member_of_set(Scope& scope, vvm::SetId set, const Word& name) {
  if (name.text == "count") return point_count(scope.expansion, set);
  if (scope.world.rule) throw Fault(name.span, "a boundary rule cannot read points");
  if (name.text == "index") return point_number(scope.expansion, set);
  return read_field(scope, field_of_set(scope.expansion, set, name));
}

Number point_number(Expansion& expansion, vvm::SetId set) {
  return at_points(point_index(expansion.graph, set), Sort::Int, set);
}

Number point_count(Expansion& expansion, vvm::SetId set) {
  const PointSet& points = expansion.sets[set - 1];
  return expansion.arithmetic.number(points.table >= 0
                                         ? expansion.graph.table_extent(points.table, 0)
                                         : expansion.graph.parameter(points.parameter, vvm::Type::Int64),
                                     Kind::Uniform);
}

Number listed_coordinate(Expansion& expansion, vvm::SetId set, int axis) {
  vvm::Graph& graph = expansion.graph;
  const vvm::Value table = graph.table(expansion.sets[set - 1].table, expansion.grid.real);
  return at_points(graph.lookup(table, {point_index(graph, set), graph.integer(axis, vvm::Type::Int32),
                                        graph.integer(0, vvm::Type::Int32)}),
                   Sort::Real, set);
}

Number probe(Scope& scope, const Number& given, vvm::SetId set) {
  if (given.kind != Kind::Grid || set_at(given.place) != vvm::kNoSet)
    return for_each_point(scope, given, set);
  Expansion& expansion = scope.expansion;
  const GridShape& grid = expansion.grid;
  Number value = on_entries(scope, given);
  const auto is_unruled = [](const auto& overhang) { return overhang.has_value(); };
  const PointSet& points = expansion.sets[set - 1];
  if (points.has_fields &&
      (points.width > 2 || (!value.reach.carried && std::ranges::none_of(value.reach.unruled, is_unruled)))) {
    check_ghosts(scope, value, set);
    return sampled(scope, value, set, 0);
  }
  for (int axis = 0; axis < grid.axes && value.reach.carried; ++axis) {
    if (grid.periodic[axis]) value.node = expansion.graph.wrap(value.node, {axis, grid.extra(*value.place)});
  }
  return sampled(scope, value, set, grid.all_axes() & ~grid.periodic_axes());
}

Value points_in_space(Scope& scope, vvm::SetId set) {
  std::vector<Value> items = member_of_set(scope, set, {"position"}).items();
  items.resize(vvm::kMaxAxes, scope.arithmetic().real(0));
  if (scope.expansion.names.metric() == nullptr) return Value::list(items);
  std::unordered_map<vvm::NodeId, vvm::Value> own;
  for (int axis = 0; axis < scope.expansion.grid.axes; ++axis)
    own[coordinate(scope, axis).node.node] = items[axis].number().node;
  return each_leaf(scope, measure(scope, "cartesian"), [&](const Number& part) {
    if (part.kind != Kind::Grid) return part;
    const auto refuse = [](const vvm::Node&) -> std::optional<vvm::Value> {
      throw Fault(
          {},
          "points cannot be shown in space, since this geometry's 'cartesian' needs more than coordinates");
    };
    return at_points(scope.expansion.graph.replace_leaves(part.node, refuse, own), Sort::Real, set);
  });
}

std::vector<Builtin> point_builtins() {
  return {{"sample", sample, Arity{2, 2}, Builtin::Needs::Run},
          {"deposit", deposit, Arity{2, 2}, Builtin::Needs::Run},
          {"on_grid", on_grid, Arity{1, 1}}};
}

}  // namespace paraiso::dsl
