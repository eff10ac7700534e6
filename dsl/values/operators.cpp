#include "dsl/values/operators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dsl/foreign_words.hpp"
#include "dsl/loops/guards.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

struct Operator {
  std::string_view symbol;
  Op op;
  bool swapped = false;
};

constexpr Operator kOperators[] = {
    {"+", Op::Add},    {"-", Op::Sub},        {"*", Op::Mul},        {"/", Op::Div},
    {"^", Op::Pow},    {"**", Op::Pow},       {"//", Op::FloorDiv},  {"%", Op::Mod},
    {"<", Op::Less},   {"<=", Op::LessEqual}, {">", Op::Less, true}, {">=", Op::LessEqual, true},
    {"==", Op::Equal}, {"!=", Op::NotEqual},  {"and", Op::And},      {"or", Op::Or}};

Number combine(Arithmetic& arithmetic, Op op, Numbers operands) {
  if (op == Op::Mul || op == Op::Div) return arithmetic.product(operands, {false, op == Op::Div});
  if (op == Op::Pow) return arithmetic.power(operands[0], operands[1]);
  if (op == Op::Select) return arithmetic.select(operands[0], operands[1], operands[2]);
  return arithmetic.apply(op, operands);
}

int halves_in(const Scope& scope, const Value& offset) {
  constexpr double kBeyondAnyReach = 1e9;
  const std::optional<double> cells = scope.arithmetic().known_real(offset.number());
  if (!cells) throw Fault({}, "an offset must be known at compile time, but this is " + describe(offset));
  if (std::floor(2 * *cells) != 2 * *cells) {
    throw Fault({}, fmt::format("an offset must be a multiple of 1/2, but this is {}", *cells));
  }
  return static_cast<int>(std::clamp(2 * *cells, -kBeyondAnyReach, kBeyondAnyReach));
}

}  // namespace

Value leafwise(Scope& scope, Values operands, const std::function<Number(Numbers)>& combine,
               const std::function<Value(Values)>& combine_complex) {
  std::vector<Number> numbers;
  Value result = zip(operands, [&](Values leaves) -> Value {
    scope.expansion.budget.spend(std::ssize(leaves));
    if (combine_complex && std::ranges::any_of(leaves, &Value::as<Complex>)) return combine_complex(leaves);
    numbers.clear();
    for (const Value& leaf : leaves) numbers.push_back(leaf.number());
    return combine(numbers);
  });
  scope.expansion.budget.spend(result.size());
  return result;
}

Value each_leaf(Scope& scope, const Value& value, const std::function<Number(const Number&)>& change) {
  return leafwise(scope, {&value, 1}, [&](Numbers leaf) { return change(leaf[0]); });
}

Value each_part(Scope& scope, const Value& value, const std::function<Number(const Number&)>& change) {
  return leafwise(
      scope, {&value, 1}, [&](Numbers leaf) { return change(leaf[0]); },
      [&](Values leaf) {
        return Value(Complex{change(leaf[0].as<Complex>()->re), change(leaf[0].as<Complex>()->im)});
      });
}

Value pointwise(Scope& scope, Op op, Values operands) {
  return leafwise(
      scope, operands, [&](Numbers leaves) { return combine(scope.arithmetic(), op, leaves); },
      [&](Values leaves) { return complex_operation(scope.arithmetic(), op, leaves); });
}

Value unary(Scope& scope, std::string_view symbol, const Value& operand) {
  if (symbol != "+") return pointwise(scope, symbol == "-" ? Op::Neg : Op::Not, {&operand, 1});
  return each_part(scope, operand, [&](const Number& leaf) {
    return scope.arithmetic().cast(leaf, std::max(leaf.sort, Sort::Int));
  });
}

Value binary(Scope& scope, std::string_view symbol, const Value& left, const Value& right) {
  const Operator& row = *std::ranges::find(kOperators, symbol, &Operator::symbol);
  return pointwise(scope, row.op, row.swapped ? std::array{right, left} : std::array{left, right});
}

Value fold(Scope& scope, Op op, Values items) {
  // A lone item is widened or checked as it would be in company.
  Value result = op == Op::And || op == Op::Or ? require_bools(scope, items[0]) : unary(scope, "+", items[0]);
  for (const Value& item : items.subspan(1)) result = pointwise(scope, op, std::array{result, item});
  return result;
}

Value shift(Scope& scope, const Value& value, std::int64_t axis, const Value& offset) {
  if (axis < 0 || axis >= vvm::kMaxAxes)
    throw Fault({}, fmt::format("an axis is 0, 1 or 2, but this is {}", axis));
  const int halves = halves_in(scope, offset);
  return each_part(scope, value, [&](const Number& leaf) {
    refuse_points(leaf, "shifted");
    if (scope.world.rule && leaf.place)
      throw Fault({}, "a boundary rule cannot shift", "use 'mirror' or 'inner(k)'");
    if (leaf.kind == Kind::Grid && halves != 0 && axis < scope.expansion.grid.axes) {
      if (leaf.reach.carried) {
        throw Fault({}, "this shifts a local that a loop with a uniform condition carries from pass to pass",
                    "it has no values beyond the grid: keep it in a field, or give it the rules of one with "
                    "ruled_like");
      }
      note_spread(scope.expansion, leaf, "shift");
    }
    return scope.arithmetic().shift(leaf, static_cast<int>(axis), halves);
  });
}

Value require_bools(Scope& scope, const Value& value) {
  return each_leaf(scope, value, [](const Number& leaf) {
    require_bool(leaf);
    return leaf;
  });
}

std::int64_t known_integer(const Scope& scope, const Value& value, std::string_view role) {
  const auto* number = value.as<Number>();
  if (const auto known = number ? scope.arithmetic().known_integer(*number) : std::nullopt) return *known;
  const char* hint = number == nullptr                   ? ""
                     : number->kind == Kind::CompileTime ? "'/' gives a real, and '//' an int"
                     : number->kind == Kind::Uniform     ? "a name under 'constants' is known at compile time"
                     : number->sort == Sort::Bool        ? kWholeGridHint
                                                  : "the axes are X, Y and Z; x, y and z are coordinates";
  throw Fault({}, fmt::format("{} must be a compile-time int, but this is {}", role, describe(value)), hint);
}

const Number& uniform_number(const Value& value, std::string_view role) {
  const auto* number = value.as<Number>();
  if (number && number->kind != Kind::Grid) return *number;
  throw Fault({}, fmt::format("{} must be one uniform value, but this is {}", role, describe(value)),
              number ? "reduce it with grid_sum, grid_min, grid_max, grid_any or grid_all"
                     : "reduce a list with min, max, sum, any or all");
}

void label(Scope& scope, const Value& value, const std::string& name) {
  scope.expansion.budget.spend(value.size());
  for_each_number(value, name, [&](const Number& number, const std::string& path) {
    if (number.kind == Kind::Grid) scope.expansion.graph.set_label(number.node, path);
  });
}

}  // namespace paraiso::dsl
