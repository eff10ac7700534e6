#include "dsl/loops/guards.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "dsl/evaluate/evaluate.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/values/operators.hpp"
#include "vvm/graph/rewrite.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

std::set<int> sites_of_loops(const vvm::Graph& graph, const std::vector<vvm::LoopBody>& bodies) {
  std::set<int> sites;
  for (vvm::NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op == Op::Loop) sites.insert(static_cast<int>(graph[id].payload));
    if (graph[id].op == Op::Repeat) sites.insert(bodies[graph[id].payload].site);
  }
  return sites;
}

/// A module's fails in the name of the user's line that led to it.
void assert_showing(Scope& scope, const Statement& statement, const Number& test) {
  Control& control = scope.expansion.control;
  Arithmetic& arithmetic = scope.arithmetic();
  const Number fails = with_guards(scope.expansion, arithmetic.apply(Op::Not, {test}),
                                   [](const Guard& guard) { return guard.test.kind != Kind::Grid; });
  const Number shown = located(statement.shown[0].span, [&] {
    return uniform_number(evaluate(scope, statement.shown[0]), "a value beside a uniform condition");
  });
  const Span& line = !scope.file.in_library               ? statement.value.span
                     : control.users_call.file != nullptr ? control.users_call
                                                          : scope.file.entry;
  const int site = control.add_site(line, statement.word.text, false);
  control.sites[site].shows_value = true;
  control.obligations.push_back(
      {arithmetic.apply(Op::Not, {fails}), site, false, arithmetic.cast(shown, Sort::Real).node});
}

}  // namespace

Number with_guards(Expansion& expansion, Number test, const GuardFilter& filter) {
  Arithmetic& arithmetic = expansion.arithmetic;
  for (const Guard& guard : expansion.control.guards) {
    if ((filter && !filter(guard)) || (guard.test.place && test.place && guard.test.place != test.place))
      continue;
    Number holds = guard.wanted ? guard.test : arithmetic.apply(Op::Not, {guard.test});
    holds.reach.partial =
        holds.reach.partial || (guard.origin == Guard::Origin::Expression && holds.kind == Kind::Grid);
    test = arithmetic.apply(Op::And, {holds, test});
  }
  return test;
}

Value evaluate_where(Scope& scope, const Value& test, bool wanted, const Expr& expr) {
  Control& control = scope.expansion.control;
  const auto* number = test.as<Number>();
  if (number == nullptr || number->kind == Kind::CompileTime) return evaluate(scope, expr);
  const Control::Effects before = control.effects;
  const std::size_t owed = control.obligations.size();
  Value value = [&] {
    const Control::Context context(control, Guard{*number, wanted, Guard::Origin::Expression});
    return evaluate(scope, expr);
  }();
  if (control.effects.partial_spreads != before.partial_spreads) {
    // A loop's result is read in other cells, so it must run in those too.
    control.obligations.resize(owed);
    return evaluate(scope, expr);
  }
  if (control.effects.guarded == before.guarded ||
      std::ranges::count(control.guards, Guard::Origin::Expression, &Guard::origin) > 0)
    return value;
  return with_numbers(value, "", [](Number part, const std::string&) {
    part.reach.partial = false;
    return part;
  });
}

void note_spread(Expansion& expansion, const Number& number, std::string_view verb) {
  Control& control = expansion.control;
  if (number.reach.partial) ++control.effects.partial_spreads;
  for (std::size_t level = 0; level < control.loops.size(); ++level) {
    if ((expansion.graph[number.node].scope >> level & 1) == 0) continue;
    if (control.loops[level].is_scan)
      throw Fault(
          {}, fmt::format("the function of a scan must be pointwise, so it cannot {} what it carries", verb));
    if (control.loops[level].per_cell) {
      throw Fault({}, fmt::format("a loop with a grid condition cannot {} what it assigns", verb),
                  "each cell loops alone; for whole-grid work, make the condition uniform, as with grid_any");
    }
    control.loops[level].shifts = control.loops[level].shifts || verb == "shift";
  }
}

Number evaluate_condition(Scope& scope, const Expr& expr) {
  return located(expr.span, [&] {
    const Number test = evaluate(scope, expr).number();
    require_bool(test);
    return test;
  });
}

void expand_assert(Scope& scope, const Statement& statement) {
  Expansion& expansion = scope.expansion;
  Arithmetic& arithmetic = scope.arithmetic();
  const bool is_in_check = expansion.checking != nullptr && expansion.control.loops.empty() &&
                           !scope.world.rule && scope.world.phase == Phase::Observe;
  const Number test = evaluate_condition(scope, statement.value);
  const bool carries_value = statement.shown.size() == 1 && !is_in_check && test.kind != Kind::Grid &&
                             !scope.world.rule && scope.world.phase != Phase::Setup;
  if (!statement.shown.empty() && !carries_value)
    require_checking(scope, "an 'assert' that shows values of cells, or several,");
  if (arithmetic.known_integer(test) == 1) return;
  if (carries_value) return assert_showing(scope, statement, test);
  const std::string text(statement.word.text.empty() ? statement.value.span.text() : statement.word.text);
  const Number fails = with_guards(expansion, arithmetic.apply(Op::Not, {test}),
                                   [](const Guard& guard) { return guard.origin != Guard::Origin::Rule; });
  const bool is_settled = scope.world.phase == Phase::Setup;
  if ((test.kind == Kind::CompileTime && statement.shown.empty()) ||
      (is_settled && expansion.graph.constant_of(fails.node)->integer() != 0))
    return raise_or_doubt(expansion.control, {statement.value.span, "assertion failed: " + text});
  // A rule's grid values lie beyond the grid, where an assertion does not act.
  if (is_settled || (scope.world.rule && fails.kind == Kind::Grid)) return;
  check_reach(expansion, fails, expansion.grid.extra(fails.place.value_or(kCells)));
  const int site = expansion.control.add_site(statement.value.span, text, false);
  expansion.control.obligations.push_back({arithmetic.apply(Op::Not, {fails}), site});
  expansion.control.sites[site].staggered = offset_of(fails.place.value_or(kCells));
  expansion.control.sites[site].set = set_at(fails.place);
  if (!statement.shown.empty()) show_at_failure(scope, statement.shown, fails, site);
}

void raise_or_doubt(Control& control, const Fault& fault) {
  if (control.loops.empty()) throw Fault(fault);
  if (!control.loops.back().doubt) control.loops.back().doubt = fault;
}

vvm::Value check_of(Expansion& expansion, const Obligation& obligation) {
  const Number& holds = obligation.holds;
  if (obligation.shown) {
    return expansion.graph.add({.op = Op::CheckShowing,
                                .type = vvm::Type::Bool,
                                .uniform = true,
                                .payload = obligation.site,
                                .inputs = {holds.node, *obligation.shown}});
  }
  return expansion.graph.check(holds.node, expansion.grid.extra(holds.place.value_or(kCells)),
                               obligation.site);
}

vvm::Block finish_block(Expansion& expansion, std::vector<vvm::Write> writes,
                        std::vector<vvm::Value> results) {
  Control& control = expansion.control;
  const std::vector<Obligation> obligations = std::exchange(control.obligations, {});
  control.context = ++control.contexts;
  std::vector<vvm::Value> checks;
  for (const Obligation& each : obligations) {
    if (!each.if_unused) checks.push_back(check_of(expansion, each));
  }
  vvm::Block block = vvm::extract_block(expansion.graph, writes, results, checks);
  const std::set<int> used = sites_of_loops(block.graph, control.bodies);
  for (const Obligation& each : obligations) {
    if (each.if_unused && !used.contains(each.site)) checks.push_back(check_of(expansion, each));
  }
  if (checks.size() == block.checks.size()) return block;
  return vvm::extract_block(expansion.graph, std::move(writes), std::move(results), std::move(checks));
}

}  // namespace paraiso::dsl
