// The clock, the equations and the order of a time step.
#include <algorithm>
#include <utility>

#include "dsl/evaluate/dependent_fields.hpp"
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

const Declaration* diffusion_integrator(const Names& names) {
  return names.provider({"integrate_diffusion", {}});
}

/// The sections of a file that add terms to derivatives.
using Terms = std::vector<Code Document::*>;

Terms terms_of_rate(const Names& names) {
  return diffusion_integrator(names) != nullptr ? Terms{&Document::equations}
                                                : Terms{&Document::equations, &Document::diffusion};
}

Derivatives run_equations(Expansion& expansion, World& world, const Terms& terms) {
  const Budget::Level level(expansion.budget, 4);
  Derivatives derivatives;
  for (const Document& file : expansion.names.files()) {
    for (const auto section : terms) {
      Scope scope{.expansion = expansion,
                  .world = world,
                  .file = file,
                  .body = Scope::Body::Equations,
                  .derivatives = std::move(derivatives)};
      execute(scope, file.*section);
      derivatives = std::move(scope.derivatives);
    }
  }
  return derivatives;
}

Value rate_of(Scope& scope, Values arguments, const Terms& terms) {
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
  const Control::SharedDraws among_stages(expansion.control, {});
  const Derivatives derivatives = run_equations(expansion, world, terms);
  keep_counts(expansion, world, scope.world);
  if (scope.world.phase == Phase::Step) keep_last_values(world, scope.world);
  return for_members(expansion, arguments[0], [&](const Field& field) {
    return gather(expansion, field, [&](int k) {
      return derivatives.contains(k) ? derivatives.at(k) : scope.arithmetic().integer(0);
    });
  });
}

Value rate(Scope& scope, Values arguments) {
  if (scope.world.being_worked_out.empty()) scope.expansion.rate_called = true;
  return rate_of(scope, arguments, terms_of_rate(scope.expansion.names));
}

Value diffusion_rate(Scope& scope, Values arguments) {
  return rate_of(scope, arguments, {&Document::diffusion});
}

void add_named_targets(const Scope& scope, const Code& code) {
  for (const Statement& statement : code) {
    add_named_targets(scope, statement.body);
    add_named_targets(scope, statement.otherwise);
    if (statement.form != Statement::Form::Derive) continue;
    const Expr& target = statement.target.root();
    if (const Field* named = visible_field(scope, target.words[0])) scope.expansion.evolving.insert(named);
    for (const Field& field : scope.expansion.fields) {
      if (field.is_state() && (target.is_name("state") || target.is_name(field.declaration->set)))
        scope.expansion.evolving.insert(&field);
    }
  }
}

/// Where the recipe brings in equations.
Span equations_span(const Document& file) {
  return !file.recipe ? file.entry : (file.equations.empty() ? file.diffusion : file.equations)[0].span;
}

/// Assigns what the integrator makes of these arguments.
void integrate(Scope& scope, const Declaration& integrator, const std::vector<Value>& arguments,
               const Span& span) {
  located(span, [&] {
    const Value result = call(scope, value_of(scope, integrator, span), arguments, span);
    Stores stores;
    scatter_record(scope.expansion, result, stores);
    refuse_fixed(scope.expansion, stores);
    write_fields(scope.expansion, scope.world, stores);
  });
}

Number bound_in(Expansion& expansion, World& choosing, const StepBound& bound) {
  Scope scope{expansion, choosing, bound.file};
  return located(bound.value.span, [&] {
    return scope.arithmetic().cast(uniform_number(evaluate(scope, bound.value), "'time_step'"), Sort::Real);
  });
}

Number least_of(Arithmetic& arithmetic, const std::vector<Number>& entries) {
  std::optional<Number> least;
  for (const Number& entry : entries) {
    // `min` keeps a NaN only in its second operand.
    least = least ? arithmetic.select(arithmetic.apply(Op::NotEqual, {*least, *least}), *least,
                                      arithmetic.apply(Op::Min, {*least, entry}))
                  : entry;
  }
  return arithmetic.number(least.value_or(arithmetic.real(1)).node, Kind::Uniform);
}

/// The first or the second half of a step, if diffusion is integrated apart.
void diffuse(Expansion& expansion, World& world, int half) {
  static const Builtin kRate = {"rate", diffusion_rate, Arity{2, 2}};
  const Declaration* integrator = diffusion_integrator(expansion.names);
  if (integrator == nullptr) return;
  const Span span = integrator->file->recipe ? integrator->name.span : integrator->file->entry;
  std::vector<Number> limits;
  for (const Document& file : expansion.names.files()) {
    if (file.diffusion_time_step)
      limits.push_back(bound_in(expansion, world, {file, *file.diffusion_time_step}));
  }
  if (limits.empty())
    throw Fault(span, "there is no diffusion for this to take out of the time step",
                "use 'viscosity' or 'conduction', or put terms under 'diffusion'");
  Arithmetic& arithmetic = expansion.arithmetic;
  Scope scope{expansion, world, expansion.names.recipe()};
  const Number length = arithmetic.times(time_step(scope).number(), arithmetic.real(0.5));
  const Number now = present_time(scope).number();
  integrate(
      scope, *integrator,
      {Value(&kRate),
       read_fields(scope, [&](const Field& field) { return expansion.diffusing.contains(&field); }),
       half == 0 ? now : arithmetic.apply(Op::Add, {now, length}), length, least_of(arithmetic, limits)},
      span);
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
      {"splits_diffusion",
       [](Scope& scope, Values) {
         return scope.arithmetic().boolean(diffusion_integrator(scope.expansion.names) != nullptr);
       }},
      {"rate", rate, Arity{2, 3}},
      {"bounded", bounded, Arity{1, 2}},
  };
  for (Builtin& builtin : builtins) builtin.needs = Builtin::Needs::Run;
  return builtins;
}

const Document* file_with_equations(const Names& names) {
  const auto found = std::find_if(names.files().rbegin(), names.files().rend(), [](const Document& file) {
    return !file.equations.empty() || !file.diffusion.empty();
  });
  return found == names.files().rend() ? nullptr : &*found;
}

void find_evolving_fields(Expansion& expansion) {
  // Equations may use `evolving` themselves, so it starts as the fields that a `d_dt` could reach.
  World world = starting_world(expansion, Phase::Step);
  world.reads_last_values = true;
  for (const Document& file : expansion.names.files()) {
    for (const Code* code : {&file.equations, &file.diffusion})
      add_named_targets({expansion, world, file}, *code);
  }
  const auto changed_by = [&](const Terms& terms) {
    std::set<const Field*> fields;
    for (const auto& derivative : run_equations(expansion, world, terms))
      fields.insert(&expansion.fields[expansion.components[derivative.first].field]);
    return fields;
  };
  if (diffusion_integrator(expansion.names) != nullptr)
    expansion.diffusing = changed_by({&Document::diffusion});
  expansion.evolving = changed_by({&Document::equations, &Document::diffusion});
}

std::vector<StepBound> step_bounds(const Names& names) {
  std::vector<StepBound> bounds;
  for (const Document& file : names.files()) {
    if (file.time_step) bounds.push_back({file, *file.time_step});
    if (file.diffusion_time_step && diffusion_integrator(names) == nullptr)
      bounds.push_back({file, *file.diffusion_time_step});
  }
  return bounds;
}

std::vector<Number> time_step_entries(Expansion& expansion, const World& world) {
  World choosing = world.variant();
  choosing.phase = Phase::TimeStep;
  choosing.rule = nullptr;
  std::vector<Number> entries;
  for (const StepBound& bound : step_bounds(expansion.names)) {
    // A module may bound the step by something of the recipe's that uses `dt`, such as a random force.
    if (!entries.empty())
      choosing.first_time_step = bound.file.recipe ? std::nullopt : std::optional(entries[0]);
    entries.push_back(bound_in(expansion, choosing, bound));
  }
  return entries;
}

Number least_time_step(Expansion& expansion, const World& world) {
  return least_of(expansion.arithmetic, time_step_entries(expansion, world));
}

void require_time_step(const Names& names) {
  const Document* with_equations = file_with_equations(names);
  if (with_equations == nullptr || !step_bounds(names).empty()) return;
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
  diffuse(expansion, world, 0);
  world.start = std::make_shared<World>(world);
  const Declaration* integrator =
      with_equations == nullptr ? nullptr
                                : expansion.names.provider({"integrate", equations_span(*with_equations)});
  if (integrator != nullptr) {
    Scope scope{expansion, world, expansion.names.recipe()};
    const Span span = equations_span(*with_equations);
    const Value fields = located(span, [&] { return evolving(scope); });
    integrate(scope, *integrator,
              {Value(find_builtin("rate")), fields, present_time(scope), time_step(scope)}, span);
  }
  diffuse(expansion, world, 1);
  for (const auto part : {&Document::step, &Document::after_step}) {
    for (const Document& file : expansion.names.files()) {
      Scope scope{expansion, world, file, Scope::Body::Step};
      execute(scope, file.*part);
    }
  }
  const bool only_diffuses = diffusion_integrator(expansion.names) != nullptr &&
                             std::ranges::all_of(expansion.names.files(),
                                                 [](const Document& file) { return file.equations.empty(); });
  if (with_equations && integrator == nullptr && !expansion.rate_called && !only_diffuses) {
    throw Fault(equations_span(*with_equations),
                "nothing integrates the equations: 'integrate' is not declared, and no step calls 'rate'",
                expansion.names.how_to_declare("integrate"));
  }
}

}  // namespace paraiso::dsl
