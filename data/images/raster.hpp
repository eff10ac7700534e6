// A picture in memory, with lines and lettering. Pixels count from the top left.
#pragma once

#include <string_view>

#include "data/images/image.hpp"

namespace paraiso::data {

using Spot = std::array<double, 2>;

class Raster {
 public:
  /// The height of a capital letter, and the room that each letter takes along a line.
  static constexpr double kLetterHeight = 12;
  static constexpr double kLetterWidth = 9.75;

  /// It starts white.
  Raster(int width, int height)
      : width_(width), height_(height), pixels_(std::size_t{3} * width * height, 255) {}

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  /// Red, green and blue, row by row.
  [[nodiscard]] const std::vector<std::uint8_t>& pixels() const { return pixels_; }

  void fill(const std::array<Spot, 4>& corners, Colour colour);
  void line(Spot from, Spot to, Colour colour = {});
  /// The middle of its height is at the spot. `share` of its length lies to the left of that.
  void write(std::string_view text, Spot spot, double share);

 private:
  template <class Cover>
  void paint(Spot low, Spot high, Colour colour, const Cover& cover);

  int width_;
  int height_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace paraiso::data
