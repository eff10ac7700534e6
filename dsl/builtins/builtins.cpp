#include "dsl/builtins/builtins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <map>
#include <numbers>
#include <utility>

#include "dsl/builtins/points.hpp"
#include "dsl/evaluate/evaluate.hpp"
#include "dsl/evaluate/fields.hpp"
#include "dsl/values/operators.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

constexpr Arity kOne = {1, 1};

constexpr std::pair<std::string_view, Op> kPointwise[] = {
    {"abs", Op::Abs},           {"sign", Op::Sign},         {"sqrt", Op::Sqrt},    {"cbrt", Op::Cbrt},
    {"exp", Op::Exp},           {"log", Op::Log},           {"log10", Op::Log10},  {"sin", Op::Sin},
    {"cos", Op::Cos},           {"tan", Op::Tan},           {"asin", Op::Asin},    {"acos", Op::Acos},
    {"atan", Op::Atan},         {"atan2", Op::Atan2},       {"sinh", Op::Sinh},    {"cosh", Op::Cosh},
    {"tanh", Op::Tanh},         {"erf", Op::Erf},           {"floor", Op::Floor},  {"ceil", Op::Ceil},
    {"copysign", Op::CopySign}, {"isfinite", Op::IsFinite}, {"rarely", Op::Rarely}};

const std::vector<Value>& list_argument(const Value& value, std::string_view function) {
  if (value.is_list()) return value.items();
  throw Fault({}, fmt::format("{} takes a list here, but is given {}", quote(function), describe(value)),
              value.as<Number>()
                  ? "the reductions over the grid are grid_sum, grid_min, grid_max, grid_any and grid_all"
                  : "");
}

Value of_nothing(Arithmetic& arithmetic, Op op, std::string_view name) {
  if (op == Op::Add || op == Op::Mul) return arithmetic.integer(op == Op::Mul ? 1 : 0);
  if (op == Op::And || op == Op::Or) return arithmetic.boolean(op == Op::And);
  throw Fault({}, fmt::format("an empty {} has no value", quote(name)));
}

/// Folds one list, or else its arguments.
Builtin list_reduction(std::string_view name, Op op, Arity arity) {
  const auto run = [name, op](Scope& scope, Values arguments) {
    const Values items = arguments.size() > 1 ? arguments : Values(list_argument(arguments[0], name));
    return items.empty() ? of_nothing(scope.arithmetic(), op, name) : fold(scope, op, items);
  };
  return {name, run, arity};
}

Builtin::Run conversion(Sort sort) {
  return [sort](Scope& scope, Values arguments) {
    return each_leaf(scope, arguments[0],
                     [&](const Number& leaf) { return scope.arithmetic().cast(leaf, sort); });
  };
}

Value length(Scope& scope, Values arguments) {
  if (!arguments[0].is_list() && !arguments[0].is_record())
    throw Fault({}, "'len' takes a list or a record, but is given " + describe(arguments[0]));
  return scope.arithmetic().integer(std::ssize(arguments[0].items()));
}

Value members(Scope& scope, Values arguments) {
  const Value& value = arguments[0];
  scope.expansion.budget.spend(value.is_leaf() ? 1 : std::ssize(value.items()));
  return Value::list(value.is_leaf() ? std::vector{value} : value.items());
}

int nesting_of(const Value& value) {
  int most = 0;
  for (const Value& item : value.is_leaf() ? Values() : value.items())
    most = std::max(most, nesting_of(item));
  return most + (value.is_list() ? 1 : 0);
}

Value nesting(Scope& scope, Values arguments) {
  scope.expansion.budget.spend(arguments[0].size());
  return scope.arithmetic().integer(nesting_of(arguments[0]));
}

/// The members of a record that are `vector` fields at cells go through one function. The others go through a
/// second, or are left out.
Value map_vectors(Scope& scope, Values arguments) {
  const Expansion& expansion = scope.expansion;
  const Value& record = arguments[0];
  if (!record.is_record()) throw Fault({}, "'map_vectors' takes a record, but is given " + describe(record));
  std::vector<std::string> names;
  std::vector<Value> items;
  for (std::size_t k = 0; k < record.items().size(); ++k) {
    const std::string& name = record.names()[k];
    const Field* field = expansion.field_numbers.contains(name) ? &field_named(expansion, name) : nullptr;
    const auto is = [&](std::string_view type) { return field && field->declaration->value.is_name(type); };
    if (field != nullptr && field->set != vvm::kNoSet) continue;
    if (is("tensor") || is("symmetric"))
      throw Fault({}, fmt::format("the tensor {} cannot be carried on a curved grid", quote(name)));
    const bool is_vector = is("vector") && expansion.components[field->layout.components[0]].place == kCells;
    if (!is_vector && arguments.size() == 2) continue;
    names.push_back(name);
    items.push_back(call(scope, arguments[is_vector ? 1 : 2], {record.items()[k]}, {}));
  }
  return Value::record(std::move(names), std::move(items));
}

Value shift_by_list(Scope& scope, Values arguments) {
  if (!arguments[1].is_list())
    throw Fault({}, "'shift' takes a list of offsets, but is given " + describe(arguments[1]));
  Value value = arguments[0];
  for (int axis = 0; const Value& offset : arguments[1].items()) value = shift(scope, value, axis++, offset);
  return value;
}

/// Equal expressions are one node of the graph, whatever else is known of them.
bool is_same_expression(const Value& a, const Value& b) {
  if (a.as<Number>() && b.as<Number>()) return a.number().node == b.number().node;
  if (a.is_leaf() || b.is_leaf()) return a == b;
  return a.is_list() == b.is_list() && (a.is_list() || a.names() == b.names()) &&
         std::ranges::equal(a.items(), b.items(), is_same_expression);
}

Value is_same(Scope& scope, Values arguments) {
  return scope.arithmetic().boolean(is_same_expression(arguments[0], arguments[1]));
}

Value plus(Scope& scope, Values arguments) {
  for (const Value& argument : arguments) {
    if (!argument.is_record())
      throw Fault({}, "'plus' takes two records, but is given " + describe(argument));
  }
  Value sum = arguments[0];
  for (std::size_t k = 0; const std::string& name : arguments[1].names()) {
    const auto position = sum.position_of(name);
    if (!position) throw Fault({}, "the first record has no member " + quote(name));
    sum.update(*position,
               [&](Value& member) { member = binary(scope, "+", member, arguments[1].items()[k]); });
    ++k;
  }
  return sum;
}

Value levi_civita(Scope& scope, Values) {
  const auto three = [](const auto& item) { return Value::list({item(0), item(1), item(2)}); };
  return three([&](int i) {
    return three([&](int j) {
      return three([&](int k) { return scope.arithmetic().integer((j - i) * (k - j) * (k - i) / 2); });
    });
  });
}

int known(int count, std::string_view name) {
  if (count == 0) throw Fault({}, quote(name) + " is not known yet, because it follows from this");
  return count;
}

Builtin::Run integer(int value) {
  return [value](Scope& scope, Values) { return scope.arithmetic().integer(value); };
}

Builtin::Run real(double value) {
  return [value](Scope& scope, Values) { return scope.arithmetic().real(value); };
}

Builtin::Run by_precision(float single, double wide) {
  return [single, wide](Scope& scope, Values) {
    return scope.arithmetic().real(scope.expansion.keys().single ? single : wide);
  };
}

std::vector<Builtin> algebra_builtins() {
  std::vector<Builtin> builtins = {
      {"X", integer(0)},
      {"Y", integer(1)},
      {"Z", integer(2)},
      {"axes", [](Scope& scope,
                  Values) { return scope.arithmetic().integer(known(scope.expansion.grid.axes, "axes")); }},
      {"dimension", [](Scope& scope, Values) { return scope.arithmetic().integer(known_dimension(scope)); }},
      {"pi", real(std::numbers::pi)},
      {"inf", real(std::numeric_limits<double>::infinity())},
      {"machine_epsilon", by_precision(FLT_EPSILON, DBL_EPSILON)},
      {"least_real", by_precision(FLT_MIN, DBL_MIN)},
      {"kronecker", [](Scope&, Values) { return Value(Kronecker{}); }},
      {"levi_civita", levi_civita},
      {"len", length, kOne},
      {"nesting", nesting, kOne},
      {"members", members, kOne},
      {"map_vectors", map_vectors, Arity{2, 3}, Builtin::Needs::Run},
      {"is_same", is_same, Arity{2, 2}},
      {"plus", plus, Arity{2, 2}},
      {"int", conversion(Sort::Int), kOne},
      {"real", conversion(Sort::Real), kOne},
      {"shift", shift_by_list, Arity{2, 2}},
      list_reduction("sum", Op::Add, kOne),
      list_reduction("product", Op::Mul, kOne),
      list_reduction("any", Op::Or, kOne),
      list_reduction("all", Op::And, kOne),
      list_reduction("min", Op::Min, {1, kAnyCount}),
      list_reduction("max", Op::Max, {1, kAnyCount}),
  };
  for (const auto& row : kPointwise) {
    const auto count = static_cast<std::size_t>(vvm::info(row.second).arity);
    const auto run = [op = row.second](Scope& scope, Values arguments) {
      return pointwise(scope, op, arguments);
    };
    builtins.push_back({row.first, run, Arity{count, count}});
  }
  return builtins;
}

const std::map<std::string_view, Builtin>& table() {
  static const auto kTable = [] {
    std::map<std::string_view, Builtin> by_name;
    for (const auto& group :
         {algebra_builtins(), grid_builtins(), reduction_builtins(), line_builtins(), time_builtins(),
          rule_builtins(), complex_builtins(), random_builtins(), lookup_builtins(), beyond_builtins(),
          level_builtins(), lent_rule_builtins(), point_builtins()}) {
      for (const Builtin& builtin : group) by_name.emplace(builtin.name, builtin);
    }
    return by_name;
  }();
  return kTable;
}

}  // namespace

const Builtin* find_builtin(std::string_view name) {
  const auto found = table().find(name);
  return found == table().end() ? nullptr : &found->second;
}

std::vector<std::string> builtin_names() {
  std::vector<std::string> names;
  for (const auto& entry : table()) names.emplace_back(entry.first);
  return names;
}

Value builtin_value(Scope& scope, const Builtin& builtin) {
  return builtin.arity ? Value(&builtin) : run_builtin(scope, builtin, {});
}

Value run_builtin(Scope& scope, const Builtin& builtin, Values arguments) {
  if (builtin.needs == Builtin::Needs::Rule && scope.world.rule == nullptr) {
    throw Fault({}, quote(builtin.name) + " has a meaning only in a boundary rule");
  }
  if (builtin.needs == Builtin::Needs::Run && scope.world.phase == Phase::Setup)
    throw needs_a_run(builtin.name);
  return builtin.run(scope, arguments);
}

int given_axis(const Scope& scope, const Value& value) {
  const std::int64_t axis = known_integer(scope, value, "an axis");
  if (axis < 0 || axis >= vvm::kMaxAxes)
    throw Fault({}, fmt::format("an axis is 0, 1 or 2, but this is {}", axis));
  return static_cast<int>(axis);
}

int known_dimension(const Scope& scope) { return known(scope.expansion.grid.dimension, "dimension"); }

Fault needs_a_run(std::string_view name) {
  return {{},
          quote(name) + " has no value before the run, and only constants and parameters can be used here",
          "a name in 'define' can use it"};
}

}  // namespace paraiso::dsl
