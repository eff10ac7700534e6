// From points' coordinates to their cells, on any spacing.
#pragma once

#include "dsl/builtins/builtins.hpp"

namespace paraiso::dsl {

/// The Locate node for a coordinate along each of the grid's axes. It notes the offsets with the arithmetic.
/// A point beyond a wall counts as on it. Along the `extrapolated` axes, offsets are measured by no ghost.
[[nodiscard]] vvm::Value locate(Expansion& expansion, std::span<const Number> position,
                                vvm::AxisSet extrapolated);

/// The same place within the domain on a periodic axis, and else the nearest. NaN stays.
[[nodiscard]] Number confined(Expansion& expansion, int axis, const Number& coordinate);

}  // namespace paraiso::dsl
