// Expands expressions.
#pragma once

#include <cstdint>

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

[[nodiscard]] Value evaluate(Scope& scope, const Expr& expr);

/// A subscript or the axis of a shift, where a lone `x`, `y` or `z` is an axis.
[[nodiscard]] std::int64_t evaluate_subscript(Scope& scope, const Expr& expr);

}  // namespace paraiso::dsl
