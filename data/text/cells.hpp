// The cells of one line of a table.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace paraiso::data {

using Cells = std::vector<std::string_view>;

/// What may stand around a cell.
constexpr std::string_view kCellPunctuation = " \t,;\"'";

/// Splits at separators outside quotes, and takes off the quotes.
[[nodiscard]] Cells split_cells(std::string_view line, char separator);

/// How many there are without the empty ones at the end, which spreadsheets add.
[[nodiscard]] std::size_t count_filled(const Cells& cells);

/// A semicolon, a tab, a comma or a space.
[[nodiscard]] char separator_of(std::string_view line);

/// Cuts off a `#` remark that follows the cells. An error cell, or a name such as `probe #1`, is none.
[[nodiscard]] std::string_view without_remark(std::string_view line);

/// Takes a decimal comma, a leading plus and Fortran's `1d-3` too.
[[nodiscard]] std::optional<double> to_number(std::string_view cell);

[[nodiscard]] bool is_whole_number(std::string_view cell);

/// Whether it has the form that a spreadsheet gives a failed formula in any language: `#` and one word
/// without small letters, as in #WERT!, #N/A and #NV, or LibreOffice's Err:502.
[[nodiscard]] bool is_error_cell(std::string_view cell);

/// Whether it starts with something meant as a value, valid or not.
[[nodiscard]] bool opens_with_value(std::string_view text);

/// Whether it is a name such as `north` or `P1`, rather than a number with something before it.
[[nodiscard]] bool is_name(std::string_view cell);

}  // namespace paraiso::data
