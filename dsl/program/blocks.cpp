// Expands each block of the Program.

#include <algorithm>
#include <utility>

#include "base/unicode.hpp"
#include "dsl/evaluate/dependent_fields.hpp"
#include "dsl/evaluate/evaluate.hpp"
#include "dsl/loops/guards.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/program/point_sets.hpp"
#include "dsl/program/setup.hpp"
#include "dsl/values/operators.hpp"
#include "vvm/graph/loops.hpp"

namespace paraiso::dsl {
namespace {

using vvm::BlockId;
using Results = std::vector<vvm::Value>;

/// Writes each component that would not read back as the block found it.
vvm::Block writing_block(Expansion& expansion, const World& world) {
  const World found = starting_world(expansion, world.phase);
  std::vector<vvm::Write> writes;
  for (int k = 0; k < std::ssize(expansion.components); ++k) {
    const Number& bounded = bounded_component(expansion, world, k);
    const Component& component = expansion.components[k];
    if (component.fixed && world.phase == Phase::Step) continue;
    const vvm::Value value = expansion.graph.inside(bounded.node, component.extra);
    if (value != found.components[k]) writes.push_back({k, value, component.extra});
  }
  return finish_block(expansion, std::move(writes), {});
}

vvm::Block initial_block(Expansion& expansion, bool for_library) {
  World world = starting_world(expansion, Phase::Initial);
  start_points(expansion, world);
  const World start = world;
  Scope scope{expansion, world, expansion.names.recipe(), Scope::Body::Initial};
  execute(scope, expansion.keys().initial);
  for (const Document& file : expansion.names.files()) {
    if (file.after_initial.empty()) continue;
    world.reads_last_values = true;
    world.forget();
    Scope own{expansion, world, file, Scope::Body::Initial};
    execute(own, file.after_initial);
    world.reads_last_values = false;
  }
  require_points_inside(expansion, world, for_library);
  confine_placed_points(expansion, start, world);
  work_out_dependent_fields(expansion, world, world.time);
  return writing_block(expansion, world);
}

/// It writes nothing else, since a step might tell that a wall's entries had been through their rule.
vvm::Block refresh_block(Expansion& expansion) {
  World world = starting_world(expansion, Phase::Initial);
  const World found = world;
  require_points_inside(expansion, world, true);
  work_out_dependent_fields(expansion, world, world.time);
  std::vector<vvm::Write> writes;
  for (int k = 0; k < std::ssize(expansion.components); ++k) {
    const vvm::Offset& extra = expansion.components[k].extra;
    if (world.components[k] != found.components[k])
      writes.push_back({k, expansion.graph.inside(world.components[k], extra), extra});
  }
  return finish_block(expansion, std::move(writes), {});
}

vvm::Block step_block(Expansion& expansion) {
  World world = starting_world(expansion, Phase::Step);
  take_step(expansion, world);
  confine_points(expansion, starting_world(expansion, Phase::Step), world);
  work_out_dependent_fields(
      expansion, world,
      expansion.graph.apply(vvm::Op::Add, {world.time, expansion.graph.clock(vvm::Op::TimeStep)}));
  return writing_block(expansion, world);
}

/// A complex number is read as the list of its parts.
vvm::Reading add_reading(const std::string& name, const Value& given, Results& results) {
  const Value value = zip({&given, 1}, [](Values leaf) {
    const auto* number = leaf[0].as<Complex>();
    return number ? Value::list({number->re, number->im}) : leaf[0];
  });
  const std::string role = "the diagnostic " + quote(name);
  const Flattened rows = flatten(value, role);
  vvm::Reading reading{name, rows.shape};
  for (const Value& leaf : rows.leaves) {
    reading.results.push_back(static_cast<int>(results.size()));
    results.push_back(uniform_number(leaf, role).node);
  }
  return reading;
}

vvm::Block diagnostics_block(Scope& scope, std::vector<vvm::Reading>& readings) {
  Results results;
  for (const Declaration* diagnostic : scope.expansion.names.all(Declaration::Form::Diagnostic)) {
    readings.push_back(located(diagnostic->value.span, [&] {
      const Value value = value_of(scope, *diagnostic, {});
      scope.expansion.budget.spend(value.size());
      vvm::Reading reading = add_reading(diagnostic->label, value, results);
      reading.is_count = is_counter(scope.expansion, value);
      return reading;
    }));
  }
  // Counts come last, so that a module which gains one moves no other column of a log.
  std::ranges::stable_sort(readings, {}, &vvm::Reading::is_count);
  return finish_block(scope.expansion, {}, std::move(results));
}

vvm::Value uniform_condition(Scope& scope, const Expr& expr, std::string_view role) {
  return located(expr.span, [&] {
    const Number condition = uniform_number(evaluate(scope, expr), role);
    require_bool(condition);
    return condition.node;
  });
}

vvm::Block continue_block(Scope& scope) {
  Results results;
  if (const auto& condition = scope.expansion.keys().condition) {
    results.push_back(uniform_condition(scope, *condition, "'run.while'"));
  }
  return finish_block(scope.expansion, {}, std::move(results));
}

std::string on_one_line(const Span& span) {
  std::string text;
  for (const char letter : span.text()) {
    if (!base::is_blank(letter) || !text.ends_with(' ')) text += base::is_blank(letter) ? ' ' : letter;
  }
  return text;
}

void add_side(Scope& scope, const Expr& side, bool may_be_guarded, vvm::Expectation& expectation,
              Results& results) {
  const std::string name = on_one_line(side.span);
  if (side.is_literal() || std::ranges::count(expectation.sides, name, &vvm::Reading::name) > 0) return;
  const std::size_t before = results.size();
  Control& control = scope.expansion.control;
  const Control::Effects effects = control.effects;
  const std::size_t owed = control.obligations.size();
  try {
    const Control::Context context(control);
    const Value value = evaluate(scope, side);
    // Another draw would not be the one that was compared, and a loop might not end away from its guards.
    if (control.effects.draws == effects.draws &&
        (control.effects.guarded == effects.guarded || !may_be_guarded))
      expectation.sides.push_back(add_reading(name, value, results));
  } catch (const Fault&) {
    results.resize(before);  // It is not uniform, or has no value away from its indices and conditions.
  }
  control.obligations.resize(owed);
}

void add_sides(Scope& scope, const Expr& expr, bool may_be_guarded, vvm::Expectation& expectation,
               Results& results) {
  if (expr.form == Expr::Form::Comprehension) return;
  if (expr.form == Expr::Form::Call && expr.operands[0].span.text().starts_with("grid_")) return;
  may_be_guarded = may_be_guarded || expr.form == Expr::Form::Logic || expr.form == Expr::Form::Conditional;
  for (const Expr& operand : expr.operands) {
    (expr.form == Expr::Form::Comparison ? add_side : add_sides)(scope, operand, may_be_guarded, expectation,
                                                                 results);
  }
}

vvm::Block expect_block(Scope& scope, std::vector<vvm::Expectation>& expectations) {
  Results results;
  for (const Expr& expr : scope.expansion.keys().expect) {
    results.push_back(uniform_condition(scope, expr, "an expectation"));
    expectations.push_back(
        {on_one_line(expr.span), expr.span.location(), static_cast<int>(results.size()) - 1});
    add_sides(scope, expr, false, expectations.back(), results);
  }
  return finish_block(scope.expansion, {}, std::move(results));
}

}  // namespace

void expand_blocks(Expansion& expansion, const Overrides& overrides, Recipe& recipe) {
  vvm::Program& program = recipe.program;
  World world = starting_world(expansion, Phase::Observe);
  Scope observer{expansion, world, expansion.names.recipe()};
  expand_geometry(observer, recipe);
  // Settling comes first, so that a fault in a rule is not blamed on the first statement that reads a field.
  program.block(BlockId::Settle) = writing_block(expansion, world);
  find_evolving_fields(expansion);
  find_lasting_fields(expansion);
  expansion.control.obligations.clear();
  world.forget();  // `evolving` has changed.
  program.block(BlockId::Initial) = initial_block(expansion, overrides.caller == Overrides::Caller::Library);
  program.block(BlockId::Step) = step_block(expansion);
  const vvm::Value time_step = least_time_step(expansion, world).node;
  program.block(BlockId::TimeStep) = finish_block(expansion, {}, {time_step});
  program.block(BlockId::Diagnostics) = diagnostics_block(observer, program.diagnostics);
  program.block(BlockId::Continue) = continue_block(observer);
  program.block(BlockId::Expect) = expect_block(observer, program.expectations);
  expand_recording(observer, overrides.is_hands_on(), recipe);
  if (overrides.caller == Overrides::Caller::Library)
    program.block(BlockId::Defaults) = defaults_block(observer, overrides, recipe.problem);
  if (overrides.caller != Overrides::Caller::Run) program.block(BlockId::Refresh) = refresh_block(expansion);
  if (overrides.caller == Overrides::Caller::RunFromAnother) expand_measures(observer, program.geometry);
  let_settling_be_undone(program);
  expand_checks(expansion, program);
  require_time_step(expansion.names);
  program.sites = std::move(expansion.control.sites);
  program.loops = std::move(expansion.control.bodies);
  drop_unused_loops(program);
}

}  // namespace paraiso::dsl
