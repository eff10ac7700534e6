#include "dsl/syntax/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/unicode.hpp"

namespace paraiso::dsl {
namespace {

constexpr std::string_view kKeywords[] = {"and", "assert", "def", "elif", "else",   "false", "for",
                                          "if",  "in",     "not", "or",   "return", "true",  "while"};
// Longer symbols come first.
constexpr std::string_view kSymbols[] = {
    "**", "//", "<=", ">=", "==", "!=", "+=", "-=", "*=", "/=", "+", "-", "*", "/", "%",
    "^",  "<",  ">",  "=",  "(",  ")",  "[",  "]",  "{",  "}",  ",", ":", ".", "@"};
constexpr std::string_view kBinaryOperators[] = {"+", "-",  "*", "/",  "//", "%",  "^",   "**",
                                                 "<", "<=", ">", ">=", "==", "!=", "and", "or"};
constexpr std::pair<char32_t, std::string_view> kStrayHints[] = {
    {'&', "write 'and'"},
    {'|', "write 'or'"},
    {'!', "write 'not'"},
    {'?', "write 'a if condition else b'"},
    {';', "put each statement on a line of its own"},
    {'\\', "a statement goes on inside brackets or after a binary operator"},
    {0xA0, "this is a no-break space: type a plain one"},
    {0xB2, "write '^2'"},
    {0xB7, "write '*'"},
    {0xD7, "write '*'"},
    {0x2013, "write '-'"},
    {0x2212, "write '-'"},
    {base::kInvalidCharacter, "save the file as UTF-8"},
};

std::size_t name_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size()) {
    const base::Character next = base::first_character(text.substr(length));
    if (!base::is_letter(next.code) && next.code != '_' && !(length > 0 && base::is_digit(next.code))) break;
    length += next.bytes;
  }
  return length;
}

std::size_t number_length(std::string_view text) {
  const auto digits_end = [&](std::size_t from) {
    return std::min(text.find_first_not_of("0123456789", from), text.size());
  };
  const auto is_one_of = [&](std::size_t at, std::string_view letters) {
    return at < text.size() && letters.find(text[at]) != std::string_view::npos;
  };
  std::size_t length = digits_end(0);
  if (is_one_of(length, ".")) length = digits_end(length + 1);
  if (length == 0 || text.substr(0, length) == ".") return 0;
  if (!is_one_of(length, "eEdD")) return length;
  const std::size_t exponent = length + (is_one_of(length + 1, "+-") ? 2 : 1);
  return digits_end(exponent) > exponent ? digits_end(exponent) : length;
}

class Lexer {
  using enum Token::Form;

 public:
  Lexer(const Snippet& snippet, Layout layout) : snippet_(snippet), layout_(layout) {}

  std::vector<Token> run() && {
    while (skip_blanks()) {
      if (starts_statement_) indent();
      read_token();
    }
    if (!brackets_.empty()) {
      throw Fault(brackets_.back().span, quote(brackets_.back().text) + " is never closed");
    }
    if (layout_ == Layout::Indented && !starts_statement_ && !tokens_.empty()) mark(LineEnd);
    for (std::size_t k = 1; k < indents_.size(); ++k) mark(Dedent);
    mark(End);
    return std::move(tokens_);
  }

 private:
  [[nodiscard]] std::string_view rest() const { return std::string_view(snippet_.text).substr(at_); }

  /// Passes spaces, comments and line ends. Returns whether any text is left.
  bool skip_blanks() {
    for (; !rest().empty(); ++at_) {
      if (rest()[0] == '#') at_ += std::min(rest().find('\n'), rest().size());
      if (rest().empty() || !base::is_blank(rest()[0])) break;
      if (rest()[0] == '\n') end_line();
    }
    return !rest().empty();
  }

  void end_line() {
    line_start_ = at_ + 1;
    if (layout_ == Layout::Free || starts_statement_ || !brackets_.empty()) return;
    const Token& last = tokens_.back();
    if (last.form == Symbol && std::ranges::count(kBinaryOperators, last.word.text) > 0) return;
    mark(LineEnd);
    starts_statement_ = true;
  }

  void indent() {
    starts_statement_ = false;
    const std::size_t width = at_ - line_start_;
    if (indents_.empty()) indents_.push_back(width);
    if (width > indents_.back()) {
      indents_.push_back(width);
      tokens_.push_back({Indent, {"", snippet_.span(at_, at_)}});
    }
    for (; indents_.size() > 1 && width < indents_.back(); indents_.pop_back()) mark(Dedent);
    if (width != indents_.back()) {
      throw Fault(snippet_.span(at_, at_), "this line's indentation matches no line above it");
    }
  }

  /// Adds a token without text, just after the last one.
  void mark(Token::Form form) {
    const int end = tokens_.empty() ? snippet_.offsets[0] : tokens_.back().word.span.end;
    tokens_.push_back({form, {"", {snippet_.file, end, end}}});
  }

  const Word& take(Token::Form form, std::size_t length) {
    tokens_.push_back({form, {std::string(rest().substr(0, length)), snippet_.span(at_, at_ + length)}});
    at_ += length;
    return tokens_.back().word;
  }

  void read_token() {
    if (const std::size_t length = name_length(rest())) {
      take(is_keyword(rest().substr(0, length)) ? Symbol : Name, length);
    } else if (const std::size_t digits = number_length(rest())) {
      take(Number, digits);
    } else if (rest()[0] == '"' || rest()[0] == '\'') {
      read_string();
    } else {
      read_symbol();
    }
  }

  void read_string() {
    const std::size_t close = rest().find(rest()[0], 1);
    if (close >= rest().find('\n')) throw Fault(snippet_.span(at_, at_ + 1), "this quote is never closed");
    take(String, close + 1);
  }

  void read_symbol() {
    for (const std::string_view symbol : kSymbols) {
      if (rest().starts_with(symbol)) return match_brackets(take(Symbol, symbol.size()));
    }
    const base::Character stray = base::first_character(rest());
    const bool printable = stray.code > ' ' && stray.code != base::kInvalidCharacter;
    const auto* hint = std::ranges::find(kStrayHints, stray.code, [](const auto& row) { return row.first; });
    throw Fault(snippet_.span(at_, at_ + stray.bytes),
                "unexpected character " + (printable ? quote(rest().substr(0, stray.bytes))
                                                     : fmt::format("0x{:02X}", rest()[0] & 0xFF)),
                hint == std::end(kStrayHints) ? "" : std::string(hint->second));
  }

  void match_brackets(const Word& symbol) {
    constexpr std::string_view kOpening = "([{";
    constexpr std::string_view kClosing = ")]}";
    if (kOpening.find(symbol.text) != std::string_view::npos) brackets_.push_back(symbol);
    const std::size_t kind = kClosing.find(symbol.text);
    if (kind == std::string_view::npos) return;
    if (brackets_.empty()) throw Fault(symbol.span, quote(symbol.text) + " closes nothing");
    const Word& open = brackets_.back();
    if (open.text[0] != kOpening[kind]) {
      throw Fault(symbol.span, quote(symbol.text) + " does not match " + quote(open.text))
          .with_note(open.span, "opened here");
    }
    brackets_.pop_back();
  }

  const Snippet& snippet_;
  Layout layout_;
  std::size_t at_ = 0;
  std::size_t line_start_ = 0;
  bool starts_statement_ = layout_ == Layout::Indented;
  std::vector<std::size_t> indents_;
  std::vector<Word> brackets_;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenize(const Snippet& snippet, Layout layout) { return Lexer(snippet, layout).run(); }

bool is_keyword(std::string_view text) { return std::ranges::count(kKeywords, text) > 0; }

bool is_name(std::string_view text) {
  return !text.empty() && name_length(text) == text.size() && !is_keyword(text);
}

bool looks_like_index(std::string_view name) {
  return name[0] != '_' &&
         std::ranges::all_of(name.substr(base::first_character(name).bytes), base::is_digit);
}

}  // namespace paraiso::dsl
