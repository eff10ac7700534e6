// The little that the front end needs to know of UTF-8, with no help from the locale.
#pragma once

#include <string>
#include <string_view>

namespace paraiso::base {

constexpr char32_t kInvalidCharacter = 0xFFFD;

struct Character {
  char32_t code = 0;
  int bytes = 1;
};

/// `text` is not empty. A malformed byte is one kInvalidCharacter.
[[nodiscard]] Character first_character(std::string_view text);
[[nodiscard]] std::u32string decode(std::string_view text);

/// Beyond ASCII, this is everything outside the blocks of spaces, punctuation and symbols.
[[nodiscard]] bool is_letter(char32_t code);
constexpr bool is_digit(char32_t code) { return code >= '0' && code <= '9'; }
constexpr bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\n'; }

}  // namespace paraiso::base
