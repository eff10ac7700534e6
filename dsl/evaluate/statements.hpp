// Expands statements and calls.
#pragma once

#include <optional>
#include <vector>

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

/// Gives the value of the `return` that ends the code, if one does.
std::optional<Value> execute(Scope& scope, const Code& code);

/// `span` is the call's, for the chain of calls.
[[nodiscard]] Value call(Scope& caller, const Value& function, const std::vector<Value>& arguments,
                         const Span& span);

}  // namespace paraiso::dsl
