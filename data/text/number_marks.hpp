// The points and commas in a table's numbers, which must have one reading throughout.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "data/text/layout.hpp"

namespace paraiso::data {

class NumberMarks {
 public:
  explicit NumberMarks(std::string_view file) : file_(file) {}

  /// Throws InputError if the number's decimal mark is not that of the others.
  void note_number(const Line& line, std::string_view cell);
  /// For numbers in neighbouring columns that commas separate. Both are views of the line.
  void note_neighbours(const Line& line, std::string_view left, std::string_view right);
  /// Throws InputError if a mark could be for thousands, or a comma between columns for decimals.
  void check(const Layout& layout) const;

 private:
  struct MarkedCell {
    Line line;
    std::string text;
    char mark = 0;
  };

  std::string_view file_;
  std::optional<MarkedCell> first_joined_;  ///< Two numbers with only a comma between them.
  std::optional<MarkedCell> first_with_zero_;
  std::optional<MarkedCell> first_marked_;
  bool mark_is_decimal_ = false;  ///< Whether some number shows that the mark is not for thousands.
};

}  // namespace paraiso::data
