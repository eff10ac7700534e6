// What lies on and beyond the walls: the chain of bounds that every grid field is read through.
#pragma once

#include <vector>

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

/// Finds the entry of `boundary` that wins at each wall, and which axes are periodic.
void choose_rules(Expansion& expansion);
/// Throws if a map of rules names something that is no grid field.
void check_ruled_fields(const Expansion& expansion);

/// A component with its rules applied, from the world's values and time.
[[nodiscard]] const Number& bounded_component(Expansion& expansion, const World& world, int component);

/// Throws if `value`, wanted at all entries of a grid with `extra`, reads across a wall that has no rule.
void check_reach(const Expansion& expansion, const Number& value, const vvm::Offset& extra);

}  // namespace paraiso::dsl
