// Assignments to locals, fields and derivatives, whole or in part.
#pragma once

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

/// `target = value`, `target += value` and so on.
void assign(Scope& scope, const Statement& statement);

/// `d_dt(target) = value`
void derive(Scope& scope, const Statement& statement);

/// The field that a name means in `scope`, or null.
[[nodiscard]] const Field* visible_field(const Scope& scope, const Word& name);

}  // namespace paraiso::dsl
