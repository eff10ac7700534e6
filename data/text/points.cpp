// Tables of points, whose coordinates are found by their headings.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <ranges>
#include <string>

#include "base/errors.hpp"
#include "data/text/table.hpp"
#include "data/text/text.hpp"

namespace paraiso::data {
namespace {

using Columns = std::vector<std::size_t>;

constexpr std::string_view kAxisLetters = "xyz";
constexpr std::string_view kAroundAxis[] = {"", "pos", "position", "coord", "coords", "coordinate"};
/// Which of these is x differs between trades, so they only confirm the usual order.
constexpr std::array<std::string_view, 4> kCompassWords[] = {{"east", "easting", "lon", "longitude"},
                                                             {"north", "northing", "lat", "latitude"}};

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  for (const char letter : lower_case(text)) {
    if (is_letter(letter) || (letter & 0x80) != 0) {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

/// The axes that words such as x, xpos or the x of pos_x name, in order.
Columns axes_in(std::string_view text, bool with_compass = false) {
  Columns axes;
  for (const std::string& word : words_of(text)) {
    for (std::size_t axis = 0; axis < kAxisLetters.size(); ++axis) {
      const auto is_around = [&](std::string_view part) {
        const std::string letter(1, kAxisLetters[axis]);
        return word == letter + std::string(part) || word == std::string(part) + letter;
      };
      const bool points_along = with_compass && axis < std::size(kCompassWords) &&
                                std::ranges::count(kCompassWords[axis], word) > 0;
      if ((points_along || std::ranges::any_of(kAroundAxis, is_around)) &&
          std::ranges::count(axes, axis) == 0)
        axes.push_back(axis);
    }
  }
  return axes;
}

/// Whether it is the axis's letter alone, perhaps with a unit: `x`, `X (m)`, `x[m]` or `x/m`.
bool is_plainly(std::string_view heading, std::size_t axis) {
  return lower_case(trim(heading.substr(0, heading.find_first_of("([/")), "#% ")) ==
         kAxisLetters.substr(axis, 1);
}

/// Whether it is a name for the axis such as `pos_x` or `x position`, and not a phrase about it.
bool is_loosely(std::string_view heading, std::size_t axis) {
  const std::string_view name = trim(heading.substr(0, heading.find_first_of("([/")));
  const auto is_filler = [](const std::string& word) {
    return word.size() <= 2 || std::ranges::count(kAroundAxis, word) > 0;
  };
  return axes_in(name) == Columns{axis} && name.find('=') == name.npos &&
         (name.find(' ') == name.npos || std::ranges::all_of(words_of(name), is_filler));
}

/// Whether it fixes a coordinate, as `along x at y = 0.5` does, and so lists no columns.
bool gives_value(std::string_view text) {
  take_until(text, '=');
  return opens_with_value(text);
}

struct Naming {
  Columns columns;
  bool is_plain = true;
  const Line* line = nullptr;
};

/// A heading such as pos_x may as well be vel_x, so it counts only if no other columns could serve.
std::optional<Naming> naming_by(const Cells& headings, std::size_t axes) {
  Naming naming;
  std::ptrdiff_t loose = 0;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    Columns plain;
    Columns mentioning;
    for (std::size_t column = 0; column < headings.size(); ++column) {
      if (is_plainly(headings[column], axis)) plain.push_back(column);
      if (is_loosely(headings[column], axis)) mentioning.push_back(column);
    }
    const Columns& found = plain.empty() ? mentioning : plain;
    if (found.size() != 1) return std::nullopt;
    naming.columns.push_back(found.front());
    loose += plain.empty() ? 1 : 0;
  }
  naming.is_plain = loose == 0;
  const auto is_other = [](std::string_view heading) { return !heading.empty() && axes_in(heading).empty(); };
  if (loose > 0 && std::ranges::count_if(headings, is_other) >= loose) return std::nullopt;
  return naming;
}

/// Headings such as V1, V2 say only that the columns are in order.
bool are_numbered(std::span<const std::string_view> headings) {
  const std::string_view stem = headings.front().substr(0, headings.front().size() - 1);
  for (std::size_t k = 0; k < headings.size(); ++k) {
    if (headings[k] != fmt::format("{}{}", stem, k + (headings.front().ends_with('1') ? 1 : 0))) return false;
  }
  return true;
}

class CoordinateFinder {
 public:
  CoordinateFinder(const Layout& layout, std::string_view file, std::size_t axes)
      : layout_(layout), file_(file), axes_(axes) {}

  [[nodiscard]] Columns find() const {
    if (const std::optional<Naming> naming = best_naming()) {
      check_below(*naming->line);
      return naming->columns;
    }
    for (const Line& line : layout_.above | std::views::reverse) {
      if (!allows_order(line)) {
        refuse_line(
            file_, line,
            fmt::format("{} does not say which of the {} columns hold the coordinates; head one each {}",
                        quoted_excerpt(line.text), layout_.columns,
                        fmt::join(kAxisLetters.substr(0, axes_), ", ")));
      }
    }
    return {};
  }

 private:
  /// Plain names come before others, a line before a comment, and then the one nearest the rows.
  [[nodiscard]] std::optional<Naming> best_naming() const {
    const auto rank = [](const Naming& naming) {
      return std::pair(naming.is_plain, !naming.line->is_comment());
    };
    std::optional<Naming> best;
    for (const Line& line : layout_.above) {
      // The header of numpy.savetxt is separated as its author likes.
      for (const char between : {layout_.separator, separator_of(line.text)}) {
        const Cells headings = layout_.headings_in(line, between);
        std::optional<Naming> naming = naming_by(headings, axes_);
        if (!naming || std::ranges::count(headings, "and") > 0) continue;
        naming->line = &line;
        if (!best || rank(*naming) >= rank(*best)) best = naming;
      }
    }
    return best;
  }

  /// Between the headings and the rows there may be units or a rule, but nothing that could be a point.
  void check_below(const Line& heading) const {
    const bool rows_are_named = !opens_with_value(layout_.first_row.text);
    for (const Line& line : layout_.above) {
      if (line.number <= heading.number || line.is_comment()) continue;
      if (holds_number(split_cells(line.text, layout_.separator)) ||
          (rows_are_named && is_letter(line.text.front())))
        refuse_line(file_, line,
                    "this row does not have a number for each coordinate; start any remark with #");
    }
  }

  /// Whether a line above the rows leaves them to be read as x, y, z.
  [[nodiscard]] bool allows_order(const Line& line) const {
    if (line.is_comment() && gives_value(line.text)) return true;
    const Columns named = axes_in(line.text, true);
    const std::size_t values = layout_.columns - layout_.first_value();
    if (!std::ranges::is_sorted(named) || (values > axes_ && !named.empty() && named.size() != values))
      return false;
    const char between = line.is_comment() ? separator_of(line.text) : layout_.separator;
    const Cells all = layout_.headings_in(line, between);
    if (all.empty() || std::ranges::none_of(line.text, is_letter)) return true;
    const auto headings = std::span(all).subspan(layout_.first_value());
    if (headings.size() != axes_) return headings.size() < axes_;  // too few have a message of their own
    if (axes_ == 1 || are_numbered(headings)) return true;
    const auto is_phrase = [](std::string_view heading) { return heading.find(' ') != heading.npos; };
    const bool is_prose = line.is_comment() && (between == ' ' || std::ranges::any_of(headings, is_phrase));
    return is_prose || std::ranges::equal(headings, std::views::iota(std::size_t{0}, axes_),
                                          [](std::string_view heading, std::size_t axis) {
                                            return axes_in(heading, true) == Columns{axis};
                                          });
  }

  const Layout& layout_;
  std::string_view file_;
  std::size_t axes_;
};

}  // namespace

Array parse_points(const Bytes& bytes, std::string_view file, int axes) {
  Array points = parse_columns(
      bytes, file, [&](const Layout& layout) { return CoordinateFinder(layout, file, axes).find(); });
  const std::int64_t width = points.shape[1];
  bool may_be_numbered = width > axes;
  for (std::int64_t row = 0; row < points.shape[0]; ++row)
    may_be_numbered = may_be_numbered && std::trunc(points.values[row * width]) == points.values[row * width];
  if (!may_be_numbered) return points;
  throw InputError(
      fmt::format("{}: it has {} columns for {} coordinates, and the first could number the points; "
                  "head the coordinates {}",
                  file, width, axes, fmt::join(kAxisLetters.substr(0, axes), ", ")));
}

}  // namespace paraiso::data
