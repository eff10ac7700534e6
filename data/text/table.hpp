// Tables of numbers in text files, and of points whose coordinates are found by their headings.
#pragma once

#include <functional>
#include <string_view>

#include "data/array.hpp"
#include "data/bytes.hpp"
#include "data/text/layout.hpp"

namespace paraiso::data {

/// Reads a table into the shape {rows, columns}. Columns are separated by commas, semicolons, tabs or
/// spaces; a comma that separates nothing is a decimal mark. Blank lines, `#` comments, titles or headers
/// above the numbers, and a first column that labels the rows are skipped. Whatever could be read in two ways
/// is refused. `file` names the bytes in messages.
[[nodiscard]] Array parse_table(const Bytes& bytes, std::string_view file, const Selection& selection = {});

/// Gives the columns to read, in order, or none for all that hold values.
using ColumnChoice = std::function<std::vector<std::size_t>(const Layout&)>;

/// The same for some columns. The others may hold text, or nothing.
[[nodiscard]] Array parse_columns(const Bytes& bytes, std::string_view file, const ColumnChoice& choose);

/// Gives a row for each point, which starts with x. Columns are taken in order only where no heading says
/// anything else about them; headings that are not understood are refused.
[[nodiscard]] Array parse_points(const Bytes& bytes, std::string_view file, int axes);

}  // namespace paraiso::data
