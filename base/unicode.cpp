#include "base/unicode.hpp"

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <utility>

namespace paraiso::base {

namespace utf = boost::locale::utf;

Character first_character(std::string_view text) {
  auto next = text.begin();
  const char32_t code = utf::utf_traits<char>::decode(next, text.end());
  if (code == utf::illegal || code == utf::incomplete) return {kInvalidCharacter, 1};
  return {code, static_cast<int>(next - text.begin())};
}

std::u32string decode(std::string_view text) {
  std::u32string codes;
  while (!text.empty()) {
    const Character next = first_character(text);
    codes += next.code;
    text.remove_prefix(next.bytes);
  }
  return codes;
}

bool is_letter(char32_t code) {
  constexpr std::pair<char32_t, char32_t> kOthers[] = {
      {0x00, 0x40},     {0x5B, 0x60},       {0x7B, 0xA9},       {0xAB, 0xB4},     {0xB6, 0xB9},
      {0xBB, 0xBF},     {0xD7, 0xD7},       {0xF7, 0xF7},       {0x2000, 0x2070}, {0x2072, 0x207E},
      {0x2080, 0x208F}, {0x20A0, 0x20CF},   {0x2150, 0x2BFF},   {0x2E00, 0x3004}, {0x3008, 0x3030},
      {0xD800, 0xF8FF}, {0xFE00, 0xFE6F},   {0xFEFF, 0xFF20},   {0xFF3B, 0xFF40}, {0xFF5B, 0xFF65},
      {0xFFE0, 0xFFFF}, {0x1F000, 0x1FFFF}, {0xE0000, 0x1FFFFF}};
  return std::ranges::none_of(kOthers,
                              [&](const auto& range) { return range.first <= code && code <= range.second; });
}

}  // namespace paraiso::base
