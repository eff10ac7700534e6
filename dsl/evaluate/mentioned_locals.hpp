// A statement can only read or change the locals that it names. Leaving the rest aside keeps the cost of an
// `if`, a `while` or a `def` apart from the length of the block around it.
#pragma once

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

/// Copies of them.
[[nodiscard]] Locals mentioned_locals(const Scope& scope, const Statement& statement);

/// For as long as it lives, the scope has no others.
class OnlyMentionedLocals {
 public:
  OnlyMentionedLocals(Scope& scope, const Statement& statement);
  OnlyMentionedLocals(const OnlyMentionedLocals&) = delete;
  ~OnlyMentionedLocals();

 private:
  Scope& scope_;
  Locals others_;
};

}  // namespace paraiso::dsl
