// Text as editors and spreadsheets save it. Nothing here depends on the locale.
#pragma once

#include <string>
#include <string_view>

#include "data/bytes.hpp"

namespace paraiso::data {

/// Decodes UTF-8, UTF-16 or Latin-1 into UTF-8 with "\n" line ends and no byte-order mark. Typographic minus
/// signs, quotes and spaces become ASCII, except for a space that may be grouping the digits of one number.
[[nodiscard]] std::string plain_text(std::string_view bytes);

/// The same for a whole file, in pieces that each end with a line.
void for_each_piece(const Bytes& bytes, const std::function<void(const std::string&)>& visit);

[[nodiscard]] std::string_view trim(std::string_view text, std::string_view characters = " \t");

/// Removes and returns what comes before the first `separator`, or all of `text`. The separator is dropped.
std::string_view take_until(std::string_view& text, char separator);

[[nodiscard]] std::string lower_case(std::string_view text);

/// The start of `text` in quotes, safe to print on a terminal.
[[nodiscard]] std::string quoted_excerpt(std::string_view text);

[[nodiscard]] constexpr bool is_digit(char32_t character) { return character >= '0' && character <= '9'; }

/// Of ASCII.
[[nodiscard]] constexpr bool is_letter(char character) {
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

}  // namespace paraiso::data
