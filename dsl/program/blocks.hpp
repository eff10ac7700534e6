// Expands each block of the Program.
#pragma once

#include "dsl/evaluate/scope.hpp"
#include "dsl/recipe.hpp"

namespace paraiso::dsl {

/// Fills the program's blocks, diagnostics and expectations, and the recording. The fields must have been
/// laid out.
void expand_blocks(Expansion& expansion, const Overrides& overrides, Recipe& recipe);

}  // namespace paraiso::dsl
