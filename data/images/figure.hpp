// A picture with a title, axes and a colour bar.
#pragma once

#include "data/images/raster.hpp"

namespace paraiso::data {

struct Scale {
  std::array<double, 2> range{};
  bool is_log = false;

  /// From 0 to 1 within the range. On a log scale, what is not positive gives 0.
  [[nodiscard]] double share_of(double value) const;
};

struct Figure {
  std::string title;
  std::string remark;  ///< To the right of the title.
  std::array<std::string, 2> axis_names;
  Scale scale;

  /// Cells in rows of `columns`, and their corners in rows of one more.
  std::int64_t columns = 0;
  std::vector<Colour> cells;
  std::vector<Spot> corners;
  std::vector<Colour> bar;
  /// Or else these, whose second coordinate is on the scale.
  std::vector<Spot> curve;
};

/// Lengths are true, unless that would leave a mere strip.
[[nodiscard]] Raster draw(const Figure& figure);

}  // namespace paraiso::data
