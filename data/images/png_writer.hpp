// A PNG file of 8-bit RGB, in bands of rows that are compressed apart, so that ranks can share the work.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

namespace paraiso::data {

/// The file is the head, the bands from the top, and the tail. It takes at most 65,536 bands.
struct PngWriter {
  struct Band {
    std::string bytes;
    std::uint64_t tally = 0;
  };

  std::int64_t width = 0;
  std::int64_t height = 0;

  [[nodiscard]] std::string head(const std::map<std::string, std::string>& notes) const;
  [[nodiscard]] Band band(std::int64_t first_row, std::span<const std::uint8_t> pixels) const;
  /// From the sum of the bands' tallies.
  [[nodiscard]] std::string tail(std::uint64_t tally) const;
};

}  // namespace paraiso::data
