// From a name to its value.
#include <fmt/format.h>

#include <utility>

#include "dsl/builtins/points.hpp"
#include "dsl/evaluate/evaluate.hpp"
#include "dsl/evaluate/fields.hpp"
#include "dsl/foreign_words.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/program/setup.hpp"
#include "dsl/values/operators.hpp"

namespace paraiso::dsl {
namespace {

Value memoised(Control& control, Memo& memo, const Declaration& declaration,
               const std::function<Value()>& compute) {
  const auto [slot, is_new] = memo.try_emplace(&declaration);
  if (!is_new && !slot->second)
    throw Fault({}, quote(declaration.name.text) + " is defined in terms of itself");
  if (!is_new && control.recall(*slot->second)) return slot->second->value;
  slot->second.reset();
  try {
    const auto [value, remembered] = control.watch(compute);
    slot->second = remembered;
    if (!remembered) memo.erase(slot);
    return value;
  } catch (const Fault&) {
    memo.erase(slot);
    throw;
  }
}

Value constant_value(Scope& scope, const Declaration& constant) {
  Value value = evaluate(scope, constant.value);
  for_each_number(value, constant.label, [&](const Number& number, const std::string& path) {
    if (number.kind == Kind::CompileTime) return;
    throw Fault(constant.value.span, "the constant " + quote(path) + " is not known at compile time",
                "it depends on a parameter: list it under 'parameters'");
  });
  return value;
}

Value parameter_value(Scope& scope, const Declaration& parameter) {
  const Value value = evaluate(scope, parameter.value);
  return located(parameter.value.span, [&] {
    return each_leaf(scope, value, [&](const Number& leaf) {
      Arithmetic& arithmetic = scope.arithmetic();
      Number number = parameter.is_int
                          ? arithmetic.integer(present_integer(scope.expansion, leaf, quote(parameter.label)))
                          : arithmetic.cast(leaf, Sort::Real);
      number.kind = Kind::Uniform;
      return number;
    });
  });
}

Value defined_value(Scope& user, const Declaration& declaration) {
  Scope scope{user.expansion, user.world, *declaration.file};
  if (declaration.form == Declaration::Form::Diagnostic) return evaluate(scope, declaration.value);
  const Statement& statement = declaration.definition;
  if (statement.form == Statement::Form::Def) return Value(Function{&statement, declaration.file});
  located(statement.span, [&] { assign(scope, statement); });
  const Value& value = scope.locals.at(declaration.name.text);
  const bool is_ruled = user.expansion.ruled_definitions.contains(&declaration) && !user.world.rule &&
                        user.world.phase != Phase::Setup;
  return is_ruled ? bounded_definition(scope, declaration, value) : value;
}

/// For NumPy's methods, and Devito's derivatives.
std::string hint_for_member(const std::string& name) {
  if (name == "sum" || name == "min" || name == "max" || name == "any" || name == "all")
    return fmt::format("write grid_{}(u)", name);
  if (name == "dt") return "a rate is written d_dt(u) = ..., in 'equations'";
  if (name.starts_with("dx") || name.starts_with("dy") || name.starts_with("dz"))
    return "write derivative(u, X) or second_derivative(u, X), and add 'central_differences' to 'use'";
  return foreign_hint(Foreign::Name, name);
}

Value index_value(Scope& scope, const Index& index) {
  if (!index.summed) return scope.arithmetic().integer(index.value);
  throw Fault({},
              fmt::format("the summed index {} may be only a whole subscript, shift axis or argument",
                          quote(index.name)),
              fmt::format("to use it as an int, write sum(... for {})", index.name));
}

}  // namespace

Value look_up(Scope& scope, const Word& name) {
  const Names& names = scope.expansion.names;
  if (const Index* index = scope.find_index(name.text)) return index_value(scope, *index);
  if (const auto local = scope.locals.find(name.text); local != scope.locals.end()) return local->second;
  if (const Declaration* declaration = names.find(scope.file, name))
    return value_of(scope, *declaration, name.span);
  if (const Document* module = names.find_module(scope.file, name)) return Value(module);
  if (const Builtin* builtin = find_builtin(name.text)) return builtin_value(scope, *builtin);
  const std::string as_index =
      "define it; as an index, it is summed only as a whole subscript, shift axis or argument";
  throw Fault(name.span, "unknown name " + quote(name.text),
              hint_for_unknown(scope, name.text, looks_like_index(name.text) ? as_index : ""));
}

bool is_defined(const Scope& scope, const std::string& name) {
  return scope.binds(name) || scope.expansion.names.defines(scope.file, name) ||
         find_builtin(name) != nullptr;
}

Value value_of(Scope& scope, const Declaration& declaration, const Span& use) {
  Expansion& expansion = scope.expansion;
  const Budget::Level level(expansion.budget, 4);
  const Control::Visit visit(expansion.control, use);
  const Phase phase = scope.world.phase;
  const std::string& name = declaration.name.text;
  if (declaration.form == Declaration::Form::Parameter) expansion.read_parameters.insert(&declaration);
  if (declaration.form == Declaration::Form::Parameter && phase != Phase::Setup)
    return expansion.parameters.at(&declaration);
  if (declaration.form == Declaration::Form::Parameter || declaration.form == Declaration::Form::Constant ||
      declaration.form == Declaration::Form::Table) {
    return chained(use, name, "used", [&] { return setting_of(expansion, declaration); });
  }
  if (declaration.form == Declaration::Form::Diagnostic && phase != Phase::Observe) {
    throw Fault(use, quote(name) + " is a diagnostic, which only diagnostics, run.while and expect can use",
                "to use it elsewhere, put it in 'define'");
  }
  if (declaration.form == Declaration::Form::Extern) {
    if (phase == Phase::Setup) throw needs_a_run(name);
    return Value(expansion.externs.at(&declaration).get());
  }
  const bool is_set = declaration.form == Declaration::Form::Points;
  if ((declaration.form == Declaration::Form::Field || is_set) && phase == Phase::Setup)
    throw needs_a_run(name);
  if (is_set) return Value(SetName{set_named(expansion, declaration.label)});
  return chained(use, name, "used", [&] {
    return memoised(expansion.control, scope.world.known->names, declaration, [&] {
      if (declaration.form == Declaration::Form::Field)
        return read_field(scope, field_named(expansion, declaration.label));
      return defined_value(scope, declaration);
    });
  });
}

Value setting_of(Expansion& expansion, const Declaration& declaration) {
  return memoised(expansion.control, expansion.settings, declaration, [&] {
    const Control::Aside unguarded(expansion.control);
    World world;
    Scope scope{expansion, world, *declaration.file};
    if (declaration.form == Declaration::Form::Table) return load_table(scope, declaration);
    return declaration.form == Declaration::Form::Constant ? constant_value(scope, declaration)
                                                           : parameter_value(scope, declaration);
  });
}

Value member_of(Scope& scope, const Value& value, const Word& name) {
  if (const auto* module = value.as<const Document*>()) {
    return value_of(scope, scope.expansion.names.member(scope.file, **module, name), name.span);
  }
  if (const auto* points = value.as<SetName>()) return member_of_set(scope, points->set, name);
  if (!value.is_record()) {
    throw Fault(
        name.span, fmt::format("{} has no member {}", describe(value), quote(name.text)),
        value.is_list() ? "a list takes a subscript, as in v[0] or v[x]" : hint_for_member(name.text));
  }
  if (const auto position = value.position_of(name.text)) return value.items()[*position];
  // A record of fields has those of points under their whole names.
  Value of_set = Value::record({}, {});
  for (std::size_t k = 0; k < value.items().size(); ++k) {
    if (value.names()[k].starts_with(name.text + "."))
      of_set.add_member(value.names()[k].substr(name.text.size() + 1), value.items()[k]);
  }
  if (!of_set.items().empty()) return of_set;
  throw Fault(name.span, "this record has no member " + quote(name.text),
              did_you_mean(name.text, value.names(), "it is " + describe(value)));
}

std::string hint_for_unknown(const Scope& scope, const std::string& name, std::string otherwise) {
  const Names& names = scope.expansion.names;
  if (scope.ended.contains(name)) return "it ended with the branch or loop that created it";
  if (const Document* owner = names.declarer(name)) {
    return name.starts_with('_') ? "it is private to " + quote(owner->name)
                                 : quote(owner->name) + " declares it: list it in this module's 'needs'";
  }
  const LibraryName* shipped = name.starts_with('_') ? nullptr : names.in_library(name);
  if (shipped && shipped->is_function && shipped->modules.size() == 1)
    return fmt::format("add {} to 'use' for it", quote(shipped->modules[0]));
  if (shipped && (shipped->is_function || !looks_like_index(name))) otherwise = names.how_to_declare(name);
  std::vector<std::string> known = {"true", "false"};
  for (const auto& local : scope.locals) known.push_back(local.first);
  for (const Locals* others : scope.set_aside) {
    for (const auto& local : *others) known.push_back(local.first);
  }
  std::ranges::copy(names.visible(scope.file), std::back_inserter(known));
  std::ranges::copy(builtin_names(), std::back_inserter(known));
  return advise(Foreign::Name, name, known, std::move(otherwise));
}

}  // namespace paraiso::dsl
