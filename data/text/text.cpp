#include "data/text/text.hpp"

#include <algorithm>
#include <boost/locale/utf.hpp>

#include "base/unicode.hpp"

namespace paraiso::data {
namespace {

constexpr std::u32string_view kMinusSigns = U"\u2010\u2011\u2012\u2013\u2212";
constexpr std::u32string_view kQuotes = U"\u201c\u201d\u201e";
constexpr std::u32string_view kSpaces = U"\u00a0\u2002\u2003\u2007\u2009\u202f\u3000";
/// The end-of-file mark of DOS, characters without width, and the byte-order mark.
constexpr std::u32string_view kInvisible = U"\x1a\u200b\u200e\u200f\u2060\ufeff";

constexpr std::string_view kLittleEndian = "\xff\xfe";
constexpr std::string_view kBigEndian = "\xfe\xff";

bool is_one_of(char32_t character, std::u32string_view set) { return set.find(character) != set.npos; }

char32_t byte_at(std::string_view bytes, std::size_t position) {
  return static_cast<unsigned char>(bytes[position]);
}

/// Surrogate pairs stay apart: they can only be in headings, which nobody reads.
std::u32string decode_utf16(std::string_view bytes, bool big_endian) {
  std::u32string text;
  const std::size_t high = big_endian ? 0 : 1;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2)
    text.push_back(byte_at(bytes, i + high) << 8 | byte_at(bytes, i + 1 - high));
  if (bytes.size() % 2 != 0) text += U'\ufffd';
  return text;
}

/// A byte that starts no UTF-8 sequence is taken as Latin-1.
std::u32string decode_utf8(std::string_view bytes) {
  std::u32string text;
  while (!bytes.empty()) {
    const base::Character next = base::first_character(bytes);
    text += next.bytes == 1 ? byte_at(bytes, 0) : next.code;
    bytes.remove_prefix(next.bytes);
  }
  return text;
}

/// The byte-order mark that the text has or could have. UTF-16 also shows in the zero half of ASCII.
std::string_view mark_for(std::string_view bytes) {
  if (bytes.size() >= 2 && (bytes.starts_with(kLittleEndian) || bytes[1] == 0)) return kLittleEndian;
  if (bytes.size() >= 2 && (bytes.starts_with(kBigEndian) || bytes[0] == 0)) return kBigEndian;
  return "\xef\xbb\xbf";
}

std::u32string decode(std::string_view bytes) {
  return mark_for(bytes).size() == 2 ? decode_utf16(bytes, mark_for(bytes) == kBigEndian)
                                     : decode_utf8(bytes);
}

/// How many of the bytes lie up to the last line feed, or else the last carriage return that has none.
std::size_t whole_lines(std::string_view bytes, std::string_view mark) {
  const std::size_t width = mark.size() == 2 ? 2 : 1;
  const auto is = [&](std::size_t end, char ascii) {
    return bytes[end - (mark == kLittleEndian ? 2 : 1)] == ascii &&
           (width == 1 || bytes[end - (mark == kLittleEndian ? 1 : 2)] == 0);
  };
  std::size_t end = bytes.size();
  while (end >= width && !is(end, '\n') && !(end < bytes.size() && is(end, '\r'))) end -= width;
  return end;
}

void append_utf8(std::string& text, char32_t character) {
  boost::locale::utf::utf_traits<char>::encode(character, std::back_inserter(text));
}

/// Whether the character at `position` stands between a digit and three more.
bool may_group_digits(std::u32string_view text, std::size_t position) {
  return position > 0 && position + 3 < text.size() && is_digit(text[position - 1]) &&
         std::ranges::all_of(text.substr(position + 1, 3), is_digit);
}

}  // namespace

std::string plain_text(std::string_view bytes) {
  const std::u32string text = decode(bytes);
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char32_t character = text[i];
    if (character == '\r') {
      if (text[i + 1] != '\n') plain += '\n';
    } else if (character >= U'\uff01' && character <= U'\uff5e') {  // Full-width forms of ASCII.
      plain += static_cast<char>(character - U'\uff01' + '!');
    } else if (is_one_of(character, kMinusSigns)) {
      plain += '-';
    } else if (is_one_of(character, kQuotes)) {
      plain += '"';
    } else if (is_one_of(character, kSpaces) && !may_group_digits(text, i)) {
      plain += ' ';
    } else if (!is_one_of(character, kInvisible)) {
      append_utf8(plain, character);
    }
  }
  return plain;
}

void for_each_piece(const Bytes& bytes, const std::function<void(const std::string&)>& visit) {
  constexpr std::size_t kPiece = 1 << 16;
  const std::string_view mark = mark_for(bytes.read(0, 2));
  for (std::size_t first = 0, size = kPiece; first < bytes.size();) {
    std::string piece = bytes.read(first, size);
    if (first + size < bytes.size()) piece.resize(whole_lines(piece, mark));
    first += piece.size();
    size = piece.empty() ? 2 * size : kPiece;
    visit(plain_text(std::string(mark) + piece));
  }
}

std::string_view trim(std::string_view text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& character : lower) {
    if (character >= 'A' && character <= 'Z') character += 'a' - 'A';
  }
  return lower;
}

std::string quoted_excerpt(std::string_view text) {
  constexpr std::size_t kLength = 40;
  const std::u32string characters = decode_utf8(text.substr(0, 4 * kLength + 1));
  std::string excerpt = "'";
  for (const char32_t character : characters.substr(0, kLength)) {
    const bool control = character < ' ' || (character >= 0x7f && character < 0xa0);
    append_utf8(excerpt, control ? U'?' : character);
  }
  return excerpt + (characters.size() > kLength ? "...'" : "'");
}

}  // namespace paraiso::data
