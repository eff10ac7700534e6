// How a field appears in a file.
#pragma once

#include <string>

#include "vvm/graph/program.hpp"

namespace paraiso::runner {

using Shape = std::vector<std::int64_t>;

[[nodiscard]] inline const vvm::Component& first_of(const vvm::Program& program, const vvm::Field& field) {
  return program.components[field.components[0]];
}

/// How many of a field's subscripts run over the grid.
[[nodiscard]] int grid_axes(const vvm::Program& program, const vvm::Field& field);

/// [x, y, z, component...]. Staggered components differ in extent, and each axis takes the largest.
[[nodiscard]] Shape file_shape(const vvm::Program& program, const vvm::Problem& problem,
                               const vvm::Field& field);
[[nodiscard]] vvm::Extents grid_part(const Shape& shape, int axes);

/// Of one of its components: `rho`, `stress[0][1]`, `psi.re`.
[[nodiscard]] std::string label_of(const vvm::Field& field, std::size_t slot);

/// Of all the diagnostics' numbers, in order.
[[nodiscard]] std::vector<std::string> diagnostic_labels(const vvm::Program& program);

/// With the fewest digits that give it back. A bool is 0 or 1.
[[nodiscard]] std::string number_text(vvm::Scalar value, vvm::Type type);

}  // namespace paraiso::runner
