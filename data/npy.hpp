// NumPy's .npy format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "base/draft.hpp"
#include "data/array.hpp"
#include "data/bytes.hpp"

namespace paraiso::data {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// Reads versions 1 to 3, in any byte order, memory order and numeric type. `file` is for messages.
[[nodiscard]] Array parse_npy(const Bytes& bytes, std::string_view file, const Selection& selection = {});

enum class NpyType : std::uint8_t { Bool, Int32, Int64, Float32, Float64, Complex64, Complex128 };

/// Streams an array to a Draft.
class NpyWriter {
 public:
  NpyWriter(const std::filesystem::path& path, NpyType type, const std::vector<std::int64_t>& shape,
            bool fortran_order);

  /// Adds the next values in the file's order. They narrow as in a recipe: ints wrap, and reals become ints
  /// toward zero, saturating, with NaN as 0. A complex entry takes two values.
  void append(std::span<const double> values);
  void append(std::span<const std::int64_t> values);

  /// Publishes the file, once every value has been appended.
  void finish();

 private:
  template <class Source>
  void append_narrowed(std::span<const Source> values);

  base::Draft draft_;
  NpyType type_;
  std::int64_t remaining_;
};

}  // namespace paraiso::data
