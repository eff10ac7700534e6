// The cells of one line of a table.
#include <algorithm>
#include <charconv>
#include <string>

#include "data/text/lines.hpp"
#include "data/text/text.hpp"

namespace paraiso::data {
namespace {

/// These look like names, but stand for values.
constexpr std::string_view kValueWords[] = {"nan",  "inf",  "infinity", "na",   "n/a",
                                            "null", "none", "?",        "true", "false"};

bool is_capital_or_foreign(char byte) { return (byte >= 'A' && byte <= 'Z') || (byte & 0x80) != 0; }

bool starts_remark(std::string_view line, std::size_t hash) {
  const std::string_view before = trim(line.substr(0, hash), " ");
  const std::string_view after = line.substr(hash);
  const std::string_view last_word = before.substr(before.find_last_of(kCellPunctuation) + 1);
  const std::string_view word = after.substr(0, after.find_first_of(kCellPunctuation));
  if (is_error_cell(word) && (last_word.empty() || word.find_first_of("!?/") != word.npos)) return false;
  const bool is_in_name = !last_word.empty() && !to_number(last_word) && !after.starts_with("# ");
  return !is_in_name || after.find_first_of(",;\t") == after.npos;
}

}  // namespace

Cells split_cells(std::string_view line, char separator) {
  Cells cells;
  std::size_t start = 0;
  bool quoted = false;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] == '"') quoted = !quoted;
    if (i < line.size() && (quoted || line[i] != separator)) continue;
    const std::string_view cell = line.substr(start, i - start);
    if (separator != ' ' || !trim(cell).empty()) cells.push_back(trim(cell, " \t\"'"));
    start = i + 1;
  }
  return cells;
}

std::size_t count_filled(const Cells& cells) {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

char separator_of(std::string_view line) {
  if (split_cells(line, ';').size() > 1) return ';';
  const Cells between_commas = split_cells(line, ',');
  const auto holds_tab = [](std::string_view cell) { return cell.find('\t') != std::string_view::npos; };
  if (std::ranges::any_of(between_commas, holds_tab)) return '\t';
  return between_commas.size() > 1 ? ',' : ' ';
}

std::string_view without_remark(std::string_view line) {
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"') quoted = !quoted;
    if (line[i] == '#' && !quoted && starts_remark(line, i)) return line.substr(0, i);
  }
  return line;
}

std::optional<double> to_number(std::string_view cell) {
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  std::string text = lower_case(cell);
  std::ranges::replace(text, ',', '.');
  std::ranges::replace(text, 'd', 'e');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool is_whole_number(std::string_view cell) {
  cell = trim(cell, "+-");
  return !cell.empty() && std::ranges::all_of(cell, is_digit);
}

bool is_error_cell(std::string_view cell) {
  if (cell.size() < 3 || !is_capital_or_foreign(cell[cell.starts_with('#') ? 1 : 0])) return false;
  if (!cell.starts_with('#')) {
    const std::size_t colon = cell.find(":5");
    return colon != cell.npos && colon + 4 == cell.size() && is_whole_number(cell.substr(colon + 1)) &&
           std::ranges::none_of(cell.substr(0, colon), is_digit);
  }
  return cell.starts_with("#N/A") || std::ranges::all_of(cell.substr(1), [](char byte) {
           return is_capital_or_foreign(byte) || is_digit(byte) ||
                  std::string_view("/!?._").find(byte) != std::string_view::npos;
         });
}

bool opens_with_value(std::string_view text) {
  text = trim(text, kCellPunctuation);
  const std::string_view first = text.substr(0, text.find_first_of(kCellPunctuation));
  const std::string word = lower_case(first);
  const std::string_view bare = trim(word, "+-.(<>~=$");
  if (bare.empty()) return word.size() == 1;  // A dash is a gap, but a row of them underlines a header.
  return is_digit(bare.front()) || is_error_cell(first) || std::ranges::count(kValueWords, bare) > 0;
}

bool is_name(std::string_view cell) {
  if (cell.empty() || opens_with_value(cell)) return false;
  const auto digit = std::ranges::find_if(cell, is_digit);
  if (digit == cell.end()) return true;
  return is_letter(cell.front()) && (is_letter(digit[-1]) || digit[-1] == '_' || digit[-1] == '-');
}

}  // namespace paraiso::data
