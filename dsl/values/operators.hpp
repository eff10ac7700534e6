// Operations on whole values, leaf by leaf.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dsl/builtins/builtins.hpp"
#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

using Numbers = std::span<const Number>;

/// `combine_complex` takes the leaves of which any is complex. Without it, those are refused.
[[nodiscard]] Value leafwise(Scope& scope, Values operands, const std::function<Number(Numbers)>& combine,
                             const std::function<Value(Values)>& combine_complex = {});
[[nodiscard]] Value each_leaf(Scope& scope, const Value& value,
                              const std::function<Number(const Number&)>& change);
/// The same for a linear change, which acts on each part of a complex leaf.
[[nodiscard]] Value each_part(Scope& scope, const Value& value,
                              const std::function<Number(const Number&)>& change);
[[nodiscard]] Value pointwise(Scope& scope, vvm::Op op, Values operands);

[[nodiscard]] Value unary(Scope& scope, std::string_view symbol, const Value& operand);
[[nodiscard]] Value binary(Scope& scope, std::string_view symbol, const Value& left, const Value& right);
/// Applies `op` from the left to one item or more.
[[nodiscard]] Value fold(Scope& scope, vvm::Op op, Values items);
[[nodiscard]] Value shift(Scope& scope, const Value& value, std::int64_t axis, const Value& offset);

/// `value` itself. Throws unless all its leaves are bools.
Value require_bools(Scope& scope, const Value& value);
/// Throws unless `value` is a compile-time int. `role` is its part in the sentence, such as "a subscript".
[[nodiscard]] std::int64_t known_integer(const Scope& scope, const Value& value, std::string_view role);
/// Throws unless `value` is one number that is the same all over the grid.
[[nodiscard]] const Number& uniform_number(const Value& value, std::string_view role);

/// Names the grid values in `value`, for listings and generated code.
void label(Scope& scope, const Value& value, const std::string& name);

/// A leaf that is complex or any narrower number.
[[nodiscard]] Complex as_complex(Arithmetic& arithmetic, const Value& leaf);

/// An operation on leaves of which at least one is complex.
[[nodiscard]] Value complex_operation(Arithmetic& arithmetic, vvm::Op op, Values leaves);
[[nodiscard]] Value complex_product(Arithmetic& arithmetic, Values factors, const std::vector<bool>& divides);

/// `complex`, `re`, `im` and `conj`.
[[nodiscard]] std::vector<Builtin> complex_builtins();

}  // namespace paraiso::dsl
