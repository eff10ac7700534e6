// The clock, the equations and the order of a time step.
#include <algorithm>
#include <utility>

#include "dsl/evaluate/evaluate.hpp"
#include "dsl/evaluate/fields.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/schema/document.hpp"
#include "dsl/values/operators.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

Value read_fields(Scope& scope, const FieldFilter& filter) {
  return record_of_fields(scope.expansion, filter,
                          [&](const Field& field) { return read_field(scope, field); });
}

Value state(Scope& scope, Values) { return read_fields(scope, &Field::is_state); }

Value start_state(Scope& caller, Values) {
  World& world = caller.world;
  Scope scope{caller.expansion, world.start && !world.rule ? *world.start : world, caller.file};
  return read_fields(scope, &Field::is_state);
}

Value evolving(Scope& scope, Values = {}) {
  return read_fields(scope, [&](const Field& field) { return scope.expansion.evolving.contains(&field); });
}

Value present_time(Scope& scope, Values = {}) {
  return scope.arithmetic().number(scope.world.time, Kind::Uniform);
}

Value clock(Scope& scope, Op op) {
  return scope.arithmetic().number(scope.expansion.graph.clock(op), Kind::Uniform);
}

Value time_step(Scope& scope, Values = {}) {
  const World& world = scope.world;
  // While the next `dt` is being chosen, the rules of the fields that it reads see the last one.
  if (world.phase == Phase::Step || (world.phase == Phase::TimeStep && world.rule))
    return clock(scope, Op::TimeStep);
  if (world.phase == Phase::TimeStep && world.first_time_step) return *world.first_time_step;
  if (world.phase == Phase::TimeStep) throw Fault({}, "'time_step' cannot use 'dt', which it defines");
  return least_time_step(scope.expansion, world);
}

/// The world with the fields of the record `arguments[0]`, and the time `arguments[1]`, if given.
World replaced_world(Scope& scope, Values arguments) {
  World world = scope.world.variant();
  Stores stores;
  scatter_record(scope.expansion, arguments[0], stores);
  write_fields(scope.expansion, world, stores);
  if (arguments.size() > 1)
    world.time = scope.arithmetic().cast(uniform_number(arguments[1], "a time"), Sort::Real).node;
  return world;
}

/// A record with the members of `model`, which are names of fields.
Value for_members(const Expansion& expansion, const Value& model,
                  const std::function<Value(const Field&)>& value) {
  std::vector<Value> values;
  for (const std::string& name : model.names()) values.push_back(value(field_named(expansion, name)));
  return Value::record(model.names(), std::move(values));
}

Value bounded(Scope& caller, Values arguments) {
  World world = replaced_world(caller, arguments);
  Scope scope{caller.expansion, world, caller.file};
  return for_members(scope.expansion, arguments[0],
                     [&](const Field& field) { return read_field(scope, field); });
}

Derivatives run_equations(Expansion& expansion, World& world) {
  const Budget::Level level(expansion.budget, 4);
  Derivatives derivatives;
  for (const Document& file : expansion.names.files()) {
    Scope scope{.expansion = expansion,
                .world = world,
                .file = file,
                .body = Scope::Body::Equations,
                .derivatives = std::move(derivatives)};
    execute(scope, file.equations);
    derivatives = std::move(scope.derivatives);
  }
  return derivatives;
}

Value rate(Scope& scope, Values arguments) {
  Expansion& expansion = scope.expansion;
  World world = replaced_world(scope, arguments);
  world.start = std::make_shared<World>(scope.world);
  world.predictor = false;
  if (arguments.size() > 2) {
    const Number& flag = arguments[2].number();
    if (flag.sort != Sort::Bool || flag.kind != Kind::CompileTime) {
      throw Fault({}, "the third argument of 'rate' must be a compile-time bool, but this is " +
                          describe(arguments[2]));
    }
    world.predictor = scope.arithmetic().known_integer(flag) != 0;
  }
  expansion.rate_called = true;
  const Control::SharedDraws among_stages(expansion.control, {});
  const Derivatives derivatives = run_equations(expansion, world);
  keep_counts(expansion, world, scope.world);
  return for_members(expansion, arguments[0], [&](const Field& field) {
    return gather(expansion, field, [&](int k) {
      return derivatives.contains(k) ? derivatives.at(k) : scope.arithmetic().integer(0);
    });
  });
}

void add_named_targets(const Scope& scope, const Code& code) {
  for (const Statement& statement : code) {
    add_named_targets(scope, statement.body);
    add_named_targets(scope, statement.otherwise);
    if (statement.form != Statement::Form::Derive) continue;
    const Expr& target = statement.target.root();
    if (const Field* named = visible_field(scope, target.words[0])) scope.expansion.evolving.insert(named);
    if (!target.is_name("state")) continue;
    for (const Field& field : scope.expansion.fields) {
      if (field.is_state()) scope.expansion.evolving.insert(&field);
    }
  }
}

/// Where the recipe brings in equations.
Span equations_span(const Document& file) { return file.recipe ? file.equations[0].span : file.entry; }

bool integrate(Expansion& expansion, World& world, const Span& span) {
  const Declaration* integrator = expansion.names.provider({"integrate", span});
  if (integrator == nullptr) return false;
  located(span, [&] {
    Scope scope{expansion, world, expansion.names.recipe()};
    const std::vector<Value> arguments = {Value(find_builtin("rate")), evolving(scope), present_time(scope),
                                          time_step(scope)};
    const Value result = call(scope, value_of(scope, *integrator, span), arguments, span);
    Stores stores;
    scatter_record(expansion, result, stores);
    refuse_fixed(expansion, stores);
    write_fields(expansion, world, stores);
  });
  return true;
}

}  // namespace

std::vector<Builtin> time_builtins() {
  std::vector<Builtin> builtins = {
      {"t", present_time},
      {"dt", time_step},
      {"step_count", [](Scope& scope, Values) { return clock(scope, Op::StepCount); }},
      {"state", state},
      {"start_state", start_state},
      {"evolving", evolving},
      {"predictor", [](Scope& scope, Values) { return scope.arithmetic().boolean(scope.world.predictor); }},
      {"rate", rate, Arity{2, 3}},
      {"bounded", bounded, Arity{1, 2}},
  };
  for (Builtin& builtin : builtins) builtin.needs = Builtin::Needs::Run;
  return builtins;
}

const Document* file_with_equations(const Names& names) {
  const auto found = std::find_if(names.files().rbegin(), names.files().rend(),
                                  [](const Document& file) { return !file.equations.empty(); });
  return found == names.files().rend() ? nullptr : &*found;
}

void find_evolving_fields(Expansion& expansion) {
  World world = starting_world(expansion, Phase::Step);
  // Equations may use `evolving` themselves, so it starts as the fields that a `d_dt` could reach.
  for (const Document& file : expansion.names.files())
    add_named_targets({expansion, world, file}, file.equations);
  const Derivatives derivatives = run_equations(expansion, world);
  expansion.evolving.clear();
  for (const Field& field : expansion.fields) {
    if (std::ranges::any_of(field.layout.components, [&](int k) { return derivatives.contains(k); })) {
      expansion.evolving.insert(&field);
    }
  }
}

std::vector<Number> time_step_entries(Expansion& expansion, const World& world) {
  World choosing = world.variant();
  choosing.phase = Phase::TimeStep;
  choosing.rule = nullptr;
  std::vector<Number> entries;
  for (const Document& file : expansion.names.files()) {
    if (!file.time_step) continue;
    // A module may bound the step by something of the recipe's that uses `dt`, such as a random force.
    if (!entries.empty()) choosing.first_time_step = file.recipe ? std::nullopt : std::optional(entries[0]);
    Scope scope{expansion, choosing, file};
    entries.push_back(located(file.time_step->span, [&] {
      return scope.arithmetic().cast(uniform_number(evaluate(scope, *file.time_step), "'time_step'"),
                                     Sort::Real);
    }));
  }
  return entries;
}

Number least_time_step(Expansion& expansion, const World& world) {
  Arithmetic& arithmetic = expansion.arithmetic;
  std::optional<Number> least;
  for (const Number& entry : time_step_entries(expansion, world)) {
    // `min` keeps a NaN only in its second operand.
    least = least ? arithmetic.select(arithmetic.apply(Op::NotEqual, {*least, *least}), *least,
                                      arithmetic.apply(Op::Min, {*least, entry}))
                  : entry;
  }
  return arithmetic.number(least.value_or(arithmetic.real(1)).node, Kind::Uniform);
}

void require_time_step(const Names& names) {
  const Document* with_equations = file_with_equations(names);
  if (with_equations == nullptr ||
      std::ranges::any_of(names.files(), [](const Document& file) { return file.time_step.has_value(); }))
    return;
  throw Fault(
      equations_span(*with_equations), "there are equations, but no 'time_step' says how long a step is",
      "add one at which the scheme is stable, such as 'time_step: 0.4 * min(dx) / speed' for waves, or "
      "'time_step: 0.1 * min(dx)^2 / diffusivity' for diffusion");
}

void take_step(Expansion& expansion, World& world) {
  const Document* with_equations = file_with_equations(expansion.names);
  expansion.rate_called = false;
  for (const Document& file : expansion.names.files()) {
    Scope scope{expansion, world, file, Scope::Body::Step};
    execute(scope, file.before_step);
  }
  world.start = std::make_shared<World>(world);
  const bool integrated = with_equations && integrate(expansion, world, equations_span(*with_equations));
  for (const auto part : {&Document::step, &Document::after_step}) {
    for (const Document& file : expansion.names.files()) {
      Scope scope{expansion, world, file, Scope::Body::Step};
      execute(scope, file.*part);
    }
  }
  if (with_equations && !integrated && !expansion.rate_called) {
    throw Fault(equations_span(*with_equations),
                "nothing integrates the equations: 'integrate' is not declared, and no step calls 'rate'",
                how_to_declare("integrate", expansion.names.library()));
  }
}

}  // namespace paraiso::dsl
