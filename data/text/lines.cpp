#include "data/text/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/errors.hpp"
#include "data/text/text.hpp"

namespace paraiso::data {
namespace {

bool has_odd_quotes(std::string_view text) { return std::ranges::count(text, '"') % 2 == 1; }

/// A quote that starts no cell, as in a title's 5" pipe, opens nothing.
bool ends_within_cell(std::string_view text) {
  const std::size_t quote = text.rfind('"');
  return has_odd_quotes(text) && (quote == 0 || kCellPunctuation.find(text[quote - 1]) != text.npos);
}

}  // namespace

void for_each_line(const Bytes& bytes, std::string_view file, const std::function<void(Line)>& visit) {
  std::size_t number = 0;
  std::optional<Line> open;
  const auto add = [&](std::string_view text) {
    Line line{++number, {}, text.starts_with('\t')};
    if (open) {
      open->text.append(" ").append(text);
      if (!has_odd_quotes(text)) return;
      line = *std::exchange(open, std::nullopt);
    } else {
      line.text = text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
    }
    if (!line.is_comment()) line.text.resize(trim(without_remark(line.text), " ").size());
    if (!line.is_comment() && ends_within_cell(line.text)) {
      open = std::move(line);
    } else if (line.is_gap() || !trim(line.text, kCellPunctuation).empty()) {
      visit(std::move(line));
    }
  };
  for_each_piece(bytes, [&](std::string_view text) {
    if (text.find('\0') != text.npos) {
      throw InputError(
          fmt::format("{}: this is not text in UTF-8 or UTF-16, and its name does not end in .npy, "
                      ".png or .pgm; export it as CSV",
                      file));
    }
    while (!text.empty()) add(take_until(text, '\n'));
  });
  if (open) refuse_line(file, *open, "a quote is never closed");
}

void refuse_line(std::string_view file, const Line& line, std::string_view cause) {
  throw InputError(fmt::format("{}:{}: {}", file, line.number, cause));
}

}  // namespace paraiso::data
