#include "dsl/program/setup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "dsl/evaluate/evaluate.hpp"
#include "dsl/loops/guards.hpp"
#include "dsl/values/operators.hpp"

namespace paraiso::dsl {
namespace {

/// `index` has 32 bits, also beyond the walls.
constexpr std::int64_t kMaxCellsPerAxis = 2'000'000'000;
/// Leaves room in 64 bits for ghosts, and for a count of bytes.
constexpr double kMaxCells = 1e15;

double present_real(const Expansion& expansion, const Number& number) {
  return expansion.graph.constant_of(number.node)->as_double(expansion.graph[number.node].type);
}

/// Evaluates an entry of the recipe and hands it to `read`.
template <class Read>
auto read_entry(Expansion& expansion, const Expr& expr, const Read& read) {
  World world;
  Scope scope{expansion, world, expansion.names.recipe()};
  return located(expr.span, [&] { return read(scope, evaluate(scope, expr)); });
}

std::vector<Value> as_items(const Value& value) {
  return value.is_list() ? value.items() : std::vector{value};
}

const Span& item_span(const Expr& list, std::size_t k) {
  return list.form == Expr::Form::List && k < list.operands.size() ? list.operands[k].span : list.span;
}

void check_axis_count(std::size_t axes) {
  if (axes < 1 || axes > vvm::kMaxAxes)
    throw Fault({}, fmt::format("a grid has one to three cell counts, not {}", axes));
}

void check_cell_count(std::int64_t count) {
  if (count >= 1 && count <= kMaxCellsPerAxis) return;
  throw Fault({}, fmt::format("a count of cells is from 1 to {}, but this is {}", kMaxCellsPerAxis, count));
}

void check_cells(const std::vector<std::int64_t>& cells) {
  check_axis_count(cells.size());
  double total = 1;
  for (const std::int64_t count : cells) {
    check_cell_count(count);
    total *= static_cast<double>(count);
  }
  if (total > kMaxCells)
    throw Fault({}, fmt::format("the grid has {:.3g} cells, but at most {:g} are allowed", total, kMaxCells));
}

std::vector<std::int64_t> written_cells(Expansion& expansion) {
  const Expr& written = expansion.keys().cells;
  return read_entry(expansion, written, [&](Scope&, const Value& value) {
    std::vector<std::int64_t> cells;
    for (const Value& count : as_items(value)) {
      located(item_span(written, cells.size()), [&] {
        check_cell_count(cells.emplace_back(present_integer(expansion, count.number(), "a count of cells")));
      });
    }
    check_cells(cells);
    return cells;
  });
}

void set_axes(Expansion& expansion, std::size_t count) {
  GridShape& grid = expansion.grid;
  grid.axes = static_cast<int>(count);
  if (!expansion.keys().dimension) {
    grid.dimension = grid.axes;
    return;
  }
  grid.dimension = read_entry(expansion, *expansion.keys().dimension, [&](Scope& scope, const Value& value) {
    const std::int64_t dimension = known_integer(scope, value, "'dimension'");
    if (dimension >= grid.axes && dimension <= vvm::kMaxAxes) return static_cast<int>(dimension);
    throw Fault({},
                fmt::format("'dimension' is at least the number of axes ({}) and at most 3, but this is {}",
                            grid.axes, dimension));
  });
}

std::pair<double, double> interval(const Expansion& expansion, const Value& value) {
  if (!value.is_list() || value.items().size() != 2) {
    throw Fault({}, "'domain' needs [low, high] for each axis, but found " + describe(value),
                "as in [[0, 1], [-1, 1]]");
  }
  const double low = present_real(expansion, value.items()[0].number());
  const double high = present_real(expansion, value.items()[1].number());
  if (low < high && std::isfinite(high - low)) return {low, high};
  throw Fault({}, fmt::format("the 'domain' of an axis must be finite, with low < high, but this is [{}, {}]",
                              low, high));
}

/// `expected` is how many axes the entry must have, if that is fixed.
void set_up_domain(Expansion& expansion, std::optional<std::size_t> expected, vvm::Problem& problem) {
  const Expr& written = *expansion.keys().domain;
  read_entry(expansion, written, [&](Scope&, const Value& value) {
    const bool is_nested = value.is_list() && !value.items().empty() && value.items()[0].is_list();
    const std::vector<Value> intervals = is_nested ? value.items() : std::vector{value};
    if (expected && intervals.size() != *expected) {
      throw Fault({},
                  fmt::format("'domain' needs [low, high] for each of the {} axes, but has {}", *expected,
                              intervals.size()),
                  "as in [[0, 1], [-1, 1]]");
    }
    for (int axis = 0; axis < std::ssize(intervals); ++axis) {
      const auto ends =
          located(item_span(written, axis), [&] { return interval(expansion, intervals[axis]); });
      if (axis < expansion.grid.axes) std::tie(problem.low[axis], problem.high[axis]) = ends;
    }
  });
}

std::vector<double> present_reals(const Expansion& expansion, const Value& value) {
  std::vector<double> reals;
  for (const Value& item : as_items(value)) reals.push_back(present_real(expansion, item.number()));
  return reals;
}

double checked_end_time(double until, std::string_view role, double start) {
  if (until >= start && std::isfinite(until)) return until;
  throw Fault({}, fmt::format("{} must be a finite time that is not {}, but is {}", role,
                              start == 0 ? "negative" : fmt::format("before the start, {}", start), until));
}

}  // namespace

std::int64_t read_count(Expansion& expansion, const Expr& expr, std::string_view role) {
  return read_entry(expansion, expr, [&](Scope&, const Value& value) {
    const std::int64_t count = present_integer(expansion, value.number(), role);
    if (count < 0) throw Fault({}, fmt::format("{} cannot be negative, but is {}", role, count));
    return count;
  });
}

double read_real(Expansion& expansion, const Expr& expr) {
  return read_entry(expansion, expr,
                    [&](Scope&, const Value& value) { return present_real(expansion, value.number()); });
}

std::vector<double> read_reals(Expansion& expansion, const Expr& expr) {
  return read_entry(expansion, expr,
                    [&](Scope&, const Value& value) { return present_reals(expansion, value); });
}

std::vector<std::vector<double>> read_rows(Scope& scope, const Expr& expr) {
  std::vector<std::vector<double>> rows;
  for (const Value& row : as_items(evaluate(scope, expr)))
    rows.push_back(present_reals(scope.expansion, row));
  return rows;
}

std::int64_t present_integer(const Expansion& expansion, const Number& number, std::string_view role) {
  if (number.sort != Sort::Real) return expansion.graph.constant_of(number.node)->integer();
  const double value = present_real(expansion, number);
  if (std::floor(value) == value && std::abs(value) < 0x1p63) return static_cast<std::int64_t>(value);
  throw Fault({}, fmt::format("{} must be a whole number of at most 64 bits, but is {}", role, value));
}

void set_up_grid(Expansion& expansion, const Overrides& overrides, vvm::Problem& problem) {
  const RecipeKeys& keys = expansion.keys();
  expansion.grid.real = keys.single ? vvm::Type::Float32 : vvm::Type::Float64;
  if (overrides.cells) {
    try {
      check_cells(*overrides.cells);
    } catch (const Fault& fault) {
      throw InputError(fmt::format("--cells {}: {}", fmt::join(*overrides.cells, "x"), fault.message));
    }
    set_axes(expansion, overrides.cells->size());
  } else if (keys.cells.form == Expr::Form::List) {
    located(keys.cells.span, [&] { check_axis_count(keys.cells.operands.size()); });
    set_axes(expansion, keys.cells.operands.size());
  }
  const std::vector<std::int64_t> written = written_cells(expansion);
  if (expansion.grid.axes == 0) set_axes(expansion, written.size());
  std::ranges::copy(overrides.cells.value_or(written), problem.cells.begin());
  const bool is_replaced = overrides.cells || keys.cells.span.file->is_option;
  if (!is_replaced && !keys.spacing.empty() && keys.spacing.size() != written.size()) {
    throw Fault(keys.spacing.back().span,
                fmt::format("'spacing' needs an entry for each of the {} axes, but has {}", written.size(),
                            keys.spacing.size()),
                "as in [log, uniform]");
  }
  if (keys.domain)
    set_up_domain(expansion, is_replaced ? std::nullopt : std::optional(written.size()), problem);
}

void set_up_parameters(Expansion& expansion, Recipe& recipe) {
  for (const Declaration::Form form : {Declaration::Form::Constant, Declaration::Form::Table}) {
    for (const Declaration* each : expansion.names.all(form)) std::ignore = setting_of(expansion, *each);
  }
  recipe.program.tables = expansion.tables;
  recipe.problem.tables = expansion.table_data;
  recipe.table_doubts = expansion.table_doubts;
  for (const Declaration* parameter : expansion.names.all(Declaration::Form::Parameter)) {
    const Value present = setting_of(expansion, *parameter);
    int next = static_cast<int>(recipe.program.parameters.size());
    for_each_number(present, parameter->label, [&](const Number& number, const std::string& name) {
      recipe.program.parameters.push_back({name, expansion.graph[number.node].type});
      recipe.problem.parameters.push_back(*expansion.graph.constant_of(number.node));
    });
    expansion.parameters.emplace(parameter, zip({&present, 1}, [&](Values leaf) -> Value {
                                   const vvm::Type type = expansion.graph[leaf[0].number().node].type;
                                   const vvm::Value node = expansion.graph.parameter(next, type);
                                   expansion.graph.set_label(node, recipe.program.parameters[next++].name);
                                   return expansion.arithmetic.number(node, Kind::Uniform);
                                 }));
  }
}

vvm::Block defaults_block(Scope& observer, const Overrides& overrides, const vvm::Problem& problem) {
  Expansion& expansion = observer.expansion;
  Arithmetic& arithmetic = expansion.arithmetic;
  std::vector<vvm::Value> results;
  const auto add = [&](const Value& value, Sort sort) {
    for_each_number(value, "", [&](const Number& number, const std::string&) {
      results.push_back(arithmetic.cast(number, sort).node);
    });
  };
  for (const Declaration* parameter : expansion.names.all(Declaration::Form::Parameter)) {
    Scope scope{expansion, observer.world, *parameter->file};
    add(evaluate(scope, parameter->value), parameter->is_int ? Sort::Int : Sort::Real);
  }
  const RecipeKeys& keys = expansion.keys();
  const std::vector<Value> cells = as_items(evaluate(observer, keys.cells));
  std::vector<Value> domain = keys.domain ? as_items(evaluate(observer, *keys.domain)) : std::vector<Value>{};
  if (!domain.empty() && !domain[0].is_list()) domain = {Value::list(domain)};
  for (int axis = 0; axis < expansion.grid.axes; ++axis) {
    add(overrides.cells ? arithmetic.integer(problem.cells[axis]) : cells[axis], Sort::Int);
    add(axis < std::ssize(domain) ? domain[axis] : Value::list({arithmetic.real(0), arithmetic.real(1)}),
        Sort::Real);
  }
  add(keys.start ? evaluate(observer, *keys.start) : arithmetic.real(0), Sort::Real);
  add(keys.until ? evaluate(observer, *keys.until) : arithmetic.real(HUGE_VAL), Sort::Real);
  add(keys.steps ? evaluate(observer, *keys.steps) : arithmetic.integer(INT64_MAX), Sort::Int);
  return finish_block(expansion, {}, std::move(results));
}

void set_up_run(Expansion& expansion, const Overrides& overrides, vvm::Problem& problem) {
  const RecipeKeys& keys = expansion.keys();
  if (keys.seed) problem.seed = read_count(expansion, *keys.seed, "'seed'");
  if (keys.max_passes) problem.max_passes = read_count(expansion, *keys.max_passes, "'max_passes'");
  if (problem.max_passes == 0) throw Fault(keys.max_passes->span, "'max_passes' must be at least 1");
  if (keys.steps) problem.steps = read_count(expansion, *keys.steps, "'steps'");
  if (keys.start) problem.start = read_real(expansion, *keys.start);
  if (!std::isfinite(problem.start)) throw Fault(keys.start->span, "'start' must be finite");
  if (keys.until && !overrides.until)
    problem.until = located(keys.until->span, [&] {
      return checked_end_time(read_real(expansion, *keys.until), "'until'", problem.start);
    });
  if (!overrides.steps && !overrides.until) return;
  if (overrides.steps.value_or(0) < 0)
    throw Fault({}, fmt::format("--steps cannot be negative, but is {}", *overrides.steps));
  if (overrides.until) checked_end_time(*overrides.until, "--until", problem.start);
  problem.steps = overrides.steps;
  problem.until = overrides.until;
}

}  // namespace paraiso::dsl
