#include "data/text/number_marks.hpp"

#include <fmt/format.h>

#include <ranges>

#include "data/text/text.hpp"

namespace paraiso::data {
namespace {

constexpr std::string_view kPlainForm =
    "write decimal points, no thousands marks, and commas between columns";

/// Whether the mark in a number such as 1,234 could be one for thousands.
bool may_mark_thousands(std::string_view cell) {
  cell = trim(cell, "+-");
  const std::size_t mark = cell.find_first_of(".,");
  return mark >= 1 && mark <= 3 && cell.size() == mark + 4 && cell.front() != '0' &&
         is_whole_number(cell.substr(mark + 1));
}

}  // namespace

void NumberMarks::note_number(const Line& line, std::string_view cell) {
  const std::size_t position = cell.find_first_of(".,");
  if (position == std::string_view::npos) return;
  if (!first_marked_) first_marked_ = {line, std::string(cell), cell[position]};
  if (cell[position] != first_marked_->mark) {
    refuse_line(file_, line,
                fmt::format("{} and {} on line {} have different decimal marks; {}", quoted_excerpt(cell),
                            quoted_excerpt(first_marked_->text), first_marked_->line.number, kPlainForm));
  }
  mark_is_decimal_ = mark_is_decimal_ || !may_mark_thousands(cell);
}

void NumberMarks::note_neighbours(const Line& line, std::string_view left, std::string_view right) {
  if (right.data() != left.data() + left.size() + 1 || !is_whole_number(left)) return;
  const bool leading_zero = right.size() > 1 && right[0] == '0' && is_digit(right[1]);
  if (!first_joined_) first_joined_ = {line, fmt::format("{},{}", left, right)};
  if (!first_with_zero_ && leading_zero) first_with_zero_ = {line, fmt::format("{},{}", left, right)};
}

void NumberMarks::check(const Layout& layout) const {
  // Commas mark thousands in English, and points do where semicolons separate columns.
  if (first_marked_ && !mark_is_decimal_ && first_marked_->mark == (layout.separator == ';' ? '.' : ',')) {
    refuse_line(file_, first_marked_->line,
                fmt::format("the mark in {} could be for decimals or for thousands; {}",
                            quoted_excerpt(first_marked_->text), kPlainForm));
  }
  // A line such as 1,5 is two numbers, unless a leading zero or a header of one column casts doubt on that.
  auto written = layout.above | std::views::reverse | std::views::filter(std::not_fn(&Line::is_comment));
  const bool one_heading = !written.empty() && count_filled(split_cells(written.front().text, ',')) == 1;
  if (const auto& pair =
          one_heading && layout.columns == 2 && !first_marked_ ? first_joined_ : first_with_zero_) {
    refuse_line(
        file_, pair->line,
        fmt::format("'{}' could be one number or two; {}, followed by a space", pair->text, kPlainForm));
  }
}

}  // namespace paraiso::data
