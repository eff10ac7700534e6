#include "dsl/program/point_sets.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "data/array.hpp"
#include "dsl/builtins/locating.hpp"
#include "dsl/builtins/points.hpp"
#include "dsl/evaluate/evaluate.hpp"
#include "dsl/evaluate/fields.hpp"
#include "dsl/program/setup.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;
using Rows = std::vector<std::vector<double>>;

constexpr std::size_t kMostSets = 100;

Rows rows_in(const std::filesystem::path& file, int axes) {
  data::Array array;
  try {
    array = data::read_points(file, axes);
  } catch (const InputError& error) {
    throw Fault({}, error.what());
  }
  Rows rows;
  for (auto row = array.values.begin(); row != array.values.end(); row += array.shape[1])
    rows.emplace_back(row, row + array.shape[1]);
  return rows;
}

/// A coordinate that is meant to be on a side may have been rounded beyond it.
double coordinate_inside(const vvm::Problem& problem, int axis, double coordinate, std::size_t row) {
  const double low = problem.low[axis];
  const double high = problem.high[axis];
  const double rounding = 1e-9 * (high - low) / static_cast<double>(problem.cells[axis]);
  if (coordinate >= low - rounding && coordinate <= high + rounding) return std::clamp(coordinate, low, high);
  throw Fault({}, fmt::format("row {} (index {}): {} = {} is outside the domain, [{}, {}]", row + 1, row,
                              vvm::kAxisNames[axis], coordinate, low, high));
}

Number held(const Expansion& expansion, const World& world, int component) {
  return component_number(expansion, component, world.components[component]);
}

const std::vector<int>& components_of(const Expansion& expansion, vvm::SetId set, const std::string& name) {
  return field_of_set(expansion, set, {name}).layout.components;
}

/// By more than `slack` times the domain's length.
Number is_beyond_walls(Expansion& expansion, int axis, const Number& coordinate, double slack = 0) {
  Arithmetic& arithmetic = expansion.arithmetic;
  Number low = domain_end(expansion, walls_of(axis)[0]);
  Number high = domain_end(expansion, walls_of(axis)[1]);
  if (slack > 0) {
    const Number margin = arithmetic.times(arithmetic.apply(Op::Sub, {high, low}), arithmetic.real(slack));
    low = arithmetic.apply(Op::Sub, {low, margin});
    high = arithmetic.apply(Op::Add, {high, margin});
  }
  return arithmetic.apply(Op::Or, {arithmetic.apply(Op::Less, {coordinate, low}),
                                   arithmetic.apply(Op::Less, {high, coordinate})});
}

void mark_all_inside(Expansion& expansion, World& world) {
  Stores stores;
  for (vvm::SetId set = 1; set <= vvm::last_set(expansion.sets); ++set)
    stores[components_of(expansion, set, "inside")[0]] = {expansion.arithmetic.boolean(true)};
  write_fields(expansion, world, stores);
}

void confine_set(Expansion& expansion, vvm::SetId set, const World& start, World& world) {
  Arithmetic& arithmetic = expansion.arithmetic;
  const int flag = components_of(expansion, set, "inside")[0];
  const Number was_inside = held(expansion, start, flag);
  Stores stores;
  for (int axis = 0; axis < expansion.grid.axes; ++axis) {
    const int component = components_of(expansion, set, "position")[axis];
    if (world.components[component] == start.components[component]) continue;
    const Number coordinate = held(expansion, world, component);
    stores[component] = {confined(expansion, axis, coordinate)};
    if (expansion.grid.periodic[axis]) continue;
    Number& stays = stores.try_emplace(flag, Store{was_inside}).first->second.value;
    stays = arithmetic.apply(
        Op::And, {stays, arithmetic.apply(Op::Not, {is_beyond_walls(expansion, axis, coordinate)})});
  }
  write_fields(expansion, world, std::exchange(stores, {}));
  if (expansion.grid.periodic_axes() == expansion.grid.all_axes()) return;
  for (int k = 0; k < std::ssize(expansion.components); ++k) {
    if (expansion.components[k].set == set && k != flag && world.components[k] != start.components[k])
      stores[k] = {arithmetic.select(was_inside, held(expansion, world, k), held(expansion, start, k))};
  }
  write_fields(expansion, world, stores);
}

}  // namespace

// Coordinates along axes that the grid lacks are not checked, as boundaries are not.
std::vector<vvm::Point> read_positions(Scope& scope, const Expr& listed,
                                       const std::optional<std::filesystem::path>& file,
                                       const vvm::Problem& problem) {
  const int axes = scope.expansion.grid.axes;
  return located(listed.span, [&] {
    std::vector<vvm::Point> points;
    for (const std::vector<double>& row : file ? rows_in(*file, axes) : read_rows(scope, listed)) {
      if (std::ssize(row) < axes || row.size() > vvm::kMaxAxes)
        throw Fault({},
                    fmt::format("point {} needs a coordinate for each of the grid's {} axes, but has {}",
                                points.size(), axes, row.size()),
                    "as in [[0.5, 0.25], [0.5, 0.75]]");
      vvm::Point point{};
      for (int axis = 0; axis < std::min<int>(scope.expansion.grid.dimension, static_cast<int>(row.size()));
           ++axis)
        point[axis] = axis < axes ? coordinate_inside(problem, axis, row[axis], points.size()) : row[axis];
      points.push_back(point);
    }
    if (points.empty()) throw Fault({}, "there are no points");
    return points;
  });
}

vvm::SetId add_set(Expansion& expansion, Recipe& recipe, PointSet set,
                   const std::vector<vvm::Point>& positions) {
  if (expansion.sets.size() == kMostSets)
    throw Fault(set.span, fmt::format("a recipe has at most {} sets of points", kMostSets));
  if (!positions.empty()) {
    vvm::TableData table{{std::ssize(positions), expansion.grid.dimension}};
    for (int axis = 0; axis < expansion.grid.dimension; ++axis) {
      for (const vvm::Point& point : positions) table.values.push_back(point[axis]);
    }
    set.table = static_cast<int>(recipe.program.tables.size());
    recipe.program.tables.push_back({set.name + ".positions", true, 2});
    recipe.problem.tables.push_back(std::make_shared<const vvm::TableData>(std::move(table)));
  }
  recipe.program.sets.push_back(expansion.sets.emplace_back(std::move(set)));
  return vvm::last_set(expansion.sets);
}

void set_up_sets(Expansion& expansion, Recipe& recipe) {
  for (const Declaration* each : expansion.names.all(Declaration::Form::Points)) {
    PointSet set{{each->label}, each->name.span, each->width};
    if (!each->is_counted) {
      World world;
      Scope scope{expansion, world, *each->file};
      add_set(expansion, recipe, set, read_positions(scope, each->value, each->from, recipe.problem));
      continue;
    }
    const auto& parameters = recipe.program.parameters;
    const auto own = std::ranges::find(parameters, each->label + ".count", &vvm::Parameter::name);
    set.parameter = static_cast<int>(own - parameters.begin());
    const std::int64_t count =
        own == parameters.end() ? 0 : recipe.problem.parameters[set.parameter].integer();
    if (count < 1 || count > INT32_MAX)
      throw Fault(each->value.span, fmt::format("a count of points is one number, from 1 to {}", INT32_MAX));
    add_set(expansion, recipe, set, {});
  }
}

void start_points(Expansion& expansion, World& world) {
  Arithmetic& arithmetic = expansion.arithmetic;
  Stores stores;
  for (vvm::SetId set = 1; set <= vvm::last_set(expansion.sets); ++set) {
    for (int axis = 0; const int component : components_of(expansion, set, "position")) {
      const auto [low, high] = walls_of(axis);
      const Number ends =
          arithmetic.apply(Op::Add, {domain_end(expansion, low), domain_end(expansion, high)});
      stores[component] = {
          expansion.sets[set - 1].table >= 0
              ? listed_coordinate(expansion, set, axis)
              : arithmetic.times(ends, arithmetic.real(axis < expansion.grid.axes ? 0.5 : 0))};
      ++axis;
    }
  }
  write_fields(expansion, world, stores);
  mark_all_inside(expansion, world);
}

void confine_points(Expansion& expansion, const World& start, World& world) {
  for (vvm::SetId set = 1; set <= vvm::last_set(expansion.sets); ++set)
    confine_set(expansion, set, start, world);
}

void confine_placed_points(Expansion& expansion, const World& start, World& world) {
  confine_points(expansion, start, world);
  mark_all_inside(expansion, world);
}

void require_points_inside(Expansion& expansion, World& world, bool probes_too) {
  constexpr double kRounding = 1e-6;
  Control& control = expansion.control;
  for (vvm::SetId set = 1; set <= vvm::last_set(expansion.sets); ++set) {
    const PointSet& points = expansion.sets[set - 1];
    for (int axis = 0; axis < expansion.grid.axes && (points.has_fields || probes_too); ++axis) {
      if (expansion.grid.periodic[axis]) continue;
      const Number coordinate = points.has_fields
                                    ? held(expansion, world, components_of(expansion, set, "position")[axis])
                                    : listed_coordinate(expansion, set, axis);
      const int site = control.add_site(
          points.span, fmt::format("its {} is outside the domain", vvm::kAxisNames[axis]), false);
      control.sites[site].set = set;
      control.obligations.push_back(
          {expansion.arithmetic.apply(Op::Not, {is_beyond_walls(expansion, axis, coordinate, kRounding)}),
           site});
    }
  }
}

}  // namespace paraiso::dsl
