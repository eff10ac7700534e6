// The names that only a boundary rule has: `mirror`, `reflect`, `dirichlet` and the rest.
#pragma once

#include <vector>

#include "dsl/builtins/builtins.hpp"

namespace paraiso::dsl {

[[nodiscard]] std::vector<Builtin> rule_builtins();

/// `inner(k)`
[[nodiscard]] Value inner_values(Scope& scope, int k);
/// `value` with each scalar repeated to fill the field, or record of fields, that the rule serves.
[[nodiscard]] Value shaped_like_mirror(Scope& scope, const Value& value);

}  // namespace paraiso::dsl
