// Where a program's entries lie, for its outputs, and whether the recipe's spacings are sound.
#include <fmt/format.h>

#include <cmath>

#include "dsl/builtins/builtins.hpp"
#include "dsl/evaluate/evaluate.hpp"
#include "dsl/program/parts.hpp"
#include "vvm/graph/rewrite.hpp"
#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::dsl {
namespace {

/// Of a longer axis, only so many cells at each end are looked at.
constexpr std::int64_t kMostCheckedCells = 1 << 16;

vvm::Value in_geometry(Expansion& expansion, vvm::Geometry& geometry, const Number& number, Place place) {
  const Number placed =
      expansion.arithmetic.widened(number, Sort::Real, {.kind = Kind::Grid, .place = place});
  const auto refuse_state = [&](vvm::Graph&, vvm::NodeId id,
                                std::span<const vvm::Value>) -> std::optional<vvm::Value> {
    const vvm::Node& node = expansion.graph[id];
    using enum vvm::Op;
    if (node.op == Field || node.op == Time || node.op == TimeStep || node.op == StepCount)
      throw Fault(
          {},
          "the grid cannot move: this may use parameters and tables, but no field, time or random number");
    if (node.op == Call) throw Fault({}, "the grid's shape cannot depend on a function in C");
    return std::nullopt;
  };
  return transplant(expansion.graph, std::array{placed.node}, geometry.graph, refuse_state)[0];
}

void check_rising(const Recipe& recipe, int axis, std::int64_t begin, std::int64_t end) {
  const std::vector<double> faces = coordinates(recipe.program, recipe.problem, axis, true, begin, end + 1);
  const std::vector<double> cells = coordinates(recipe.program, recipe.problem, axis, false, begin, end);
  for (std::size_t k = 0; k < cells.size(); ++k) {
    if (faces[k] < cells[k] && cells[k] < faces[k + 1]) continue;
    throw Fault(
        {},
        fmt::format(
            "a spacing must rise all the way, but cell {} along {} would go from {:g} through {:g} to {:g}",
            begin + static_cast<std::int64_t>(k), vvm::kAxisNames[axis], faces[k], cells[k], faces[k + 1]));
  }
}

/// The function is asked for its ends, since the coordinates there are exact whatever it gives.
void check_ends(Expansion& expansion, const Word& key) {
  World world;
  Scope scope{expansion, world, expansion.names.recipe()};
  for (const double end : {0.0, 1.0}) {
    const Number share =
        call(scope, look_up(scope, key), {expansion.arithmetic.real(end)}, key.span).number();
    const auto known = expansion.graph.constant_of(expansion.arithmetic.cast(share, Sort::Real).node);
    if (known && !(std::abs(known->real() - end) < 1e-12))
      throw Fault(
          {}, fmt::format("a spacing must go from 0 to 1, but {}({}) is {}", key.text, end, known->real()));
  }
}

void add_stretched_axis(Scope& observer, Recipe& recipe, int axis, const Word& key) {
  Expansion& expansion = observer.expansion;
  const vvm::Problem& problem = recipe.problem;
  if (key.text == "log" && !(problem.high[axis] / problem.low[axis] > 0 && problem.low[axis] != 0)) {
    throw Fault({},
                fmt::format("a 'log' axis cannot reach 0, but {} goes from {} to {}", vvm::kAxisNames[axis],
                            problem.low[axis], problem.high[axis]),
                "start its 'domain' above 0, or name a function of your own");
  }
  vvm::Geometry& geometry = recipe.program.geometry;
  const Number position = coordinate(observer, axis);
  geometry.stretched[axis] = {in_geometry(expansion, geometry, position, kCells),
                              in_geometry(expansion, geometry, position, 1U << axis)};
  if (key.text != "log" && expansion.tables.empty()) check_ends(expansion, key);
  const std::int64_t cells = problem.cells[axis];
  check_rising(recipe, axis, 0, std::min(cells, kMostCheckedCells));
  check_rising(recipe, axis, std::max<std::int64_t>(cells - kMostCheckedCells, 0), cells);
}

}  // namespace

void expand_measures(Scope& observer, vvm::Geometry& geometry) {
  if (geometry.is_plain()) return;
  Expansion& expansion = observer.expansion;
  geometry.measures = {in_geometry(expansion, geometry, measure(observer, "volume").number(), kCells)};
  const Value areas = measure(observer, "area");
  for (int axis = 0; axis < expansion.grid.axes; ++axis)
    geometry.measures.push_back(
        in_geometry(expansion, geometry, areas.items().at(axis).number(), 1U << axis));
}

void expand_geometry(Scope& observer, Recipe& recipe) {
  Expansion& expansion = observer.expansion;
  const std::vector<Word>& keys = expansion.keys().spacing;
  for (int axis = 0; axis < expansion.grid.axes; ++axis) {
    if (!is_stretched(expansion, axis)) continue;
    const Word& key = keys[axis];
    located(key.span, [&] { add_stretched_axis(observer, recipe, axis, key); });
  }
  const Document* metric = expansion.names.metric();
  if (metric == nullptr) return;
  located(expansion.names.own(*metric, "cartesian")->name.span, [&] {
    const Value position = measure(observer, "cartesian");
    if (!position.is_list() || position.items().size() != vvm::kMaxAxes)
      throw Fault({}, "'cartesian' must be a list of 3, but is " + describe(position));
    vvm::Geometry& geometry = recipe.program.geometry;
    for (const Value& item : position.items())
      geometry.cartesian.push_back(
          in_geometry(expansion, geometry, item.number(), expansion.grid.all_axes()));
  });
}

}  // namespace paraiso::dsl
