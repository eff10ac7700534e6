// Outputs, probes, checkpoints and the log.
#pragma once

#include "dsl/evaluate/scope.hpp"
#include "dsl/recipe.hpp"

namespace paraiso::dsl {

/// Fills in the recipe's recording, and the blocks and components that it needs.
void expand_recording(Scope& observer, Recipe& recipe);

}  // namespace paraiso::dsl
