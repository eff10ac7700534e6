// Where a recipe's points come from, and what happens to them at the sides of the grid.
#pragma once

#include "dsl/evaluate/scope.hpp"
#include "dsl/recipe.hpp"

namespace paraiso::dsl {

/// Those of a file, or else of the expression. Throws, with its row, for one that is outside the domain.
[[nodiscard]] std::vector<vvm::Point> read_positions(Scope& scope, const Expr& listed,
                                                     const std::optional<std::filesystem::path>& file,
                                                     const vvm::Problem& problem);
/// With `positions`, it gets a table of them.
vvm::SetId add_set(Expansion& expansion, Recipe& recipe, PointSet set,
                   const std::vector<vvm::Point>& positions);
/// Adds those of the key `points`, once there are parameters.
void set_up_sets(Expansion& expansion, Recipe& recipe);

/// Puts points where they are before `initial`.
void start_points(Expansion& expansion, World& world);
/// Wraps them, stops them at walls, and undoes all change since `start` to those that had stopped.
void confine_points(Expansion& expansion, const World& start, World& world);
/// The same after `initial`, which stops none.
void confine_placed_points(Expansion& expansion, const World& start, World& world);
/// Has the block fail at a point that lies beyond a wall by more than rounding. Only a library's caller can
/// put probes there.
void require_points_inside(Expansion& expansion, World& world, bool probes_too);

}  // namespace paraiso::dsl
