// Expands expressions.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "dsl/evaluate/evaluate.hpp"
#include "dsl/evaluate/indices.hpp"
#include "dsl/foreign_words.hpp"
#include "dsl/loops/guards.hpp"
#include "dsl/values/operators.hpp"

namespace paraiso::dsl {
namespace {

using Form = Expr::Form;

std::span<const Expr> after_first(const Expr& expr) { return std::span(expr.operands).subspan(1); }

Value literal(Scope& scope, const Expr& expr) {
  if (const auto* truth = std::get_if<bool>(&expr.literal)) return scope.arithmetic().boolean(*truth);
  if (const auto* whole = std::get_if<std::int64_t>(&expr.literal)) return scope.arithmetic().integer(*whole);
  return scope.arithmetic().real(std::get<double>(expr.literal));
}

/// An expression in one of the places where a summed index may stand.
Value argument(Scope& scope, const Expr& expr) {
  if (is_free_index(scope, expr)) {
    const std::string& name = expr.name();
    throw Fault(expr.span, quote(name) + " is not defined, and as an index it is left over",
                hint_for_unknown(scope, name,
                                 fmt::format("put it on the left of '=', or write sum(... for {})", name)));
  }
  const Index* index = expr.form == Form::Name ? scope.find_index(expr.name()) : nullptr;
  return index ? scope.arithmetic().integer(index->value) : evaluate(scope, expr);
}

std::vector<Value> evaluate_all(Scope& scope, std::span<const Expr> exprs,
                                Value (*how)(Scope&, const Expr&)) {
  std::vector<Value> values;
  for (const Expr& expr : exprs) values.push_back(how(scope, expr));
  return values;
}

Value list(Scope& scope, const Expr& expr) {
  return Value::list(evaluate_all(scope, expr.operands, evaluate));
}

Value record(Scope& scope, const Expr& expr) {
  std::vector<std::string> names;
  for (const Word& word : expr.words) names.push_back(word.text);
  return Value::record(std::move(names), evaluate_all(scope, expr.operands, evaluate));
}

/// In `hllc.flux`, `hllc` is the module even if that defines a function of its own name.
const Document* qualifying_module(const Scope& scope, const Expr& expr) {
  const Expr& owner = expr.operands[0];
  const Names& names = scope.expansion.names;
  if (owner.form != Form::Name || scope.binds(owner.name())) return nullptr;
  const Declaration* own = names.own(scope.file, owner.name());
  if (own && own->definition.form != Statement::Form::Def) return nullptr;
  const Document* module = names.find_module(scope.file, owner.words[0]);
  return module && names.own(*module, expr.name()) ? module : nullptr;
}

Value member(Scope& scope, const Expr& expr) {
  const Document* module = qualifying_module(scope, expr);
  return member_of(scope, module ? Value(module) : evaluate(scope, expr.operands[0]), expr.words[0]);
}

bool is_grid_number(const Value& value) {
  return value.as<Number>() && value.as<Number>()->kind == Kind::Grid;
}

Value item(Scope& scope, const Value& value, const Expr& subscript) {
  if (value.as<TableName>()) throw Fault({}, "a table takes no subscript", "read it with at(table, i)");
  if (!value.is_list() && !value.as<Kronecker>()) {
    throw Fault({}, "only a list takes a subscript, but this is " + describe(value),
                is_grid_number(value) ? kWholeGridHint : "");
  }
  const std::int64_t position = evaluate_subscript(scope, subscript);
  if (const auto* delta = value.as<Kronecker>()) {
    if (position < 0) throw Fault({}, fmt::format("the subscript {} is out of range", position));
    return delta->row ? scope.arithmetic().integer(*delta->row == position ? 1 : 0)
                      : Value(Kronecker{position});
  }
  const Index* index = subscript.form == Form::Name ? scope.find_index(subscript.name()) : nullptr;
  if (index && index->range.assumed && index->range.count != std::ssize(value.items())) {
    throw Fault({},
                fmt::format("the index {} runs over the {} dimensions, but subscripts a list of {}",
                            quote(index->name), index->range.count, value.items().size()),
                "give the list a name, or the index a range");
  }
  check_subscript(position, value.items().size());
  return value.items()[position];
}

Value subscripted(Scope& scope, const Expr& expr) {
  Value value = evaluate(scope, expr.operands[0]);
  for (const Expr& subscript : after_first(expr)) {
    value = located(subscript.span, [&] { return item(scope, value, subscript); });
  }
  return value;
}

Value called(Scope& scope, const Expr& expr) {
  const Value function = evaluate(scope, expr.operands[0]);
  // Before the arguments, which in `u(i+1, j)` would fail first.
  if (is_grid_number(function) && expr.operands.size() > 2)
    throw Fault({}, "only a function can be called, but this is " + describe(function), kWholeGridHint);
  return call(scope, function, evaluate_all(scope, after_first(expr), argument), expr.span);
}

Value product(Scope& scope, const Expr& expr) {
  std::vector<bool> divides = {false};
  for (const Word& symbol : expr.words) divides.push_back(symbol.text == "/");
  return leafwise(
      scope, evaluate_all(scope, expr.operands, evaluate),
      [&](Numbers factors) { return scope.arithmetic().product(factors, divides); },
      [&](Values factors) { return complex_product(scope.arithmetic(), factors, divides); });
}

Value contracted(Scope& scope, const Expr& expr) {
  const auto term = expr.form == Form::Product ? product : expr.form == Form::Call ? called : subscripted;
  const std::vector<Index> indices = summed_indices(scope, expr);
  if (indices.empty()) return term(scope, expr);
  std::optional<Value> sum;
  for_each_value(scope, indices, [&] {
    sum = sum ? binary(scope, "+", *sum, term(scope, expr)) : unary(scope, "+", term(scope, expr));
  });
  return sum.value_or(scope.arithmetic().integer(0));
}

Value shifted(Scope& scope, const Expr& expr) {
  Value value = evaluate(scope, expr.operands[0]);
  for (std::size_t k = 1; k < expr.operands.size(); k += 2) {
    const Expr& axis = expr.operands[k];
    const Expr& offset = expr.operands[k + 1];
    value = located(axis.span.to(offset.span), [&] {
      return shift(scope, value, evaluate_subscript(scope, axis), evaluate(scope, offset));
    });
  }
  return value;
}

Value combine(Scope& scope, const Word& symbol, const Value& left, const Value& right) {
  return located(symbol.span, [&] { return binary(scope, symbol.text, left, right); });
}

Value chain(Scope& scope, const Expr& expr) {
  Value value = evaluate(scope, expr.operands[0]);
  for (std::size_t k = 0; k < expr.words.size(); ++k) {
    value = combine(scope, expr.words[k], value, evaluate(scope, expr.operands[k + 1]));
  }
  return value;
}

std::optional<bool> known_truth(const Scope& scope, const Value& value) {
  const auto* number = value.as<Number>();
  if (number == nullptr || number->kind != Kind::CompileTime) return std::nullopt;
  return scope.arithmetic().known_integer(*number) != 0;
}

Value comparison(Scope& scope, const Expr& expr) {
  Value left = evaluate(scope, expr.operands[0]);
  std::optional<Value> all;
  for (std::size_t k = 0; k < expr.words.size() && !(all && known_truth(scope, *all) == false); ++k) {
    const Value right = evaluate(scope, expr.operands[k + 1]);
    const Value link = combine(scope, expr.words[k], left, right);
    all = all ? binary(scope, "and", *all, link) : link;
    left = right;
  }
  return *all;
}

Value as_condition(Scope& scope, const Value& value, const Expr& expr) {
  return located(expr.span, [&] { return require_bools(scope, value); });
}

Value condition(Scope& scope, const Expr& expr) { return as_condition(scope, evaluate(scope, expr), expr); }

Value logic(Scope& scope, const Expr& expr) {
  const bool decisive = expr.words[0].text == "or";
  Value value = condition(scope, expr.operands[0]);
  for (std::size_t k = 0; k < expr.words.size() && known_truth(scope, value) != decisive; ++k) {
    const Expr& side = expr.operands[k + 1];
    const Value right = as_condition(scope, evaluate_where(scope, value, !decisive, side), side);
    value = known_truth(scope, value).has_value() ? right : combine(scope, expr.words[k], value, right);
  }
  return value;
}

Value conditional(Scope& scope, const Expr& expr) {
  const Value test = condition(scope, expr.operands[1]);
  if (const std::optional<bool> known = known_truth(scope, test))
    return evaluate(scope, expr.operands[*known ? 0 : 2]);
  return pointwise(scope, vvm::Op::Select,
                   std::array{test, evaluate_where(scope, test, true, expr.operands[0]),
                              evaluate_where(scope, test, false, expr.operands[2])});
}

Value name(Scope& scope, const Expr& expr) { return look_up(scope, expr.words[0]); }

Value group(Scope& scope, const Expr& expr) { return evaluate(scope, expr.operands[0]); }

Value prefixed(Scope& scope, const Expr& expr) {
  return unary(scope, expr.words[0].text, group(scope, expr));
}

auto evaluator(Form form) -> Value (*)(Scope&, const Expr&) {
  switch (form) {
    case Form::Literal: return literal;
    case Form::Name: return name;
    case Form::Group: return group;
    case Form::List: return list;
    case Form::Record: return record;
    case Form::Member: return member;
    case Form::Subscript:
    case Form::Call:
    case Form::Product: return contracted;
    case Form::Shift: return shifted;
    case Form::Unary: return prefixed;
    case Form::Chain: return chain;
    case Form::Comparison: return comparison;
    case Form::Logic: return logic;
    case Form::Conditional: return conditional;
    case Form::Comprehension: return comprehend;
    case Form::Range: break;
  }
  throw InternalError("a range has no value");
}

}  // namespace

Value evaluate(Scope& scope, const Expr& expr) {
  return located(expr.span, [&] {
    const Budget::Level level(scope.expansion.budget);
    return evaluator(expr.form)(scope, expr);
  });
}

std::int64_t evaluate_subscript(Scope& scope, const Expr& expr) {
  if (expr.form == Form::Name && !scope.binds(expr.name())) {
    const auto* axis = std::ranges::find(vvm::kAxisNames, expr.name());
    if (axis != vvm::kAxisNames.end()) return axis - vvm::kAxisNames.begin();
  }
  return located(expr.span,
                 [&] { return known_integer(scope, argument(scope, expr), "a subscript or axis"); });
}

}  // namespace paraiso::dsl
