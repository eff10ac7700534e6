// The blocks that tell what has gone wrong with a run, and cost nothing in a step.
#include <fmt/format.h>

#include <limits>
#include <utility>

#include "dsl/builtins/points.hpp"
#include "dsl/evaluate/evaluate.hpp"
#include "dsl/loops/guards.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/values/operators.hpp"

namespace paraiso::dsl {

/// What one expansion of every file's `check` has given.
struct Checking {
  int asked_cell = 0;
  std::vector<vvm::Value> shown;  ///< By assertions.
  std::vector<vvm::Note> notes;
  std::vector<vvm::Value> noted;
};

namespace {

using vvm::Op;

int add_result(std::vector<vvm::Value>& results, vvm::Value value) {
  results.push_back(value);
  return static_cast<int>(results.size()) - 1;
}

/// The index of the asked cell plus 1, or 0.
Number asked(Expansion& expansion, int asked_cell, int axis) {
  return expansion.arithmetic.number(expansion.graph.field(asked_cell + axis, vvm::Type::Int64, true),
                                     Kind::Uniform);
}

vvm::Value at_asked_cell(Expansion& expansion, const Number& value, Place place) {
  Arithmetic& arithmetic = expansion.arithmetic;
  Number chosen = arithmetic.placed(arithmetic.cast(value, Sort::Real), place);
  if (chosen.kind != Kind::Grid) return chosen.node;
  const vvm::SetId set = set_at(place);
  for (int axis = 0; axis < (set != vvm::kNoSet ? 1 : expansion.grid.axes); ++axis) {
    const Number own = set != vvm::kNoSet ? point_number(expansion, set) : cell_index(expansion, axis);
    const Number index = arithmetic.apply(
        Op::Sub, {asked(expansion, expansion.checking->asked_cell, axis), arithmetic.integer(1)});
    chosen = arithmetic.select(arithmetic.apply(Op::Equal, {own, index}), chosen,
                               arithmetic.real(-std::numeric_limits<double>::infinity()));
  }
  check_reach(expansion, chosen, expansion.grid.extra(place));
  return expansion.graph.reduce(Op::GridMax, chosen.node, expansion.grid.extra(place));
}

void run_check_code(Expansion& expansion, Checking& checking) {
  World world = starting_world(expansion, Phase::Observe);
  expansion.checking = &checking;
  for (const Document& file : expansion.names.files()) {
    Scope scope{expansion, world, file, Scope::Body::Function};
    execute(scope, file.check);
  }
  expansion.checking = nullptr;
}

/// Lets the block be run once more after a failure, for the values.
void add_asked_cell(Expansion& expansion, vvm::Program& program) {
  Arithmetic& arithmetic = expansion.arithmetic;
  for (int axis = 0; axis < expansion.grid.axes; ++axis) {
    program.components.push_back({.name = fmt::format("asked cell along {}", vvm::kAxisNames[axis]),
                                  .type = vvm::Type::Int64,
                                  .uniform = true,
                                  .fixed = true,
                                  .derived = true});
  }
  const Number is_asking =
      arithmetic.apply(Op::NotEqual, {asked(expansion, program.asked_cell, 0), arithmetic.integer(0)});
  for (Obligation& each : expansion.control.obligations)
    each.holds = arithmetic.apply(Op::Or, {each.holds, is_asking});
}

void add_time_steps(Expansion& expansion, vvm::Program& program) {
  for (const StepBound& bound : step_bounds(expansion.names))
    program.time_steps.push_back(bound.value.span.users_location({}));
  if (program.time_steps.size() < 2) return;
  std::vector<vvm::Value> entries;
  for (const Number& entry : time_step_entries(expansion, starting_world(expansion, Phase::Observe)))
    entries.push_back(entry.node);
  program.block(vvm::BlockId::TimeSteps) = finish_block(expansion, {}, std::move(entries));
}

}  // namespace

void expand_checks(Expansion& expansion, vvm::Program& program) {
  program.asked_cell = static_cast<int>(program.components.size());
  Checking assertions{program.asked_cell};
  run_check_code(expansion, assertions);
  if (!assertions.shown.empty()) add_asked_cell(expansion, program);
  program.block(vvm::BlockId::Check) = finish_block(expansion, {}, std::move(assertions.shown));
  if (!assertions.notes.empty()) {
    // Notes are tested far more often, so they have a block without the assertions.
    Checking notes{program.asked_cell};
    run_check_code(expansion, notes);
    expansion.control.obligations.clear();
    program.block(vvm::BlockId::Notes) = finish_block(expansion, {}, std::move(notes.noted));
    program.notes = std::move(notes.notes);
  }
  add_time_steps(expansion, program);
}

void require_checking(const Scope& scope, std::string_view subject) {
  if (scope.expansion.checking && scope.expansion.control.loops.empty() &&
      scope.world.phase == Phase::Observe && !scope.world.rule)
    return;
  throw Fault({},
              fmt::format("{} may stand only in 'check' and what it calls, outside any 'while'", subject));
}

void show_at_failure(Scope& scope, const std::vector<Expr>& shown, const Number& fails, int site) {
  Expansion& expansion = scope.expansion;
  for (const Expr& expr : shown) {
    const vvm::Value value = located(expr.span, [&] {
      const Value given = evaluate(scope, expr);
      const Number& number = fails.kind == Kind::Grid
                                 ? given.number()
                                 : uniform_number(given, "a value beside a uniform condition");
      return at_asked_cell(expansion, number, fails.place.value_or(kCells));
    });
    expansion.control.sites[site].shown.push_back(add_result(expansion.checking->shown, value));
  }
}

void expand_note(Scope& scope, const Statement& statement) {
  require_checking(scope, "'note'");
  Expansion& expansion = scope.expansion;
  Checking& checking = *expansion.checking;
  const Number is_due = with_guards(expansion, expansion.arithmetic.boolean(true));
  if (is_due.kind == Kind::Grid)
    throw Fault({}, "the conditions around a 'note' must be uniform", "reduce them, as with grid_any");
  ++expansion.control.effects.guarded;
  vvm::Note note{statement.word.text, add_result(checking.noted, is_due.node)};
  for (const Expr& expr : statement.shown) {
    const Number value =
        located(expr.span, [&] { return uniform_number(evaluate(scope, expr), "a value in a 'note'"); });
    note.shown.push_back(add_result(checking.noted, expansion.arithmetic.cast(value, Sort::Real).node));
  }
  checking.notes.push_back(std::move(note));
}

}  // namespace paraiso::dsl
