// Expands `while`.
#pragma once

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

/// Expands the body again and again, until it has found each value that one pass hands to the next, and the
/// widest type, kind and place that it reaches.
void expand_while(Scope& scope, const Statement& statement);

}  // namespace paraiso::dsl
