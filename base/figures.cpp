#include "base/figures.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

#include "base/errors.hpp"

namespace paraiso::base {
namespace {

std::string scaled(double number, const std::array<std::string_view, 5>& units) {
  std::size_t unit = 0;
  for (; number >= 999.5 && unit + 1 < units.size(); ++unit) number /= 1000;
  return fmt::format("{:.3g}{}", number, units[unit]);
}

}  // namespace

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string in_words(double number) {
  return scaled(number, {"", " thousand", " million", " billion", " trillion"});
}

std::string bytes_text(double bytes) { return scaled(bytes, {" B", " kB", " MB", " GB", " TB"}); }

std::string duration_text(double seconds) {
  if (seconds < 59.5) return fmt::format("{:.2g} s", seconds);
  const double whole = std::round(seconds);
  if (whole < 3600) return fmt::format("{:.0f} min {:.0f} s", std::floor(whole / 60), std::fmod(whole, 60));
  return fmt::format("{:.0f} h {:.0f} min", std::floor(whole / 3600),
                     std::floor(std::fmod(whole, 3600) / 60));
}

std::optional<std::int64_t> parse_count(std::string_view text) {
  std::int64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(count) : std::nullopt;
}

std::vector<std::int64_t> parse_extents(std::string_view text, std::int64_t least, std::string_view what) {
  std::vector<std::int64_t> sizes;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find('x', begin), text.size());
    const auto size = parse_count(text.substr(begin, end - begin));
    if (!size || *size < least || sizes.size() == 3) {
      throw InputError(fmt::format(
          "{} takes one to three whole numbers of at least {}, as in 64x48, not '{}'", what, least, text));
    }
    sizes.push_back(*size);
    begin = end + 1;
  }
  return sizes;
}

}  // namespace paraiso::base
