// Tables of points, whose coordinates are found by their headings.
#pragma once

#include <string_view>

#include "data/array.hpp"
#include "data/bytes.hpp"

namespace paraiso::data {

/// Gives a row for each point, which starts with x. Columns are taken in order only where no heading says
/// anything else about them; headings that are not understood are refused.
[[nodiscard]] Array parse_points(const Bytes& bytes, std::string_view file, int axes);

}  // namespace paraiso::data
