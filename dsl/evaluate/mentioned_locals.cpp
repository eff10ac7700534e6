// A statement can only read or change the locals that it names. Leaving the rest aside keeps the cost of an
// `if`, a `while` or a `def` apart from the length of the block around it.
#include <utility>

#include "dsl/evaluate/evaluate.hpp"

namespace paraiso::dsl {
namespace {

void add_mentioned(const Scope& scope, const Expr& expr, Locals& found) {
  scope.expansion.budget.spend(1);
  if (expr.form == Expr::Form::Name) {
    if (const auto local = scope.locals.find(expr.name()); local != scope.locals.end()) found.insert(*local);
  }
  for (const Expr& operand : expr.operands) add_mentioned(scope, operand, found);
}

void add_mentioned(const Scope& scope, const Statement& statement, Locals& found) {
  add_mentioned(scope, statement.target, found);
  add_mentioned(scope, statement.value, found);
  for (const Expr& value : statement.shown) add_mentioned(scope, value, found);
  for (const Code* code : {&statement.body, &statement.otherwise}) {
    for (const Statement& inner : *code) add_mentioned(scope, inner, found);
  }
}

}  // namespace

Locals mentioned_locals(const Scope& scope, const Statement& statement) {
  Locals found;
  add_mentioned(scope, statement, found);
  return found;
}

OnlyMentionedLocals::OnlyMentionedLocals(Scope& scope, const Statement& statement)
    : scope_(scope), others_(std::exchange(scope.locals, mentioned_locals(scope, statement))) {
  for (const auto& local : scope.locals) others_.erase(local.first);
  scope.set_aside.push_back(&others_);
}

OnlyMentionedLocals::~OnlyMentionedLocals() {
  scope_.set_aside.pop_back();
  others_.merge(scope_.locals);
  scope_.locals = std::move(others_);
}

}  // namespace paraiso::dsl
