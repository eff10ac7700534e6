// Reductions over the grid, along some of its axes, and into bins.
#include <fmt/format.h>

#include "dsl/builtins/builtins.hpp"
#include "dsl/builtins/points.hpp"
#include "dsl/loops/guards.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/values/operators.hpp"
#include "vvm/graph/points.hpp"

namespace paraiso::dsl {
namespace {

using vvm::AxisSet;
using vvm::Op;

constexpr std::int64_t kMostBins = 10'000;

/// Those of the grid's that follow the first argument, or all if none does.
AxisSet reduced_axes(const Scope& scope, Values arguments) {
  AxisSet axes = arguments.size() == 1 ? vvm::kAllAxes : 0;
  for (const Value& each : arguments.subspan(1)) {
    const int axis = given_axis(scope, each);
    if (vvm::has_axis(axes, axis)) throw Fault({}, fmt::format("the axis {} is given twice", "XYZ"[axis]));
    axes |= vvm::axis_set(axis);
  }
  return axes & scope.expansion.grid.all_axes();
}

vvm::Value count_of_cells(vvm::Graph& graph, AxisSet axes) {
  vvm::Value count = graph.integer(1);
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
    if (vvm::has_axis(axes, axis)) count = graph.apply(Op::Mul, {count, graph.geometry(Op::Cells, axis)});
  }
  return count;
}

/// A uniform counts once per cell, and keeps its 64 bits.
vvm::Value reduce_uniform(Expansion& expansion, Op op, vvm::Value value) {
  vvm::Graph& graph = expansion.graph;
  const vvm::Type type = is_real(graph[value].type) ? vvm::Type::Float64 : vvm::Type::Int64;
  const vvm::Value count = count_of_cells(graph, op == Op::GridSum ? expansion.grid.all_axes() : 0);
  const vvm::Value total = graph.apply(Op::Mul, {graph.convert(value, type), graph.convert(count, type)});
  return graph.apply(Op::Add, {total, graph.constant(type, {})});  // -0 becomes +0
}

/// Checks that all its entries can be read, and gives how many it has beyond one for each cell.
vvm::Offset prepare_to_reduce(Scope& scope, const Number& operand) {
  if (scope.world.rule && operand.place)
    throw Fault({}, "a boundary rule cannot reduce a field over the grid");
  const vvm::Offset extra = scope.expansion.grid.extra(operand.place.value_or(kCells));
  check_reach(scope.expansion, operand, extra);
  note_spread(scope.expansion, operand, "reduce");
  return extra;
}

Number reduce(Scope& scope, Op op, const Number& operand, AxisSet axes) {
  Expansion& expansion = scope.expansion;
  Arithmetic& arithmetic = expansion.arithmetic;
  const Sort sort = std::max(operand.sort, Sort::Int);
  if (axes == 0) return arithmetic.cast(operand, sort);
  const bool is_whole = axes == expansion.grid.all_axes();
  if (is_whole && operand.kind != Kind::Grid)
    return arithmetic.number(reduce_uniform(expansion, op, operand.node), Kind::Uniform);

  const vvm::Offset extra = prepare_to_reduce(scope, operand);
  const vvm::Value node = expansion.graph.convert(operand.node, arithmetic.type(sort, Kind::Grid));
  if (!is_whole) refuse_points(operand, "reduced along axes");
  if (const vvm::SetId set = set_at(operand.place))
    return arithmetic.number(reduce_points(expansion.graph, op, node, set), Kind::Uniform);
  if (is_whole) return arithmetic.number(expansion.graph.reduce(op, node, extra), Kind::Uniform);
  const Op along = op == Op::GridSum ? Op::SumAlong : op == Op::GridMin ? Op::MinAlong : Op::MaxAlong;
  const vvm::Value table = expansion.graph.collect(along, node, extra, axes, expansion.grid.periodic_axes());
  const AxisSet lacked = axes | operand.lacks.entries;
  if ((lacked & expansion.grid.all_axes()) != expansion.grid.all_axes())
    return read_profile(expansion, table, sort, operand.place.value_or(kCells), lacked);
  const Number entry = read_profile(expansion, table, sort, kCells, lacked);
  return arithmetic.number(expansion.graph.convert(entry.node, arithmetic.type(sort, Kind::Uniform)),
                           Kind::Uniform);
}

Builtin::Run reduction(Op op) {
  return [op](Scope& scope, Values arguments) {
    const AxisSet axes = reduced_axes(scope, arguments);
    const auto each = op == Op::GridSum ? each_part : each_leaf;
    return each(scope, arguments[0], [&](const Number& leaf) { return reduce(scope, op, leaf, axes); });
  };
}

Builtin::Run truth_reduction(Op op) {
  return [extreme = reduction(op)](Scope& scope, Values arguments) {
    require_bools(scope, arguments[0]);
    return binary(scope, "!=", extreme(scope, arguments), scope.arithmetic().integer(0));
  };
}

/// Of each of the value's entries: as much of it as lies inside the walls along these axes.
Number volume_inside(Scope& scope, const Number& value, AxisSet axes) {
  const GridShape& grid = scope.expansion.grid;
  World world = scope.world.variant();
  world.clipped = value.place.value_or(kCells) & axes & ~grid.periodic_axes();
  Scope inside{scope.expansion, world.clipped == 0 ? scope.world : world, scope.file};
  return measure(inside, "volume").number();
}

Value integral(Scope& scope, Values arguments) {
  Arithmetic& arithmetic = scope.arithmetic();
  const AxisSet axes = scope.expansion.grid.all_axes();
  return each_part(scope, arguments[0], [&](const Number& leaf) {
    refuse_points(leaf, "integrated, since points have no volume: sum it with grid_sum");
    const Number volume = volume_inside(scope, leaf, axes);
    if (volume.kind != Kind::Grid) return arithmetic.times(reduce(scope, Op::GridSum, leaf, axes), volume);
    return reduce(scope, Op::GridSum, arithmetic.apply(Op::Mul, {leaf, volume}), axes);
  });
}

Value mean(Scope& scope, Values arguments) {
  Arithmetic& arithmetic = scope.arithmetic();
  const AxisSet axes = reduced_axes(scope, arguments);
  return each_part(scope, arguments[0], [&](const Number& given) {
    const Number leaf = arithmetic.cast(given, Sort::Real);
    if (leaf.kind != Kind::Grid || axes == 0) return leaf;
    if (const vvm::SetId set = set_at(leaf.place))
      return arithmetic.apply(Op::Div,
                              {reduce(scope, Op::GridSum, leaf, axes), point_count(scope.expansion, set)});
    const Number volume = volume_inside(scope, leaf, axes);
    if ((arithmetic.axes_of(volume) & axes) == 0) {
      const Number count = arithmetic.number(count_of_cells(scope.expansion.graph, axes), Kind::Uniform);
      return arithmetic.apply(Op::Div, {reduce(scope, Op::GridSum, leaf, axes), count});
    }
    const Number weight = arithmetic.placed(volume, leaf.place.value_or(kCells));
    return arithmetic.apply(Op::Div,
                            {reduce(scope, Op::GridSum, arithmetic.apply(Op::Mul, {leaf, weight}), axes),
                             reduce(scope, Op::GridSum, weight, axes)});
  });
}

/// The quotient may round across an edge, so the edges have the last word.
Number bin_of(Arithmetic& arithmetic, const Number& value, const Number& low, const Number& high,
              std::int64_t bins) {
  const auto on = [&](Op op, const Number& a, const Number& b) { return arithmetic.apply(op, {a, b}); };
  const Number width = on(Op::Div, on(Op::Sub, high, low), arithmetic.integer(bins));
  const auto reaches = [&](const Number& bin) {
    return on(Op::LessEqual, on(Op::Add, low, on(Op::Mul, bin, width)), value);
  };
  const Number one = arithmetic.real(1);
  const Number near = arithmetic.apply(Op::Floor, {on(Op::Div, on(Op::Sub, value, low), width)});
  const Number bin = arithmetic.select(reaches(on(Op::Add, near, one)), on(Op::Add, near, one),
                                       arithmetic.select(reaches(near), near, on(Op::Sub, near, one)));
  const Number is_inside = on(Op::And, on(Op::LessEqual, low, value), on(Op::Less, value, high));
  const Number last = arithmetic.real(static_cast<double>(bins - 1));
  return arithmetic.cast(arithmetic.select(is_inside, on(Op::Min, bin, last), arithmetic.real(-1)),
                         Sort::Int);
}

Value histogram(Scope& scope, Values arguments) {
  Arithmetic& arithmetic = scope.arithmetic();
  vvm::Graph& graph = scope.expansion.graph;
  const std::int64_t bins = known_integer(scope, arguments[3], "the number of bins");
  if (bins < 1 || bins > kMostBins)
    throw Fault({}, fmt::format("a histogram has from 1 to {} bins, not {}", kMostBins, bins));
  const Number& low = uniform_number(arguments[1], "the low end of a histogram");
  const Number& high = uniform_number(arguments[2], "the high end of a histogram");
  if (arithmetic.known_integer(arithmetic.apply(Op::Less, {low, high})) == 0)
    throw Fault({}, "the low end of a histogram must be below its high end");
  const Number weight = arguments.size() > 4 ? arguments[4].number() : arithmetic.integer(1);
  const Number bin = bin_of(arithmetic, arguments[0].number(), low, high, bins);
  Number both = Arithmetic::meeting(std::array{bin, weight});
  both.kind = Kind::Grid;
  both.node = bin.node;
  const vvm::Offset extra = prepare_to_reduce(scope, both);
  note_spread(scope.expansion, weight, "reduce");
  const vvm::Value numbers = arithmetic.widened(bin, Sort::Int, both).node;
  const vvm::Value weights = arithmetic.widened(weight, Sort::Real, both).node;
  const vvm::SetId set = set_at(both.place);
  const vvm::Value table = set != vvm::kNoSet
                               ? point_sums(graph, numbers, weights, set, static_cast<int>(bins))
                               : graph.histogram(numbers, weights, extra, static_cast<int>(bins));
  std::vector<Value> sums;
  for (std::int64_t k = 0; k < bins; ++k) {
    const Number sum = arithmetic.number(
        graph.lookup(table, {graph.integer(k), graph.integer(0), graph.integer(0)}), Kind::Uniform);
    sums.emplace_back(arithmetic.cast(sum, std::max(weight.sort, Sort::Int)));
  }
  return Value::list(std::move(sums));
}

}  // namespace

Number read_profile(Expansion& expansion, vvm::Value table, Sort sort, Place place, AxisSet lacked) {
  vvm::Graph& graph = expansion.graph;
  std::array<vvm::Value, vvm::kMaxAxes> indices;
  lacked |= vvm::kAllAxes ^ expansion.grid.all_axes();
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis)
    indices[axis] =
        vvm::has_axis(lacked, axis) ? graph.integer(0, vvm::Type::Int32) : graph.index(axis, false);
  const vvm::Value entry =
      graph.convert(graph.lookup(table, indices), expansion.arithmetic.type(sort, Kind::Grid));
  return {entry, sort, Kind::Grid, place & ~lacked, {}, Lacking::all_along(lacked)};
}

std::vector<Builtin> reduction_builtins() {
  constexpr Arity kWithAxes = {1, 1 + vvm::kMaxAxes};
  std::vector<Builtin> builtins = {
      {"grid_sum", reduction(Op::GridSum), kWithAxes},
      {"grid_min", reduction(Op::GridMin), kWithAxes},
      {"grid_max", reduction(Op::GridMax), kWithAxes},
      {"grid_any", truth_reduction(Op::GridMax), kWithAxes},
      {"grid_all", truth_reduction(Op::GridMin), kWithAxes},
      {"grid_mean", mean, kWithAxes},
      {"grid_integral", integral, Arity{1, 1}},
      {"histogram", histogram, Arity{4, 5}},
  };
  for (Builtin& builtin : builtins) builtin.needs = Builtin::Needs::Run;
  return builtins;
}

}  // namespace paraiso::dsl
