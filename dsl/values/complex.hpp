// Complex values, as pairs of reals.
#pragma once

#include <vector>

#include "dsl/builtins/builtins.hpp"

namespace paraiso::dsl {

/// A leaf that is complex or any narrower number.
[[nodiscard]] Complex as_complex(Arithmetic& arithmetic, const Value& leaf);

/// An operation on leaves of which at least one is complex.
[[nodiscard]] Value complex_operation(Arithmetic& arithmetic, vvm::Op op, Values leaves);
[[nodiscard]] Value complex_product(Arithmetic& arithmetic, Values factors, const std::vector<bool>& divides);

/// `complex`, `re`, `im` and `conj`.
[[nodiscard]] std::vector<Builtin> complex_builtins();

}  // namespace paraiso::dsl
