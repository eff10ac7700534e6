// Sets of points as a recipe sees them, and the ways between them and the grid.
#pragma once

#include "dsl/builtins/builtins.hpp"

namespace paraiso::dsl {

[[nodiscard]] vvm::SetId set_named(const Expansion& expansion, const std::string& label);
/// Throws if it has none of that name.
[[nodiscard]] const Field& field_of_set(const Expansion& expansion, vvm::SetId set, const Word& name);
/// A field, `index` or `count`.
[[nodiscard]] Value member_of_set(Scope& scope, vvm::SetId set, const Word& name);
[[nodiscard]] Number point_number(Expansion& expansion, vvm::SetId set);
[[nodiscard]] Number point_count(Expansion& expansion, vvm::SetId set);
/// The coordinate that the set's table gives each point.
[[nodiscard]] Number listed_coordinate(Expansion& expansion, vvm::SetId set, int axis);

/// As `sample`. But a linear one needs no boundary rule, and for the probes' own points it heeds none: the
/// line through the last two entries goes on to the wall.
[[nodiscard]] Number probe(Scope& scope, const Number& value, vvm::SetId set);
/// The three components of each point's position in space.
[[nodiscard]] Value points_in_space(Scope& scope, vvm::SetId set);

/// `sample`, `deposit` and `on_grid`.
[[nodiscard]] std::vector<Builtin> point_builtins();

}  // namespace paraiso::dsl
