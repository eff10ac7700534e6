// Tables, and lookups in them and in grid values.
#pragma once

#include <vector>

#include "dsl/builtins/builtins.hpp"

namespace paraiso::dsl {

/// Reads the table's file or evaluates its entries, and adds it to the expansion's.
[[nodiscard]] Value load_table(Scope& scope, const Declaration& table);

/// `at` and `shape`.
[[nodiscard]] std::vector<Builtin> lookup_builtins();

}  // namespace paraiso::dsl
