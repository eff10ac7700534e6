// Arrays of numbers from users' files.
#pragma once

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace paraiso::data {

/// The entries of a file to keep: those whose first few subscripts are from `begin` up to `end`. For a text
/// file, `row_shape` says which subscripts its columns run over.
struct Selection {
  std::vector<std::int64_t> begin;
  std::vector<std::int64_t> end;
  std::vector<std::int64_t> row_shape;
  std::optional<std::int64_t> rows;  ///< How many a text file should have, which tells a heading from a row.
  bool is_complex = false;           ///< Whether the field is.

  [[nodiscard]] bool keeps(std::size_t subscript, std::int64_t value) const {
    return subscript >= begin.size() || (value >= begin[subscript] && value < end[subscript]);
  }
};

struct Array {
  std::vector<std::int64_t> shape;  ///< Of the whole file.
  std::vector<double> values;       ///< Those selected, last subscript fastest.
  bool is_complex = false;     ///< If so, each entry is two values: the real part, then the imaginary one.
  bool is_table = false;       ///< From text, whose shape is always {lines, columns}.
  std::string first_nan;       ///< If a selected value is NaN, where: "line 3, column 2" or "entry [2, 1]".
  std::string first_infinity;  ///< Likewise.

  void note(double value, const auto& place) {
    if (std::isnan(value) && first_nan.empty()) first_nan = place();
    if (std::isinf(value) && first_infinity.empty()) first_infinity = place();
  }
};

/// From a position with the first subscript fastest to that with the last one fastest.
inline std::size_t transposed(std::size_t position, const std::vector<std::int64_t>& shape) {
  std::size_t result = 0;
  for (const std::size_t extent : shape) {
    result = result * extent + position % extent;
    position /= extent;
  }
  return result;
}

/// Reads a source (`sources.hpp`) in the format that its extension names, or else as text. It never holds
/// much more than it keeps. Throws InputError, naming the file and the cause.
[[nodiscard]] Array read_array(const std::filesystem::path& path, const Selection& selection = {});

/// Whether that costs only in proportion to the selection.
[[nodiscard]] bool is_read_in_parts(const std::filesystem::path& path);

/// Reads a file with a row of at least `axes` finite coordinates for each point.
[[nodiscard]] Array read_points(const std::filesystem::path& path, int axes);

/// Says where an array from `file` holds NaN, or else infinity. Empty if it holds neither.
[[nodiscard]] std::string describe_non_finite(const Array& array, const std::filesystem::path& file);

}  // namespace paraiso::data
