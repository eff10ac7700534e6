#include "data/text/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "base/errors.hpp"
#include "data/text/text.hpp"

namespace paraiso::data {
namespace {

/// The line `,0,1` that pandas writes above its row labels and unnamed columns.
bool is_pandas_heading(const Line& line) {
  const Cells cells = split_cells(line.text, separator_of(line.text));
  if (line.is_indented) return counts_columns(cells);
  return cells.size() > 1 && cells.front().empty() && counts_columns(std::span(cells).subspan(1));
}

/// A line that is surely a row. If all start with names, it has the commonest form with numbers.
const Line* typical_row(const std::vector<Line>& lines) {
  if (!lines.empty() && opens_row(lines.back())) return &lines.back();
  std::map<std::pair<char, std::size_t>, int> counts;
  const Line* typical = nullptr;
  int most = 0;
  for (const Line& line : lines) {
    const char separator = separator_of(line.text);
    const Cells cells = split_cells(line.text, separator);
    if (line.is_comment() || !holds_number(cells)) continue;
    const int count = ++counts[{separator, cells.size()}];
    if (count >= most) typical = &line;
    most = std::max(most, count);
  }
  return typical;
}

/// Empty cells at the end of a row are columns only if they have headings.
std::size_t count_columns(const std::vector<Line>& lines, const Line& row, char separator) {
  const Cells cells = split_cells(row.text, separator);
  std::size_t columns = std::max<std::size_t>(count_filled(cells), 1);
  for (const Line& line : lines) {
    const Cells others = split_cells(line.text, separator);
    if (!line.is_comment() && others.size() == cells.size() && (separator != '\t' || !line.is_indented))
      columns = std::max(columns, count_filled(others));
  }
  return columns;
}

/// Skipping a damaged first row would shift the data, so whatever could be a row counts as one.
bool could_be_row(const Line& line, const Line& typical, const Layout& layout) {
  if (line.is_comment()) return layout.is_failed_row(line);
  if (line.is_gap())
    return std::all_of(&line, &typical, [](const Line& each) { return each.is_gap() || each.is_comment(); });
  const Cells cells = split_cells(line.text, layout.separator);
  const bool is_in_place = layout.fits(cells) || (layout.columns == 1 && line.number + 1 == typical.number);
  return is_in_place && holds_number(cells) && (line.is_indented || !is_pandas_heading(line));
}

Layout::Labels labels_of(const Layout& layout) {
  using enum Layout::Labels;
  if (layout.columns == 1) return None;
  const std::string_view row = layout.first_row.text;
  const Cells cells = split_cells(row, layout.separator);
  const auto quotes = static_cast<std::size_t>(std::ranges::count(row, '"'));
  if (row.starts_with('"') && is_whole_number(cells.front()) && quotes < 2 * layout.columns) return Marked;
  bool is_headed = false;
  bool is_left_empty = false;
  for (const Line& line : layout.above) {
    const Cells headings = layout.headings_in(line, layout.separator);
    if (!line.is_comment() && !headings.empty())
      (headings.front().empty() ? is_left_empty : is_headed) = true;
  }
  if (is_left_empty && !is_headed) return Marked;
  return is_name(cells.front()) ? Names : None;
}

/// Rows that start with names look like titles, so only a heading shows where they start.
void check_start_of_names(const Layout& layout, std::string_view file) {
  auto written = layout.above | std::views::reverse | std::views::filter(std::not_fn(&Line::is_comment));
  const bool is_headed =
      !layout.above.empty() && !layout.headings_in(layout.above.back(), layout.separator).empty();
  if (is_headed || written.empty() || !layout.headings_in(written.front(), layout.separator).empty()) return;
  refuse_line(
      file, written.front(),
      fmt::format("this is neither a row of {} columns like line {} nor their headings; if it is a title, "
                  "start it with #",
                  layout.columns, layout.measured_on));
}

}  // namespace

Cells Layout::headings_in(const Line& line, char between) const {
  const std::string_view text = line.is_comment() ? trim(line.text, "# \t") : std::string_view(line.text);
  Cells headings;
  for (const std::string_view cell : split_cells(text, between)) {
    const bool is_unit =
        between == ' ' && !headings.empty() && (cell.starts_with('(') || cell.starts_with('['));
    if (is_unit) {
      headings.back() = std::string_view(headings.back().begin(), cell.end());
    } else {
      headings.push_back(cell);
    }
  }
  // R gives its row names no heading, and a tab before the first one is taken for an indent.
  const bool skips_labels =
      labels != Labels::None && !holds_number(headings) && count_filled(headings) == headings.size();
  const bool lost_tab = between == '\t' && line.is_indented && !first_row.is_indented;
  headings.resize(count_filled(headings));
  if (headings.size() + 1 == columns && (skips_labels || lost_tab)) headings.insert(headings.begin(), "");
  return headings.size() == columns ? headings : Cells{};
}

bool Layout::is_failed_row(const Line& line) const {
  const Cells cells = split_cells(line.text, separator);
  if (!is_error_cell(cells.front())) return false;
  const bool is_unmistakable =
      cells.front().ends_with('!') || cells.front().ends_with('?') || cells.front().starts_with("#N/A");
  const auto is_value = [](std::string_view cell) { return cell.empty() || opens_with_value(cell); };
  return (is_unmistakable || fits(cells)) &&
         (cells.size() == 1 || std::ranges::any_of(cells | std::views::drop(1), is_value));
}

bool counts_columns(std::span<const std::string_view> cells) {
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (cells[column] != std::to_string(column)) return false;
  }
  return true;
}

bool opens_row(const Line& line) {
  return !line.is_comment() && opens_with_value(line.text) && !is_pandas_heading(line);
}

bool holds_number(const Cells& cells) {
  return std::ranges::any_of(cells,
                             [](std::string_view cell) { return to_number(cell) || is_error_cell(cell); });
}

Layout find_layout(const std::vector<Line>& lines, std::string_view file) {
  const Line* typical = typical_row(lines);
  if (typical == nullptr) throw InputError(fmt::format("{}: no line starts with a number", file));
  Layout layout{.separator = separator_of(typical->text), .measured_on = typical->number};
  layout.columns = count_columns(lines, *typical, layout.separator);
  const auto first = std::ranges::find_if(
      lines, [&](const Line& line) { return &line == typical || could_be_row(line, *typical, layout); });
  layout.above.assign(lines.begin(), first);
  layout.first_row = *first;
  layout.labels = labels_of(layout);
  if (!opens_with_value(first->text) && layout.labels != Layout::Labels::None)
    check_start_of_names(layout, file);
  return layout;
}

}  // namespace paraiso::data
