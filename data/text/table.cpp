#include "data/text/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "data/text/number_marks.hpp"
#include "data/text/text.hpp"

namespace paraiso::data {
namespace {

/// If none of so many lines opens with a value, the rows start with names.
constexpr std::size_t kMostLinesHeld = 10'000;

/// A row of such a name is not one like the others.
constexpr std::string_view kSummaryWords[] = {
    "total",    "totals", "subtotal", "grand total", "sum",    "mean",  "average", "summe", "gesamt",
    "ergebnis", "somme",  "suma",     "totale",      "totaal", "summa", "Итого",   "合計",  "合计"};

class TableParser {
 public:
  TableParser(std::string_view file, const Selection& selection, ColumnChoice choose)
      : file_(file), selection_(selection), choose_(std::move(choose)), marks_(file) {}

  Array parse(const Bytes& bytes) {
    for_each_line(bytes, file_, [&](Line line) { add(std::move(line)); });
    if (!layout_) start_rows();
    marks_.check(*layout_);
    if (!is_chosen_) check_row_numbers();
    check_column_numbers();
    array_.shape = {rows_, std::ssize(columns_)};
    return std::move(array_);
  }

 private:
  void add(Line line) {
    if (layout_) return read_row(line);
    written_ += line.is_comment() ? 0 : 1;
    held_.push_back(std::move(line));
    if (opens_row(held_.back()) || written_ == kMostLinesHeld) start_rows();
  }

  void start_rows() {
    layout_ = find_layout(held_, file_);
    if (choose_) columns_ = choose_(*layout_);
    is_chosen_ = !columns_.empty();
    if (!is_chosen_) {
      columns_.resize(layout_->columns - layout_->first_value());
      std::iota(columns_.begin(), columns_.end(), layout_->first_value());
    }
    for (const Line& line : held_ | std::views::drop(layout_->above.size())) read_row(line);
  }

  [[nodiscard]] bool keeps(std::size_t column) const {
    for (std::size_t subscript = selection_.row_shape.size(); subscript > 0; --subscript) {
      if (!selection_.keeps(subscript,
                            static_cast<std::int64_t>(column) % selection_.row_shape[subscript - 1]))
        return false;
      column /= selection_.row_shape[subscript - 1];
    }
    return selection_.keeps(0, rows_);
  }

  [[noreturn]] void fail(const Line& line, std::string_view cause) const { refuse_line(file_, line, cause); }

  [[noreturn]] void fail_at_text(const Line& line, std::string_view cell, std::size_t column) const {
    if (cell.empty()) fail(line, fmt::format("column {} is empty", column + 1));
    if (column == 0 && line.number == layout_->first_row.number && !opens_with_value(cell)) {
      fail(line, fmt::format("{} is not a number; if this line is a heading, start it with #",
                             quoted_excerpt(cell)));
    }
    fail(line, fmt::format("{} in column {} is not a number like -1234.5 or 1.2e-3; start any remark with #",
                           quoted_excerpt(cell), column + 1));
  }

  void read_row(const Line& line) {
    if (line.is_comment() && !layout_->is_failed_row(line)) return;
    const Cells cells = split_cells(line.text, layout_->separator);
    if (const auto error = std::ranges::find_if(cells, is_error_cell); error != cells.end()) {
      fail(line,
           fmt::format("{} in column {} is a spreadsheet's error; mend the cell, or put a space after the # "
                       "of a remark",
                       quoted_excerpt(*error), error - cells.begin() + 1));
    }
    if (is_name(cells.front()) &&
        std::ranges::count(kSummaryWords, lower_case(trim(cells.front(), ": "))) > 0)
      fail(line, fmt::format("{} sums up the other rows; remove it, or start it with #",
                             quoted_excerpt(cells.front())));
    if (!is_chosen_) note_label(line, cells.front());
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      if (columns_[k] < cells.size()) read_cell(line, cells, k);
    }
    if (!layout_->fits(cells)) {
      fail(line, fmt::format("the number of columns is {} here, but {} on line {}", count_filled(cells),
                             layout_->columns, layout_->measured_on));
    }
    ++rows_;
  }

  void read_cell(const Line& line, const Cells& cells, std::size_t k) {
    const std::size_t column = columns_[k];
    const std::optional<double> value = to_number(cells[column]);
    if (!value) fail_at_text(line, cells[column], column);
    marks_.note_number(line, cells[column]);
    if (layout_->separator == ',' && k > 0 && columns_[k - 1] + 1 == column)
      marks_.note_neighbours(line, cells[column - 1], cells[column]);
    has_later_whole_number_ = has_later_whole_number_ || (rows_ > 0 && is_whole_number(cells[column]));
    if (!keeps(k)) return;
    array_.values.push_back(*value);
    array_.note(*value, [&] { return fmt::format("line {}, column {}", line.number, column + 1); });
  }

  /// Values must not be dropped as labels.
  void note_label(const Line& line, std::string_view cell) {
    if (rows_ == 0) first_label_ = cell == "1" ? 1 : 0;
    const bool counts = cell == std::to_string(first_label_ + rows_);
    first_column_counts_ = first_column_counts_ && counts;
    if (layout_->labels == Layout::Labels::Names && !is_name(cell))
      fail_at_text(layout_->first_row, split_cells(layout_->first_row.text, layout_->separator).front(), 0);
    if (layout_->labels == Layout::Labels::Marked && !counts && to_number(cell)) {
      fail(line,
           "the first column has no heading and does not count the rows, so it could be labels or values; "
           "remove it, or give it a heading");
    }
  }

  /// Without quotes, R's row names and the line above them look like values under a title.
  void check_row_numbers() const {
    if (layout_->labels != Layout::Labels::None || !first_column_counts_ || layout_->above.empty()) return;
    const Line& last = layout_->above.back();
    const std::size_t headings = count_filled(split_cells(last.text, layout_->separator));
    if (last.is_comment() || last.number + 1 != layout_->first_row.number ||
        headings + 1 != layout_->columns || (headings == 1 && layout_->separator != ' '))
      return;
    fail(last,
         "this could be a title, or headings for all but a first column of row numbers; remove that column "
         "or give it a heading, or start a title with #");
  }

  /// A first row 0,1,2 is what pandas heads unnamed columns with. A lone 0 above whole numbers is a value.
  void check_column_numbers() const {
    const Line& first = layout_->first_row;
    const Cells cells = split_cells(first.text, layout_->separator);
    const bool is_padded = layout_->separator != ' ' && first.text.find(' ') != std::string::npos;
    if (rows_ == 1 || rows_ == selection_.rows || !counts_columns(cells) || is_padded) return;
    if (layout_->columns == 1 && has_later_whole_number_) return;
    const auto heads = [&](const Line& line) {
      return !layout_->headings_in(line, layout_->separator).empty();
    };
    if (is_chosen_ || std::ranges::any_of(layout_->above, heads)) return;
    fail(first,
         fmt::format("{} could be values, or the headings that pandas gives unnamed columns; write 0.0 for "
                     "a value, or save with header=False",
                     quoted_excerpt(first.text)));
  }

  std::string_view file_;
  const Selection& selection_;
  ColumnChoice choose_;
  NumberMarks marks_;
  std::vector<Line> held_;   ///< Until the layout is known.
  std::size_t written_ = 0;  ///< Those of them that are not comments.
  std::optional<Layout> layout_;
  std::vector<std::size_t> columns_;
  bool is_chosen_ = false;
  std::int64_t rows_ = 0;
  std::int64_t first_label_ = 0;
  bool first_column_counts_ = true;
  bool has_later_whole_number_ = false;
  Array array_{.is_table = true};
};

}  // namespace

Array parse_table(const Bytes& bytes, std::string_view file, const Selection& selection) {
  return TableParser(file, selection, nullptr).parse(bytes);
}

Array parse_columns(const Bytes& bytes, std::string_view file, const ColumnChoice& choose) {
  return TableParser(file, {}, choose).parse(bytes);
}

}  // namespace paraiso::data
