// NumPy's .npy format.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "data/array.hpp"
#include "data/bytes.hpp"
#include "vvm/graph/types.hpp"

namespace paraiso::data {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// Reads versions 1 to 3, in any byte order, memory order and numeric type. `file` is for messages.
[[nodiscard]] Array parse_npy(const Bytes& bytes, std::string_view file, const Selection& selection = {});

/// All that comes before the values, which have the last subscript fastest. It is of version 1.
[[nodiscard]] std::string npy_header(vvm::Type type, bool is_complex, const std::vector<std::int64_t>& shape);

struct NpyMember {
  std::string name;
  vvm::Type type = vvm::Type::Float64;
  bool is_complex = false;
  std::vector<std::int64_t> shape;
};

/// The same for a list of records. Its length does not depend on their count.
[[nodiscard]] std::string npy_header(const std::vector<NpyMember>& members, std::int64_t count);

}  // namespace paraiso::data
