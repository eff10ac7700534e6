// Random stencil programs, as the text of recipes.
#pragma once

#include <string>

#include "support/dice.hpp"

namespace paraiso::testing {

/// A valid recipe whose fields stay finite on any grid. Between them, the recipes have asymmetric and
/// diagonal reach, every kind of rule and place, coordinates, the clock, reductions and several stages; and
/// loops of every kind, assertions, lookups, random numbers and complex values.
[[nodiscard]] std::string random_recipe(Dice& dice, bool looks_up_grid = true, bool calls_c = true);

}  // namespace paraiso::testing
