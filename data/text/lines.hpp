// The lines of a table in a text file, and the cells of each.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/bytes.hpp"

namespace paraiso::data {

struct Line {
  std::size_t number = 0;
  std::string text;          ///< Without its indent, or a remark after its cells.
  bool is_indented = false;  ///< By a tab, which may be the end of an empty cell.

  [[nodiscard]] bool is_comment() const { return text.starts_with('#'); }
  /// This is how a gap in a table of one column is told from a blank line.
  [[nodiscard]] bool is_gap() const { return text == R"("")"; }
};

/// Visits those that are not blank. Lines that a quoted cell runs over count as one. Throws InputError.
void for_each_line(const Bytes& bytes, std::string_view file, const std::function<void(Line)>& visit);

/// Throws InputError.
[[noreturn]] void refuse_line(std::string_view file, const Line& line, std::string_view cause);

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
