// What the top of a table says about the rest: where its rows start, how they are split, and what heads them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "data/text/lines.hpp"

namespace paraiso::data {

struct Layout {
  /// What shows that the first column only labels the rows.
  enum class Labels : std::uint8_t {
    None,
    Names,   ///< It holds names.
    Marked,  ///< It has an empty heading or is alone in quotes, as pandas and R write it.
  };

  char separator = ',';
  std::size_t columns = 0;
  std::size_t measured_on = 0;  ///< The number of the line that shows those two.
  Labels labels = Labels::None;
  std::vector<Line> above;  ///< Titles, headings and comments.
  Line first_row;

  [[nodiscard]] std::size_t first_value() const { return labels == Labels::None ? 0 : 1; }

  /// Whether these are as many as the columns, but for empty ones at the end.
  [[nodiscard]] bool fits(const Cells& cells) const {
    return count_filled(cells) <= columns && cells.size() >= columns;
  }
  /// A line's cells as headings, one for each column, or none if they are not as many. Split at spaces, a
  /// unit in brackets stays with its name.
  [[nodiscard]] Cells headings_in(const Line& line, char between) const;
  /// Whether a line that starts like a comment is a row that starts with an error cell.
  [[nodiscard]] bool is_failed_row(const Line& line) const;
};

/// Whether the cells count from 0, as the headings that pandas gives unnamed columns do.
[[nodiscard]] bool counts_columns(std::span<const std::string_view> cells);

/// Whether the line is surely below the headings, so that `find_layout` needs no more.
[[nodiscard]] bool opens_row(const Line& line);

[[nodiscard]] bool holds_number(const Cells& cells);

/// From the lines up to the first that opens a row, or from many if none does. Throws InputError.
[[nodiscard]] Layout find_layout(const std::vector<Line>& lines, std::string_view file);

}  // namespace paraiso::data
