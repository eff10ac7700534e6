// The lines of a table in a text file.
#pragma once

#include <functional>
#include <string>
#include <string_view>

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

}  // namespace paraiso::data
