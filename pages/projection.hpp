// Lays a slice of a stretched or curved grid out as a picture with even pixels.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "vvm/graph/program.hpp"

namespace paraiso::pages {

/// Every so many cells of a plane.
struct Sampling {
  std::array<int, 2> axes;
  std::array<std::int64_t, 2> strides;
  std::array<std::int64_t, 2> counts;
};

struct Projection {
  std::array<std::string, 2> labels;  ///< To the right, and upward.
  std::array<std::array<double, 2>, 2> extent;
  std::array<std::int64_t, 2> counts;
  std::vector<std::int64_t> samples;  ///< That each pixel shows, or -1 outside the grid.
};

/// As seen from the side that shows most of it. A closed surface is unrolled, by its coordinates.
[[nodiscard]] Projection project(const vvm::Program& program, const vvm::Problem& problem,
                                 const vvm::Extents& first_cell, const Sampling& sampling,
                                 std::int64_t longest_side);

}  // namespace paraiso::pages
