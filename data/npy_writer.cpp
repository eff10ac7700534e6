#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <bit>

#include "data/npy.hpp"

namespace paraiso::data {

std::string npy_header(vvm::Type type, bool is_complex, const std::vector<std::int64_t>& shape) {
  constexpr std::array kCodes = {"b1", "i4", "i8", "f4", "f8"};  // by vvm::Type
  constexpr std::size_t kPrefixSize = kNpyMagic.size() + 4;
  constexpr std::size_t kAlignment = 64;
  const char* code = !is_complex ? kCodes[static_cast<int>(type)] : type == vvm::Type::Float32 ? "c8" : "c16";
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 std::endian::native == std::endian::little ? '<' : '>', code,
                                 fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  text.append(kAlignment - 1 - (kPrefixSize + text.size()) % kAlignment, ' ').push_back('\n');
  const std::string version_and_length = {1, 0, static_cast<char>(text.size() % 256),
                                          static_cast<char>(text.size() / 256)};
  return std::string(kNpyMagic) + version_and_length + text;
}

}  // namespace paraiso::data
