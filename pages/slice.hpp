// A plane or a line of a component, thinned to the size of a picture.
#pragma once

#include <map>

#include "base/json.hpp"
#include "runner/solver.hpp"

namespace paraiso::pages {

/// The axes along which a component varies.
[[nodiscard]] std::vector<int> axes_of(const vvm::Program& program, int component);

class Slicer {
 public:
  /// A component with three axes is cut at `index` along `axis`. All ranks call it. The leader gets the
  /// finite `low`, `high` and `least_positive`, the `strides`, the axes' `labels`, and `values`: floats in
  /// base64, as shares of that range. A line has `coordinates`. A plane has `width` by `height` even pixels
  /// over its `extent`, and those outside the grid have a negative share.
  [[nodiscard]] Json slice(const runner::Solver& solver, int component, int axis, std::int64_t index);

 private:
  /// Where things lie on a stretched or curved grid.
  struct Projection {
    std::array<std::string, 2> labels;
    std::array<std::array<double, 2>, 2> extent;
    std::vector<std::array<std::int64_t, 2>> cells;  ///< That each pixel shows, or -1 outside the grid.
  };

  const Projection& projection_of(const runner::Solver& solver, const runner::Region& plane,
                                  const std::array<int, 2>& axes);

  /// By the plane's axes and first cell. One costs more than many pictures.
  std::map<std::pair<std::array<int, 2>, vvm::Extents>, Projection> projections_;
};

}  // namespace paraiso::pages
