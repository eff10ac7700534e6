// Expands statements and calls.
#include <fmt/format.h>

#include <utility>

#include "dsl/evaluate/evaluate.hpp"
#include "dsl/evaluate/fields.hpp"
#include "dsl/evaluate/indices.hpp"
#include "dsl/loops/guards.hpp"
#include "dsl/loops/while_loop.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/values/operators.hpp"

namespace paraiso::dsl {
namespace {

using Returned = std::optional<Value>;

/// Comparing larger arguments would cost more than a call that reads a few of their items.
constexpr std::int64_t kLargestRememberedCall = 256;
/// A remembered call takes memory, so it counts for more than a step.
constexpr std::int64_t kCallCost = 20;
/// Copying and comparing them is quick.
constexpr std::int64_t kComponentsPerStep = 32;

/// All that a statement can change.
struct Outcome {
  Locals locals;
  World world;
  Derivatives derivatives;
};

/// Runs a branch, and leaves the scope as it was.
Outcome try_branch(Scope& scope, const Guard& guard, const Code& code) {
  const Control::Context context(scope.expansion.control, guard);
  scope.expansion.budget.spend(std::ssize(scope.locals) + std::ssize(scope.derivatives) +
                               std::ssize(scope.world.components) / kComponentsPerStep);
  Outcome other{scope.locals, scope.world, scope.derivatives};
  if (execute(scope, code)) {
    throw Fault({}, "'return' cannot end a branch of a run-time 'if'",
                "assign in each branch and return after them, or return 'a if c else b'");
  }
  std::swap(other.locals, scope.locals);
  std::swap(other.world, scope.world);
  std::swap(other.derivatives, scope.derivatives);
  return other;
}

/// Runs `work`, and says in any fault which name was being selected.
template <class Work>
auto selecting(const std::string& name, const Work& work) {
  try {
    return work();
  } catch (Fault& fault) {
    fault.message = fmt::format("cannot select {} after this 'if': {}", quote(name), fault.message);
    throw;
  }
}

void merge_locals(Scope& scope, const Number& test, const Locals& yes, const Locals& no) {
  const auto select = [&](Values sides) {
    return sides[0] == sides[1]
               ? sides[0]
               : pointwise(scope, vvm::Op::Select, std::array<Value, 3>{test, sides[0], sides[1]});
  };
  for (const auto& local : no) {
    if (!yes.contains(local.first)) scope.ended.insert(local.first);
  }
  for (const auto& [name, value] : yes) {
    const auto other = no.find(name);
    if (other == no.end()) {
      scope.ended.insert(name);
    } else if (value == other->second) {
      scope.locals.insert_or_assign(name, value);
    } else {
      const std::array sides = {value, other->second};
      const Value merged = selecting(name, [&] { return zip(sides, select); });
      label(scope, merged, name);
      scope.locals.insert_or_assign(name, merged);
    }
  }
}

void merge_fields(Scope& scope, const Number& test, const World& yes, const World& no) {
  Expansion& expansion = scope.expansion;
  Stores stores;
  for (int component = 0; component < std::ssize(yes.components); ++component) {
    if (yes.components[component] == no.components[component]) continue;
    if (expansion.components[component].counter && test.kind == Kind::Grid) {
      stores[component].value = both_counts(scope, component, yes, no);
      continue;
    }
    stores[component].value = selecting(expansion.components[component].name, [&] {
      return scope.arithmetic().select(test,
                                       component_number(expansion, component, yes.components[component]),
                                       component_number(expansion, component, no.components[component]));
    });
  }
  write_fields(expansion, scope.world, stores);
}

void merge_derivatives(Scope& scope, const Number& test, Derivatives yes, Derivatives no) {
  for (const auto& term : yes) no.try_emplace(term.first, scope.arithmetic().integer(0));
  for (const auto& [component, otherwise] : no) {
    const Number& chosen = yes.try_emplace(component, scope.arithmetic().integer(0)).first->second;
    scope.derivatives[component] =
        chosen == otherwise
            ? chosen
            : fitted(scope.expansion, component, scope.arithmetic().select(test, chosen, otherwise));
  }
}

Returned branch(Scope& scope, const Statement& statement) {
  const Number test = evaluate_condition(scope, statement.value);
  if (const auto known = scope.arithmetic().known_integer(test)) {
    return execute(scope, *known != 0 ? statement.body : statement.otherwise);
  }
  const OnlyMentionedLocals narrowed(scope, statement);
  const Outcome yes = try_branch(scope, {test, true}, statement.body);
  const Outcome no = try_branch(scope, {test, false}, statement.otherwise);
  merge_locals(scope, test, yes.locals, no.locals);
  merge_fields(scope, test, yes.world, no.world);
  merge_derivatives(scope, test, yes.derivatives, no.derivatives);
  return std::nullopt;
}

Returned loop(Scope& scope, const Statement& statement) {
  const std::string& name = statement.word.text;
  const Range range = evaluate_range(scope, statement.value);
  auto hidden = scope.locals.extract(name);
  for (std::int64_t k = 0; k < range.count; ++k) {
    scope.locals.insert_or_assign(name, scope.arithmetic().integer(range.at(k)));
    if (Returned result = execute(scope, statement.body)) return result;
  }
  scope.locals.erase(name);
  scope.locals.insert(std::move(hidden));
  scope.ended.insert(name);
  return std::nullopt;
}

void define_function(Scope& scope, const Statement& statement) {
  const Expr& name = statement.target;
  if (name.form != Expr::Form::Name)
    throw Fault(name.span, "a module's definition can be replaced only in 'define'");
  if (scope.is_block()) refuse_reserved(name.words[0]);
  const Locals& captured = scope.expansion.captures.emplace_back(mentioned_locals(scope, statement));
  scope.expansion.budget.spend(kCallCost * std::ssize(captured));
  scope.locals.insert_or_assign(name.name(), Value(Function{&statement, &scope.file, &captured}));
}

Returned execute_one(Scope& scope, const Statement& statement) {
  const Budget::Level level(scope.expansion.budget);
  switch (statement.form) {
    case Statement::Form::Return: return evaluate(scope, statement.value);
    case Statement::Form::If: return branch(scope, statement);
    case Statement::Form::For: return loop(scope, statement);
    case Statement::Form::While: expand_while(scope, statement); break;
    case Statement::Form::Assign: assign(scope, statement); break;
    case Statement::Form::Derive: derive(scope, statement); break;
    case Statement::Form::Def: define_function(scope, statement); break;
    case Statement::Form::Assert: expand_assert(scope, statement); break;
    case Statement::Form::Note: expand_note(scope, statement); break;
  }
  return std::nullopt;
}

Value run_body(Scope& caller, const Function& function, Values arguments) {
  const Budget::Level level(caller.expansion.budget);
  const Statement& definition = *function.definition;
  const std::string& name = definition.target.name();
  Scope scope{caller.expansion, caller.world, *function.file, Scope::Body::Function};
  if (function.captured) {
    scope.locals = *function.captured;
    scope.locals.insert_or_assign(name, Value(function));
  }
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    scope.locals.insert_or_assign(definition.parameters[k].text, arguments[k]);
  }
  scope.expansion.budget.spend(kCallCost + 4 * std::ssize(scope.locals));
  const Returned result = execute(scope, definition.body);
  if (!result) throw Fault(definition.span, quote(name) + " ends without 'return'");
  // Plans know values by these names, so a function that only hands one on must not rename it.
  if (std::ranges::count(arguments, *result) == 0) label(scope, *result, name);
  return *result;
}

/// Remembering calls keeps recursion such as `f(n - 1)@(x-1) + f(n - 1)@(x+1)` linear.
Value run_or_recall(Scope& caller, const Function& function, const std::vector<Value>& arguments) {
  std::int64_t size = 0;
  for (const Value& argument : arguments) size += argument.size();
  if (size > kLargestRememberedCall) return run_body(caller, function, arguments);
  const std::shared_ptr<World::Known> known = caller.world.known;
  auto key = std::pair(function, arguments);
  Control& control = caller.expansion.control;
  if (const auto found = known->calls.find(key); found != known->calls.end() && control.recall(found->second))
    return found->second.value;
  const auto [value, remembered] = control.watch([&] { return run_body(caller, function, arguments); });
  if (remembered) known->calls.insert_or_assign(std::move(key), *remembered);
  return value;
}

Fault wrong_count(std::string_view name, Arity arity, std::size_t given) {
  const std::string range =
      arity.most == arity.least ? ""
      : arity.most == kAnyCount
          ? " or more"
          : fmt::format(" {} {}", arity.most == arity.least + 1 ? "or" : "to", arity.most);
  return {{},
          fmt::format("{} takes {}{} argument{}, but is given {}", quote(name), arity.least, range,
                      arity.most == 1 ? "" : "s", given)};
}

}  // namespace

Returned execute(Scope& scope, const Code& code) {
  for (const Statement& statement : code) {
    if (Returned result = located(statement.span, [&] { return execute_one(scope, statement); }))
      return result;
  }
  return std::nullopt;
}

Value call(Scope& caller, const Value& function, const std::vector<Value>& arguments, const Span& span) {
  const Control::Visit visit(caller.expansion.control, span);
  const Control::UsersCall line(caller.expansion.control, span.is_in_library() ? Span{} : span);
  const std::size_t given = arguments.size();
  if (const auto* held = function.as<const Builtin*>()) {
    const Builtin& builtin = **held;
    if (given < builtin.arity->least || given > builtin.arity->most)
      throw wrong_count(builtin.name, *builtin.arity, given);
    return chained(span, builtin.name, "called", [&] { return run_builtin(caller, builtin, arguments); });
  }
  const auto* user = function.as<Function>();
  if (user == nullptr) {
    throw Fault({}, "only a function can be called, but this is " + describe(function),
                function.is_list() ? "a subscript goes in square brackets" : "to multiply, write '*'");
  }
  const Statement& definition = *user->definition;
  if (const std::size_t wanted = definition.parameters.size(); given != wanted) {
    throw wrong_count(definition.target.name(), {wanted, wanted}, given)
        .with_note(definition.span, "defined here");
  }
  return chained(span, definition.target.name(), "called",
                 [&] { return run_or_recall(caller, *user, arguments); });
}

}  // namespace paraiso::dsl
