// The true shape of a slice through the grid, for pictures.
#pragma once

#include "data/images/raster.hpp"
#include "runner/solver.hpp"

namespace paraiso::runner {

struct SliceShape {
  std::array<std::string, 2> axis_names;
  /// Along each of the two axes, the faces that are drawn. Each cell between them shows the first that it
  /// covers.
  std::array<std::vector<std::int64_t>, 2> faces;
  std::vector<data::Spot> corners;  ///< The first axis fastest.
};

/// `shown` has one cell along all but the `axes`. A curved slice is seen along Z, or in the plane of R and Z,
/// if either shows it whole. Any other is drawn in the grid's own coordinates. Neither axis gets more than
/// `most` cells.
[[nodiscard]] SliceShape shape_of_slice(const vvm::Program& program, const vvm::Problem& problem,
                                        const Region& shown, const std::array<int, 2>& axes,
                                        std::int64_t most);

}  // namespace paraiso::runner
