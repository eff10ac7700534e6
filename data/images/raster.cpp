#include "data/images/raster.hpp"

#include <algorithm>
#include <cmath>

#include "base/unicode.hpp"

namespace paraiso::data {
namespace {

/// Lines through points of two hexadecimal digits: x from 0 to 4, and y from the descenders at 0, by the
/// baseline at 2, to the capitals' top at 10. A comma lifts the pen.
// clang-format off
constexpr std::pair<char, std::string_view> kGlyphs[] = {
    {'0', "12 32 43 49 3a 1a 09 03 12"}, {'1', "08 2a 22,02 42"}, {'2', "09 1a 3a 49 47 03 02 42"},
    {'3', "09 1a 3a 49 47 36 26,36 45 43 32 12 03"}, {'4', "32 3a 04 44"},
    {'5', "4a 0a 06 17 37 46 43 32 12 03"}, {'6', "3a 2a 08 03 12 32 43 46 37 17 06"},
    {'7', "0a 4a 12"}, {'8', "16 07 09 1a 3a 49 47 36 16 05 03 12 32 43 45 36"},
    {'9', "12 22 44 49 3a 1a 09 06 15 35 46"}, {'a', "18 38 47 42,45 15 04 03 12 32 43"},
    {'b', "0a 02 32 43 47 38 08"}, {'c', "47 38 18 07 03 12 32 43"}, {'d', "4a 42 12 03 07 18 48"},
    {'e', "05 45 47 38 18 07 03 12 42"}, {'f', "4a 3a 29 22,08 48"},
    {'g', "42 12 03 07 18 48 41 30 10"}, {'h', "0a 02,07 18 38 47 42"}, {'i', "18 28 22,02 42,2a 2a"},
    {'j', "18 38 31 20 00,3a 3a"}, {'k', "0a 02,48 04,25 42"}, {'l', "1a 2a 23 32 42"},
    {'m', "02 08 38 47 42,28 22"}, {'n', "02 08,07 18 38 47 42"}, {'o', "12 32 43 47 38 18 07 03 12"},
    {'p', "00 08 38 47 43 32 02"}, {'q', "40 48 18 07 03 12 42"}, {'r', "12 18,16 38 48"},
    {'s', "48 18 07 06 44 43 32 02"}, {'t', "1a 13 22 42,08 38"}, {'u', "08 03 12 32 43,48 42"},
    {'v', "08 22 48"}, {'w', "08 12 26 32 48"}, {'x', "08 42,48 02"}, {'y', "08 22,48 10 00"},
    {'z', "08 48 02 42"}, {'A', "02 2a 42,14 34"}, {'B', "02 0a 3a 49 47 36 06,36 45 43 32 02"},
    {'C', "49 3a 1a 09 03 12 32 43"}, {'D', "02 0a 2a 48 44 22 02"}, {'E', "4a 0a 02 42,06 36"},
    {'F', "4a 0a 02,06 36"}, {'G', "49 3a 1a 09 03 12 32 43 45 25"}, {'H', "0a 02,4a 42,06 46"},
    {'I', "1a 3a,2a 22,12 32"}, {'J', "4a 43 32 12 03"}, {'K', "0a 02,4a 05,16 42"}, {'L', "0a 02 42"},
    {'M', "02 0a 25 4a 42"}, {'N', "02 0a 42 4a"}, {'O', "12 32 43 49 3a 1a 09 03 12"},
    {'P', "02 0a 3a 49 46 35 05"}, {'Q', "12 32 43 49 3a 1a 09 03 12,24 41"},
    {'R', "02 0a 3a 49 47 36 06,26 42"}, {'S', "49 3a 1a 09 07 45 43 32 12 03"}, {'T', "0a 4a,2a 22"},
    {'U', "0a 03 12 32 43 4a"}, {'V', "0a 22 4a"}, {'W', "0a 12 27 32 4a"}, {'X', "0a 42,4a 02"},
    {'Y', "0a 26 4a,26 22"}, {'Z', "0a 4a 02 42"}, {'.', "22 22"}, {',', "22 10"}, {'-', "05 45"},
    {'+', "05 45,27 23"}, {'=', "04 44,07 47"}, {'_', "01 41"}, {'[', "3a 1a 11 31"},
    {']', "1a 3a 31 11"}, {'?', "09 1a 3a 49 47 25 24,22 22"}, {' ', ""}};
// clang-format on

double cross(Spot from, Spot to, Spot spot) {
  return (to[0] - from[0]) * (spot[1] - from[1]) - (to[1] - from[1]) * (spot[0] - from[0]);
}

}  // namespace

/// `cover` gives the share of a pixel that takes the colour, from its centre.
template <class Cover>
void Raster::paint(Spot low, Spot high, Colour colour, const Cover& cover) {
  if (!std::isfinite(low[0] + low[1] + high[0] + high[1])) return;
  const auto pixel = [](double place, int count) {
    return static_cast<int>(std::clamp(place, 0.0, count - 1.0));
  };
  for (int row = pixel(low[1], height_); row <= pixel(high[1], height_); ++row) {
    for (int column = pixel(low[0], width_); column <= pixel(high[0], width_); ++column) {
      const double share = cover(Spot{column + 0.5, row + 0.5});
      for (std::size_t channel = 0; channel < colour.size() && share > 0; ++channel) {
        std::uint8_t& held = pixels_[3 * (std::size_t{1} * row * width_ + column) + channel];
        held = static_cast<std::uint8_t>(std::lround(held + share * (colour[channel] - held)));
      }
    }
  }
}

void Raster::fill(const std::array<Spot, 4>& corners, Colour colour) {
  const auto [left, right] = std::minmax({corners[0][0], corners[1][0], corners[2][0], corners[3][0]});
  const auto [top, bottom] = std::minmax({corners[0][1], corners[1][1], corners[2][1], corners[3][1]});
  paint({left, top}, {right, bottom}, colour, [&](Spot spot) {
    const auto side = [&](int edge) { return cross(corners[edge], corners[(edge + 1) % 4], spot); };
    const auto [least, greatest] = std::minmax({side(0), side(1), side(2), side(3)});
    return least >= 0 || greatest <= 0 ? 1.0 : 0.0;
  });
}

void Raster::line(Spot from, Spot to, Colour colour) {
  const Spot along = {to[0] - from[0], to[1] - from[1]};
  const double length = std::hypot(along[0], along[1]);
  const double reach = length == 0 ? 1.6 : 1.1;
  paint({std::min(from[0], to[0]) - 2, std::min(from[1], to[1]) - 2},
        {std::max(from[0], to[0]) + 2, std::max(from[1], to[1]) + 2}, colour, [&](Spot spot) {
          const double x = spot[0] - from[0];
          const double y = spot[1] - from[1];
          const double nearest =
              length == 0 ? 0 : std::clamp((x * along[0] + y * along[1]) / (length * length), 0.0, 1.0);
          return std::min(reach - std::hypot(x - nearest * along[0], y - nearest * along[1]), 1.0);
        });
}

void Raster::write(std::string_view text, Spot spot, double share) {
  constexpr double kUnit = kLetterHeight / 8;
  std::string letters;
  for (const char byte : text) {
    if ((byte & 0xc0) != 0x80) letters += byte;  // one for each character of UTF-8
  }
  double left = std::floor(spot[0] - share * kLetterWidth * static_cast<double>(letters.size())) + 0.5;
  for (const char letter : letters) {
    const auto glyph_of = [](char wanted) {
      return std::ranges::find(kGlyphs, wanted, &std::pair<char, std::string_view>::first);
    };
    const std::string_view strokes = glyph_of(glyph_of(letter) == std::end(kGlyphs) ? '?' : letter)->second;
    const auto point = [&](std::size_t at) {
      const int height = strokes[at + 1] == 'a' ? 10 : strokes[at + 1] - '0';
      return Spot{left + kUnit * (strokes[at] - '0'), std::floor(spot[1]) + 0.5 + kUnit * (6 - height)};
    };
    for (std::size_t at = 3; at < strokes.size(); at += 3) {
      if (strokes[at - 1] == ' ') line(point(at - 3), point(at));
    }
    left += kLetterWidth;
  }
}

}  // namespace paraiso::data
