// Images as arrays: [x, y] or [x, y, colour], from 0 to 1, with x to the right and y upward.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "data/array.hpp"
#include "data/bytes.hpp"

namespace paraiso::data {

/// Any depth, palette or interlacing. What is transparent lies over white, and gamma is ignored. A colour
/// image whose pixels are all grey counts as grey, unless the selection has a subscript for colours.
[[nodiscard]] Array parse_png(const Bytes& bytes, std::string_view file, const Selection& selection = {});
/// Plain or raw, of 8 or 16 bits.
[[nodiscard]] Array parse_pgm(const Bytes& bytes, std::string_view file, const Selection& selection = {});

/// Keeps what a selection wants of an image's pixels. They may come in any order.
class Canvas {
 public:
  Canvas(std::int64_t width, std::int64_t height, int channels, const Selection& selection);

  /// Rows count from the top.
  void set(std::int64_t column, std::int64_t row, std::span<const double> channels);
  [[nodiscard]] Array finish() &&;

 private:
  Array array_;
  std::array<std::int64_t, 2> begin_{};
  std::array<std::int64_t, 2> end_{};
  int channels_;
  bool is_grey_;  ///< So far.
};

using Colour = std::array<std::uint8_t, 3>;

/// The default comes first.
[[nodiscard]] std::vector<std::string> colormap_names();

/// 256 colours, from that of the least value to that of the greatest.
[[nodiscard]] std::vector<Colour> colormap(const std::string& name);

}  // namespace paraiso::data
