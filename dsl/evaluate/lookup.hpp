// From a name to its value.
#pragma once

#include <string>

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

/// Indices and locals come first, then what the file sees, then what is built in.
[[nodiscard]] Value look_up(Scope& scope, const Word& name);
[[nodiscard]] bool is_defined(const Scope& scope, const std::string& name);

/// The value of a declaration in the scope's world. `use` is where it is asked for.
[[nodiscard]] Value value_of(Scope& scope, const Declaration& declaration, const Span& use);
/// The value of a constant or a table, or the present numbers of a parameter.
[[nodiscard]] Value setting_of(Expansion& expansion, const Declaration& declaration);

/// `value.name`, of a record or a module.
[[nodiscard]] Value member_of(Scope& scope, const Value& value, const Word& name);

/// Near spellings of `name` that the scope knows, or why it does not know `name` itself.
[[nodiscard]] std::string hint_for_unknown(const Scope& scope, const std::string& name,
                                           std::string otherwise = {});

}  // namespace paraiso::dsl
