// The first cell beyond a wall, for a time step that must see what comes in.
#pragma once

#include <vector>

#include "dsl/builtins/builtins.hpp"

namespace paraiso::dsl {

/// `beyond` and `imposes`.
[[nodiscard]] std::vector<Builtin> beyond_builtins();

/// Whether a rule's value is everywhere `mirror` or `inner(0)` of `inside`, or the negative of one.
[[nodiscard]] bool only_copies(const vvm::Graph& graph, vvm::Value rule, vvm::Value inside);

}  // namespace paraiso::dsl
