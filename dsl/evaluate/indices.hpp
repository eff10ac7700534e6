// Indices: which are summed where, and over what range.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

/// Whether `expr` is a one-letter name that means nothing else in `scope`.
[[nodiscard]] bool is_free_index(const Scope& scope, const Expr& expr);

/// The indices that Einstein's convention sums at this product, call or subscripted value.
[[nodiscard]] std::vector<Index> summed_indices(Scope& scope, const Expr& expr);

/// The indices that run on the left of an assignment. `target_exists` lets its lists give their ranges.
[[nodiscard]] std::vector<Index> running_indices(Scope& scope, const Statement& assignment,
                                                 bool target_exists);

/// The value of `range(...)`.
[[nodiscard]] Range evaluate_range(Scope& scope, const Expr& range);

/// Runs `work` for each combination of values, the first index outermost.
void for_each_value(Scope& scope, std::span<const Index> indices, const std::function<void()>& work);

/// The items of a comprehension, as one list.
[[nodiscard]] Value comprehend(Scope& scope, const Expr& comprehension);

}  // namespace paraiso::dsl
