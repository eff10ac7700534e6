// The grid as a recipe sees it. Along an axis that the grid lacks, everything is known at compile time.
#pragma once

#include <vector>

#include "dsl/builtins/builtins.hpp"

namespace paraiso::dsl {

[[nodiscard]] Number cell_index(Expansion& expansion, int axis);
/// The position in half cells from the low end, wrapped on a periodic axis.
[[nodiscard]] Number half_cells(Expansion& expansion, int axis);
[[nodiscard]] Number cell_count(Expansion& expansion, int axis);
[[nodiscard]] Number domain_end(Expansion& expansion, const Wall& wall);
[[nodiscard]] Number spacing(Expansion& expansion, int axis);

/// The mean of the entries of `value` that are nearest to `place`. A function of position needs no help.
[[nodiscard]] Number averaged_to(Scope& scope, Number value, Place place);

/// `x`, `dx`, `cells` and their kin, and the reductions over the grid.
[[nodiscard]] std::vector<Builtin> grid_builtins();

}  // namespace paraiso::dsl
