// Assignments to locals, fields and derivatives, whole or in part.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "dsl/builtins/points.hpp"
#include "dsl/evaluate/evaluate.hpp"
#include "dsl/evaluate/fields.hpp"
#include "dsl/evaluate/indices.hpp"
#include "dsl/foreign_words.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/values/operators.hpp"

namespace paraiso::dsl {
namespace {

/// One member or subscript on the way to a part.
struct Step {
  Span span;
  const Word* member = nullptr;
  std::int64_t position = 0;
  std::optional<std::int64_t> length;  ///< Of the list that a running index would create.
};
using Path = std::span<const Step>;

struct Piece {
  std::vector<Step> path;
  Value value;
};

std::vector<Step> path_to(Scope& scope, const Expr& target) {
  if (!target.is_part()) return {};
  std::vector<Step> path = path_to(scope, target.operands[0]);
  if (target.form == Expr::Form::Member) path.push_back({target.words[0].span, &target.words[0]});
  for (const Expr& subscript : std::span(target.operands).subspan(1)) {
    const Index* index = subscript.form == Expr::Form::Name ? scope.find_index(subscript.name()) : nullptr;
    path.push_back({subscript.span, nullptr, evaluate_subscript(scope, subscript),
                    index ? std::optional(index->range.count) : std::nullopt});
  }
  return path;
}

/// What the statement assigns for each value of its running indices. Nothing is changed yet.
std::vector<Piece> evaluate_pieces(Scope& scope, const Statement& statement, bool target_exists) {
  const std::string& symbol = statement.word.text;
  const bool updates = statement.form == Statement::Form::Assign && symbol != "=";
  std::vector<Piece> pieces;
  for_each_value(scope, running_indices(scope, statement, target_exists), [&] {
    if (std::ssize(pieces) == kMaxListSize)
      throw Fault({}, fmt::format("this assigns more than {} parts", kMaxListSize));
    Piece piece{path_to(scope, statement.target), evaluate(scope, statement.value)};
    if (updates)
      piece.value = binary(scope, symbol.substr(0, 1), evaluate(scope, statement.target), piece.value);
    pieces.push_back(std::move(piece));
  });
  return pieces;
}

/// Whether the target is a name with nothing after it but running indices, so that all of it is replaced.
bool is_whole(const Scope& scope, const Expr& target) {
  if (target.form != Expr::Form::Subscript) return target.form == Expr::Form::Name;
  return is_whole(scope, target.operands[0]) &&
         std::ranges::all_of(std::span(target.operands).subspan(1),
                             [&](const Expr& subscript) { return is_free_index(scope, subscript); });
}

void store(Scope& scope, Value& whole, Path path, const Value& value, const std::string& name) {
  if (path.empty()) {
    whole = value;
    return label(scope, value, name);
  }
  const Budget::Level level(scope.expansion.budget);
  const Step& step = path[0];
  const Number blank = scope.arithmetic().integer(0);
  const auto descend = [&](std::size_t position, const std::string& part) {
    whole.update(position, [&](Value& item) { store(scope, item, path.subspan(1), value, name + part); });
  };
  if (step.member) {
    const std::string& member = step.member->text;
    if (!whole.is_record())
      throw Fault(step.span,
                  fmt::format("{} is not a record, so it has no member {}", quote(name), quote(member)));
    if (!whole.position_of(member)) whole.add_member(member, blank);
    return descend(*whole.position_of(member), "." + member);
  }
  if (whole.is_leaf() && step.length) whole = Value::list(std::vector<Value>(*step.length, blank));
  if (!whole.is_list()) throw Fault(step.span, quote(name) + " is not a list, so it takes no subscript");
  located(step.span, [&] { check_subscript(step.position, whole.items().size()); });
  descend(step.position, fmt::format("[{}]", step.position));
}

void assign_local(Scope& scope, const Statement& statement) {
  const Expr& root = statement.target.root();
  const bool is_local = scope.locals.contains(root.name());
  const bool is_new = !is_local && statement.word.text == "=" && is_whole(scope, statement.target);
  if (!is_local && scope.is_block()) refuse_reserved(root.words[0]);
  if (!is_new && scope.body == Scope::Body::Definition) {
    throw Fault(statement.target.span, "a definition is of a whole name, so its subscripts must be indices",
                "an index is a one-letter name that is not otherwise defined");
  }
  if (!is_new && !is_defined(scope, root.name())) {
    throw Fault(root.span, "unknown name " + quote(root.name()),
                hint_for_unknown(scope, root.name(), "assign the whole of it first"));
  }
  const std::vector<Piece> pieces = evaluate_pieces(scope, statement, !is_new);
  if (!is_local) {
    const Value blank = pieces.empty() ? Value::list({}) : scope.arithmetic().integer(0);
    scope.locals.emplace(root.name(), is_new ? blank : evaluate(scope, root));
  }
  for (const Piece& piece : pieces)
    store(scope, scope.locals.at(root.name()), piece.path, piece.value, root.name());
}

/// `field` is null for `state`.
void scatter_piece(Expansion& expansion, const Field* field, Path path, const Value& value, Stores& stores) {
  if (field == nullptr && path.empty()) return scatter_record(expansion, value, stores);
  if (field == nullptr) {
    if (!path[0].member) throw Fault(path[0].span, "'state' is a record, so it takes no subscript");
    field = located(path[0].span, [&] { return &field_named(expansion, path[0].member->text); });
    path = path.subspan(1);
  }
  const std::span<const int> shape = field->shape();
  std::vector<int> subscripts;
  for (const Step& step : path) {
    if (step.member || subscripts.size() == shape.size()) {
      throw Fault(step.span, "the field " + quote(field->name()) + " has no such part",
                  step.member ? "" : kWholeGridHint);
    }
    located(step.span, [&] { check_subscript(step.position, shape[subscripts.size()]); });
    subscripts.push_back(static_cast<int>(step.position));
  }
  scatter(expansion, *field, subscripts, value, stores);
}

/// The field of a target such as `tracers.position[0]`, or null if that starts with no set.
const Field* field_of_points(const Scope& scope, const Expr& target) {
  const Word& name = target.root().words[0];
  const auto found = scope.expansion.names.candidates(scope.file, name.text);
  if (scope.binds(name.text) || found.size() != 1 || found[0]->form != Declaration::Form::Points)
    return nullptr;
  const Expr* member = &target;
  while (member->is_part() && member->operands[0].is_part()) member = &member->operands[0];
  if (member->form != Expr::Form::Member)
    throw Fault(name.span, quote(name.text) + " is a set of points",
                fmt::format("set a field of it, such as {}.position", name.text));
  if (member->name() == "index" || member->name() == "count" || member->name() == "inside")
    throw Fault(member->span,
                fmt::format("nothing can set the {} of a set of points", quote(member->name())));
  return &field_of_set(scope.expansion, set_named(scope.expansion, found[0]->label), member->words[0]);
}

Stores evaluate_stores(Scope& scope, const Statement& statement, const Field* field) {
  Stores stores;
  for (const Piece& piece : evaluate_pieces(scope, statement, true)) {
    const std::size_t named = field != nullptr && field->set != vvm::kNoSet ? 1 : 0;
    scatter_piece(scope.expansion, field, Path(piece.path).subspan(named), piece.value, stores);
  }
  for (const auto& store : stores) {
    const Field& target = scope.expansion.fields[scope.expansion.components[store.first].field];
    if (target.declaration->equals)
      throw Fault({}, "the field " + quote(target.name()) + " follows from the state, so nothing can set it");
  }
  if (scope.body != Scope::Body::Initial) refuse_fixed(scope.expansion, stores);
  return stores;
}

std::string hint_for_field(const Scope& scope, const std::string& name) {
  if (scope.expansion.field_numbers.contains(name)) return hint_for_unknown(scope, name, "");
  return hint_among_fields(scope.expansion, name);
}

bool is_state(const Scope& scope, const Expr& name) { return name.is_name("state") && !scope.binds("state"); }

}  // namespace

const Field* visible_field(const Scope& scope, const Word& name) {
  const Names& names = scope.expansion.names;
  const auto is_field = [](const Declaration* found) { return found->form == Declaration::Form::Field; };
  if (scope.binds(name.text) || std::ranges::none_of(names.candidates(scope.file, name.text), is_field))
    return nullptr;
  return &field_named(scope.expansion, names.find(scope.file, name)->label);
}

void assign(Scope& scope, const Statement& statement) {
  const Expr& root = statement.target.root();
  const bool may_count =
      scope.body == Scope::Body::Function && counts(statement) && scope.world.phase != Phase::Setup;
  if (!scope.is_block() && !may_count) return assign_local(scope, statement);
  const Field* field = visible_field(scope, root.words[0]);
  if (field == nullptr && scope.is_block()) field = field_of_points(scope, statement.target);
  if (!scope.is_block() && (field == nullptr || !field->declaration->counter))
    return assign_local(scope, statement);
  if (field == nullptr && !is_state(scope, root)) return assign_local(scope, statement);
  if (field != nullptr && field->declaration->counter) return add_to_counter(scope, statement, *field);
  if (scope.body == Scope::Body::Equations) {
    throw Fault(root.span, quote(root.name()) + " cannot be assigned in 'equations'",
                fmt::format("write d_dt({}) = ..., or move the statement to 'step'", root.name()));
  }
  write_fields(scope.expansion, scope.world, evaluate_stores(scope, statement, field));
}

void derive(Scope& scope, const Statement& statement) {
  if (scope.body != Scope::Body::Equations)
    throw Fault({}, "'d_dt' may stand only in 'equations', outside any function");
  const Expr& root = statement.target.root();
  const Field* field = visible_field(scope, root.words[0]);
  if (field == nullptr) field = field_of_points(scope, statement.target);
  if (field == nullptr && !is_state(scope, root)) {
    throw Fault(root.span,
                "the target of 'd_dt' is a field or 'state', but " + quote(root.name()) + " is neither",
                hint_for_field(scope, root.name()));
  }
  Arithmetic& arithmetic = scope.arithmetic();
  const bool subtracts = statement.word.text == "-=";
  for (const auto& [component, stored] : evaluate_stores(scope, statement, field)) {
    if (stored.value.sort == Sort::Real) refuse_wider(scope.expansion.components[component], stored.value);
    const Number term = fitted(scope.expansion, component, stored.value);
    const auto [sum, is_first] = scope.derivatives.try_emplace(component, term);
    if (!is_first)
      sum->second = arithmetic.apply(subtracts ? vvm::Op::Sub : vvm::Op::Add, {sum->second, term});
    if (is_first && subtracts) sum->second = arithmetic.apply(vvm::Op::Neg, {term});
  }
}

}  // namespace paraiso::dsl
