#include "dsl/evaluate/indices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "dsl/evaluate/evaluate.hpp"
#include "dsl/loops/guards.hpp"
#include "dsl/values/operators.hpp"

namespace paraiso::dsl {
namespace {

using Form = Expr::Form;
using Words = std::vector<Word>;

bool has(const Words& words, const std::string& text) {
  return std::ranges::count(words, text, &Word::text) > 0;
}

void add_once(Words& words, const Word& word) {
  if (!has(words, word.text)) words.push_back(word);
}

/// `outer`, and the indices that `expr` binds for its operands.
Words bound_within(const Expr& expr, Words outer) {
  if (expr.form == Form::Comprehension) outer.insert(outer.end(), expr.words.begin(), expr.words.end());
  return outer;
}

bool mentions(const Expr& expr, std::string_view name) {
  return expr.is_name(name) ||
         std::ranges::any_of(expr.operands, [&](const Expr& operand) { return mentions(operand, name); });
}

bool sums(const Expr& expr) {
  return expr.form == Form::Product || expr.form == Form::Call || expr.form == Form::Subscript;
}

/// Whether operand `k` is a subscript, a shift axis or an argument.
bool may_be_index(const Expr& expr, std::size_t k) {
  if (expr.form == Form::Shift) return k % 2 == 1;
  return k > 0 && (expr.form == Form::Call || expr.form == Form::Subscript);
}

struct Usage {
  Words free;
  Words summed;
};

std::ptrdiff_t times_free(const std::vector<Usage>& operands, const Word& index) {
  return std::ranges::count_if(operands, [&](const Usage& usage) { return has(usage.free, index.text); });
}

/// The usage of each operand that has any index.
std::vector<Usage> survey_operands(Scope& scope, const Expr& expr, const Words& outer);

Usage survey(Scope& scope, const Expr& expr, const Words& bound) {
  const std::vector<Usage> operands = survey_operands(scope, expr, bound);
  Usage whole;
  for (const Usage& operand : operands) {
    for (const Word& index : operand.summed) add_once(whole.summed, index);
    for (const Word& index : operand.free) {
      add_once(sums(expr) && times_free(operands, index) > 1 ? whole.summed : whole.free, index);
    }
  }
  return whole;
}

std::vector<Usage> survey_operands(Scope& scope, const Expr& expr, const Words& outer) {
  scope.expansion.budget.spend(std::ssize(expr.operands));
  const Words bound = bound_within(expr, outer);
  std::vector<Usage> usages;
  for (std::size_t k = 0; k < expr.operands.size(); ++k) {
    const Expr& operand = expr.operands[k];
    const bool is_index =
        may_be_index(expr, k) && is_free_index(scope, operand) && !has(bound, operand.name());
    Usage usage = is_index ? Usage{.free = operand.words} : survey(scope, operand, bound);
    if (!usage.free.empty() || !usage.summed.empty()) usages.push_back(std::move(usage));
  }
  return usages;
}

void check_use(const std::vector<Usage>& operands, const Usage& user, const Word& index) {
  const std::string explicit_form = fmt::format("say what is summed: sum(... for {})", index.text);
  if (const std::ptrdiff_t count = times_free(operands, index); count > 2) {
    throw Fault(
        {},
        fmt::format("the index {} is free in {} operands, but only two are summed", quote(index.text), count),
        explicit_form);
  }
  for (const Usage& other : operands) {
    if (&other == &user || !has(other.summed, index.text)) continue;
    throw Fault(index.span,
                "the index " + quote(index.text) + " is summed inside one operand and free in another",
                explicit_form + ", or use another letter");
  }
}

/// Finds the length of the named lists that one index subscripts.
class RangeSearch {
 public:
  RangeSearch(Scope& scope, const Word& index) : scope_(scope), index_(index) {}

  /// `unbound` are indices that have no value yet. What is `doubtful` may never be expanded, so a
  /// fault in it does not count.
  void search(const Expr& expr, const Words& unbound, bool doubtful) {
    scope_.expansion.budget.spend(1);
    if (expr.form == Form::Comprehension && has(expr.words, index_.text)) return;
    if (expr.form == Form::Subscript && expr.root().form == Form::Name) {
      for (std::size_t k = 1; k < expr.operands.size(); ++k) {
        if (expr.operands[k].is_name(index_.text)) measure(expr, k, unbound, doubtful);
      }
    }
    const bool chooses = expr.form == Form::Conditional || expr.form == Form::Logic;
    const Words inner = bound_within(expr, unbound);
    for (const Expr& operand : expr.operands) search(operand, inner, doubtful || chooses);
  }

  [[nodiscard]] Range range() const {
    if (length_) return {.count = static_cast<std::int64_t>(*length_)};
    return {.count = known_dimension(scope_), .assumed = true};
  }

 private:
  void measure(const Expr& subscripted, std::size_t k, const Words& unbound, bool doubtful) {
    std::optional<Value> list;
    try {
      list = sample_before(subscripted, k, unbound);
    } catch (const Fault&) {
      if (!doubtful) throw;
    }
    if (!list || !list->is_list()) return;
    if (length_ && length_ != list->items().size()) {
      throw Fault(subscripted.span,
                  fmt::format("the index {} subscripts a list of {} here, but a list of {} in {}",
                              quote(index_.text), list->items().size(), *length_, quote(first_.text())),
                  fmt::format("give its range: for {} in range(n)", index_.text));
    }
    length_ = list->items().size();
    first_ = subscripted.span;
  }

  [[nodiscard]] bool needs(const Expr& expr, const Words& unbound) const {
    scope_.expansion.budget.spend(1);
    if (expr.form == Form::Name) return has(unbound, expr.name()) || is_free_index(scope_, expr);
    return std::ranges::any_of(expr.operands, [&](const Expr& operand) { return needs(operand, unbound); });
  }

  /// The value of a name or a part of one, with item 0 for each subscript that has no value yet.
  std::optional<Value> sample(const Expr& named, const Words& unbound) {
    if (!needs(named, unbound)) return evaluate(scope_, named);
    if (named.form == Form::Name) return std::nullopt;
    if (named.form == Form::Subscript) return sample_before(named, named.operands.size(), unbound);
    const std::optional<Value> record = sample(named.operands[0], unbound);
    return record ? std::optional(member_of(scope_, *record, named.words[0])) : std::nullopt;
  }

  std::optional<Value> sample_before(const Expr& subscripted, std::size_t end, const Words& unbound) {
    std::optional<Value> value = sample(subscripted.operands[0], unbound);
    for (std::size_t k = 1; k < end && value; ++k) {
      const Expr& subscript = subscripted.operands[k];
      const std::int64_t position = needs(subscript, unbound) ? 0 : evaluate_subscript(scope_, subscript);
      if (!value->is_list() || position < 0 || position >= std::ssize(value->items())) return std::nullopt;
      value = Value(value->items()[position]);
    }
    return value;
  }

  Scope& scope_;
  const Word& index_;
  std::optional<std::size_t> length_;
  Span first_;
};

void collect_running(const Scope& scope, const Expr& target, Words& indices) {
  if (!target.is_part()) return;
  collect_running(scope, target.operands[0], indices);
  for (const Expr& subscript : std::span(target.operands).subspan(1)) {
    if (is_free_index(scope, subscript)) add_once(indices, subscript.words[0]);
  }
}

Range clause_range(Scope& scope, const Expr& comprehension, std::size_t clause) {
  const Expr& written = comprehension.operands[clause + 1];
  if (!written.operands.empty()) return evaluate_range(scope, written);
  const Words unbound(comprehension.words.begin() + static_cast<std::ptrdiff_t>(clause),
                      comprehension.words.end());
  RangeSearch search(scope, unbound[0]);
  search.search(comprehension.operands[0], unbound, false);
  for (const Expr& later : std::span(comprehension.operands).subspan(clause + 2))
    search.search(later, unbound, false);
  return search.range();
}

void collect_items(Scope& scope, const Expr& comprehension, std::size_t clause, std::vector<Value>& items) {
  const Budget::Level level(scope.expansion.budget);
  if (clause < comprehension.words.size()) {
    const Index index{comprehension.words[clause].text, clause_range(scope, comprehension, clause)};
    return for_each_value(scope, {&index, 1},
                          [&] { collect_items(scope, comprehension, clause + 1, items); });
  }
  for (const Expr& condition : std::span(comprehension.operands).subspan(clause + 1)) {
    const Number test = evaluate_condition(scope, condition);
    if (test.kind != Kind::CompileTime) {
      throw Fault(condition.span,
                  "the 'if' of a list must be known at compile time, but this is " + describe(test),
                  "to choose at run time, write [a if c else b for ...]");
    }
    if (scope.arithmetic().known_integer(test) == 0) return;
  }
  if (std::ssize(items) == kMaxListSize)
    throw Fault({}, fmt::format("this has more than {} items", kMaxListSize));
  items.push_back(evaluate(scope, comprehension.operands[0]));
}

/// Gives an index its place in a scope for as long as it lives.
class Binding {
 public:
  Binding(Scope& scope, const Index& index) : scope_(scope) { scope.indices.push_back(index); }
  Binding(const Binding&) = delete;
  ~Binding() { scope_.indices.pop_back(); }

 private:
  Scope& scope_;
};

}  // namespace

bool is_free_index(const Scope& scope, const Expr& expr) {
  return expr.form == Form::Name && looks_like_index(expr.name()) && !is_defined(scope, expr.name());
}

std::vector<Index> summed_indices(Scope& scope, const Expr& expr) {
  const std::vector<Usage> operands = survey_operands(scope, expr, {});
  Words summed;
  for (const Usage& operand : operands) {
    for (const Word& index : operand.free) {
      check_use(operands, operand, index);
      if (times_free(operands, index) == 2) add_once(summed, index);
    }
  }
  std::vector<Index> indices;
  for (const Word& index : summed) {
    RangeSearch search(scope, index);
    search.search(expr, summed, false);
    indices.push_back({index.text, search.range(), true});
  }
  return indices;
}

std::vector<Index> running_indices(Scope& scope, const Statement& assignment, bool target_exists) {
  Words running;
  collect_running(scope, assignment.target, running);
  std::vector<Index> indices;
  for (const Word& index : running) {
    RangeSearch search(scope, index);
    if (target_exists) search.search(assignment.target, running, true);  // Doubtful: it may add a member.
    search.search(assignment.value, running, false);
    indices.push_back({index.text, search.range()});
  }
  return indices;
}

Range evaluate_range(Scope& scope, const Expr& range) {
  std::vector<std::int64_t> given;
  for (const Expr& argument : range.operands) {
    given.push_back(located(argument.span, [&] {
      const Value value = evaluate(scope, argument);
      if (value.as<Number>() && value.as<Number>()->kind == Kind::Uniform && mentions(argument, "cells")) {
        throw Fault(
            {}, "a range is unrolled at compile time, so it cannot run over the cells",
            "each statement acts on all cells; along an axis, use grid_sum(e, Y), running_sum or scan");
      }
      return known_integer(scope, value, "an argument of range");
    }));
  }
  if (given.size() == 1) given.insert(given.begin(), 0);
  const std::int64_t step = given.size() == 3 ? given[2] : 1;
  if (step == 0) throw Fault(range.operands[2].span, "the step of a range cannot be 0");
  const std::int64_t low = given[step > 0 ? 0 : 1];
  const std::int64_t high = given[step > 0 ? 1 : 0];
  const std::uint64_t stride = step > 0 ? step : -static_cast<std::uint64_t>(step);
  const std::uint64_t count = high > low ? (static_cast<std::uint64_t>(high) - low - 1) / stride + 1 : 0;
  if (count > kMaxListSize) {
    throw Fault(range.span,
                fmt::format("this range has {} values, but at most {} can be unrolled", count, kMaxListSize));
  }
  return {given[0], step, static_cast<std::int64_t>(count)};
}

void for_each_value(Scope& scope, std::span<const Index> indices, const std::function<void()>& work) {
  if (indices.empty()) return work();
  const Budget::Level level(scope.expansion.budget);
  const Binding binding(scope, indices[0]);
  for (std::int64_t k = 0; k < indices[0].range.count; ++k) {
    scope.indices.back().value = indices[0].range.at(k);
    for_each_value(scope, indices.subspan(1), work);
  }
}

Value comprehend(Scope& scope, const Expr& comprehension) {
  std::vector<Value> items;
  collect_items(scope, comprehension, 0, items);
  return Value::list(std::move(items));
}

}  // namespace paraiso::dsl
