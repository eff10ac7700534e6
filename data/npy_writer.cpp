#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <bit>

#include "data/npy.hpp"

namespace paraiso::data {

namespace {

std::string npy_type(vvm::Type type, bool is_complex) {
  constexpr std::array kCodes = {"b1", "i4", "i8", "f4", "f8"};  // by vvm::Type
  return fmt::format("'{}{}'", std::endian::native == std::endian::little ? '<' : '>',
                     !is_complex                  ? kCodes[static_cast<int>(type)]
                     : type == vvm::Type::Float32 ? "c8"
                                                  : "c16");
}

std::string npy_tuple(const std::vector<std::int64_t>& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string header_of(const std::string& type, const std::string& shape) {
  constexpr std::size_t kPrefixSize = kNpyMagic.size() + 4;
  constexpr std::size_t kAlignment = 64;
  std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}", type, shape);
  text.append(kAlignment - 1 - (kPrefixSize + text.size()) % kAlignment, ' ').push_back('\n');
  const std::string version_and_length = {1, 0, static_cast<char>(text.size() % 256),
                                          static_cast<char>(text.size() / 256)};
  return std::string(kNpyMagic) + version_and_length + text;
}

}  // namespace

std::string npy_header(vvm::Type type, bool is_complex, const std::vector<std::int64_t>& shape) {
  return header_of(npy_type(type, is_complex), npy_tuple(shape));
}

std::string npy_header(const std::vector<NpyMember>& members, std::int64_t count) {
  std::vector<std::string> items;
  for (const auto& [name, type, is_complex, shape] : members)
    items.push_back(fmt::format("('{}', {}{})", name, npy_type(type, is_complex),
                                shape.empty() ? "" : ", " + npy_tuple(shape)));
  return header_of(fmt::format("[{}]", fmt::join(items, ", ")), fmt::format("({:19},)", count));
}

}  // namespace paraiso::data
