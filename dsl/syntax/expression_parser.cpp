#include "dsl/syntax/expression_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "dsl/foreign_words.hpp"

namespace paraiso::dsl {
namespace {

using enum Expr::Form;

constexpr int kMaxNesting = 200;
constexpr std::string_view kReductions[] = {"sum", "product", "min", "max", "any", "all"};

Expr around(Expr::Form form, Expr first) {
  Expr outer{.form = form, .span = first.span};
  outer.operands.push_back(std::move(first));
  return outer;
}

std::string describe(const Token& token) {
  switch (token.form) {
    case Token::Form::Indent: return "an indented line";
    case Token::Form::LineEnd: return "the end of the line";
    case Token::Form::Dedent:
    case Token::Form::End: return "nothing more";
    default: return quote(token.word.text);
  }
}

std::string usual_hint(const Token& last, const Token& next) {
  const std::string& found = next.word.text;
  if (found == "=") return "to compare, write '=='; arguments go by position, without names";
  if (found == "//") return "a comment starts with '#'";
  if (last.form == Token::Form::Name) return foreign_hint(Foreign::Name, last.word.text);
  if (last.form != Token::Form::Number) return {};
  if (found == "j" || found == "J")
    return fmt::format("an imaginary number is written complex(0, {})", last.word.text);
  if (found == "f") return "a number takes no suffix: the key 'precision' sets its width";
  if (found == ",") return "decimals take a point, and lists take brackets";
  return next.form == Token::Form::Name ? "to multiply, write '*'" : "";
}

}  // namespace

void ExpressionParser::Nesting::deepen() {
  if (++parser_.depth_ > kMaxNesting) {
    throw Fault(parser_.peek().word.span, fmt::format("this is nested more than {} deep", kMaxNesting),
                "give its parts names");
  }
}

const Token& ExpressionParser::peek(std::size_t ahead) const {
  return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
}

bool ExpressionParser::sees(Symbols symbols) const {
  return peek().form == Token::Form::Symbol && std::ranges::count(symbols, peek().word.text) > 0;
}

Fault ExpressionParser::unexpected(std::string_view wanted, std::string hint) const {
  if (hint.empty()) hint = usual_hint(at_ > 0 ? tokens_[at_ - 1] : Token{Token::Form::End}, peek());
  return {peek().word.span, fmt::format("expected {}, but found {}", wanted, describe(peek())), hint};
}

bool ExpressionParser::accept(std::string_view symbol) {
  return sees({symbol}) && accept(Token::Form::Symbol);
}

bool ExpressionParser::accept(Token::Form form) {
  if (peek().form != form) return false;
  ++at_;
  return true;
}

void ExpressionParser::expect(std::string_view symbol) {
  if (!accept(symbol)) throw unexpected(quote(symbol));
}

Word ExpressionParser::name() {
  if (peek().form != Token::Form::Name) throw unexpected("a name");
  return take();
}

Expr ExpressionParser::name_expression() {
  const Word word = name();
  return {.form = Name, .span = word.span, .words = {word}};
}

Expr ExpressionParser::whole_expression() {
  Expr result = expression();
  if (peek().form != Token::Form::End) throw unexpected("an operator");
  return result;
}

Expr ExpressionParser::expression() {
  Nesting nesting(*this);
  nesting.deepen();
  Expr value = disjunction();
  if (!accept("if")) return value;
  Expr choice = around(Conditional, std::move(value));
  choice.operands.push_back(disjunction());
  expect("else");
  choice.operands.push_back(expression());
  choice.span = since(choice.span);
  return choice;
}

Expr ExpressionParser::chain(Expr::Form form, Symbols operators, Level operand) {
  return continue_chain((this->*operand)(), form, operators, operand);
}

Expr ExpressionParser::continue_chain(Expr first, Expr::Form form, Symbols operators, Level operand) {
  if (!sees(operators)) return first;
  Expr result = around(form, std::move(first));
  while (sees(operators)) {
    result.words.push_back(take());
    result.operands.push_back((this->*operand)());
  }
  result.span = since(result.span);
  return result;
}

Expr ExpressionParser::prefixed(Level operand) {
  Nesting nesting(*this);
  nesting.deepen();
  const Word symbol = take();
  Expr result = around(Unary, (this->*operand)());
  result.words = {symbol};
  result.span = since(symbol.span);
  return result;
}

Expr ExpressionParser::disjunction() { return chain(Logic, {"or"}, &ExpressionParser::conjunction); }

Expr ExpressionParser::conjunction() { return chain(Logic, {"and"}, &ExpressionParser::negation); }

Expr ExpressionParser::negation() {
  return sees({"not"}) ? prefixed(&ExpressionParser::negation) : comparison();
}

Expr ExpressionParser::comparison() {
  return chain(Comparison, {"<", "<=", ">", ">=", "==", "!="}, &ExpressionParser::sum);
}

Expr ExpressionParser::sum() { return chain(Chain, {"+", "-"}, &ExpressionParser::term); }

// `//` and `%` bind like `*`, but are no part of a product.
Expr ExpressionParser::term() {
  Nesting nesting(*this);
  Expr result = chain(Product, {"*", "/"}, &ExpressionParser::signed_value);
  while (sees({"//", "%"})) {
    nesting.deepen();
    result = continue_chain(std::move(result), Chain, {"//", "%"}, &ExpressionParser::signed_value);
    result = continue_chain(std::move(result), Product, {"*", "/"}, &ExpressionParser::signed_value);
  }
  return result;
}

Expr ExpressionParser::signed_value() {
  return sees({"-", "+"}) ? prefixed(&ExpressionParser::signed_value) : power();
}

Expr ExpressionParser::power() {
  Expr base = postfix();
  if (!sees({"^", "**"})) return base;
  Nesting nesting(*this);
  nesting.deepen();
  return continue_chain(std::move(base), Chain, {"^", "**"}, &ExpressionParser::signed_value);
}

Expr ExpressionParser::postfix() {
  Nesting nesting(*this);
  Expr result = primary();
  while (sees({"(", "[", ".", "@"})) {
    nesting.deepen();
    if (accept("(")) {
      result = around(Call, std::move(result));
      arguments(result);
    } else if (accept("[")) {
      result = around(Subscript, std::move(result));
      if (sees({"]"})) throw unexpected("a subscript");
      items(result, "]");
    } else if (accept(".")) {
      result = around(Member, std::move(result));
      result.words = {name()};
    } else {
      result = around(Shift, std::move(result));
      shift_items(result);
    }
    result.span = since(result.span);
  }
  return result;
}

void ExpressionParser::items(Expr& into, std::string_view closing) {
  const auto refuse_slice = [&] {
    if (into.form == Subscript && sees({":"}))
      throw Fault(peek().word.span, "there are no slices", kWholeGridHint);
  };
  while (!accept(closing)) {
    refuse_slice();
    into.operands.push_back(expression());
    refuse_slice();
    if (!sees({closing}) && !accept(",")) throw unexpected("',' or " + quote(closing));
  }
}

void ExpressionParser::arguments(Expr& call) {
  if (accept(")")) return;
  Expr first = expression();
  if (sees({"for"})) {
    if (std::ranges::none_of(kReductions, [&](auto name) { return call.operands[0].is_name(name); })) {
      throw Fault(peek().word.span, "only sum, product, min, max, any and all take 'for'",
                  "to pass a list, write [... for i]");
    }
    call.operands.push_back(comprehension(std::move(first)));
    return expect(")");
  }
  call.operands.push_back(std::move(first));
  if (!sees({")"}) && !accept(",")) throw unexpected("',' or ')'");
  items(call, ")");
}

void ExpressionParser::shift_items(Expr& shift) {
  const std::string example = "a shift looks like u@(x+1) or u@(x-1, y+1/2)";
  expect("@");
  if (!accept("(")) throw unexpected("'('", example);
  do {
    if (sees({"+", "-", ")"})) throw unexpected("an axis", example);
    shift.operands.push_back(primary());
    if (!sees({"+", "-"})) throw unexpected("'+' or '-' and an offset", example);
    const Expr zero{.span = peek().word.span, .literal = std::int64_t{0}};
    shift.operands.push_back(continue_chain(zero, Chain, {"+", "-"}, &ExpressionParser::term));
  } while (accept(",") && !sees({")"}));
  expect(")");
}

Expr ExpressionParser::comprehension(Expr item) {
  Nesting nesting(*this);
  Expr result = around(Comprehension, std::move(item));
  std::vector<Expr> conditions;
  while (accept("for")) {
    nesting.deepen();
    result.words.push_back(name());
    result.operands.push_back(accept("in") ? range() : Expr{.form = Range, .span = result.words.back().span});
    while (accept("if")) conditions.push_back(disjunction());
  }
  std::ranges::move(conditions, std::back_inserter(result.operands));
  result.span = since(result.span);
  return result;
}

Expr ExpressionParser::range() {
  if (peek().word.text != "range") throw unexpected("'range'", "to go through a list, use range(len(list))");
  Expr result{.form = Range, .span = take().span};
  expect("(");
  items(result, ")");
  result.span = since(result.span);
  if (result.operands.empty() || result.operands.size() > 3) {
    throw Fault(result.span, "'range' takes one to three arguments");
  }
  return result;
}

Expr ExpressionParser::primary() {
  const Span start = peek().word.span;
  if (peek().form == Token::Form::Name) return name_expression();
  if (peek().form == Token::Form::Number) return number();
  if (sees({"true", "false"})) return {.span = start, .literal = take().text == "true"};
  Expr result;
  if (accept("(")) {
    result = around(Group, expression());
    expect(")");
  } else if (accept("[")) {
    result = list();
  } else if (accept("{")) {
    result = record();
  } else {
    throw unexpected("a value");
  }
  result.span = since(start);
  return result;
}

Expr ExpressionParser::number() {
  Word word = take();
  std::ranges::replace_if(
      word.text, [](char letter) { return letter == 'd' || letter == 'D'; }, 'e');
  const auto read = [&](auto& value) {
    const char* const end = word.text.data() + word.text.size();
    const std::from_chars_result result = std::from_chars(word.text.data(), end, value);
    return result.ec == std::errc() && result.ptr == end;
  };
  if (std::int64_t whole = 0; read(whole)) return {.span = word.span, .literal = whole};
  if (double real = 0; read(real)) return {.span = word.span, .literal = real};
  throw Fault(word.span, quote(word.span.text()) + " is outside the range of double precision");
}

Expr ExpressionParser::list() {
  if (accept("]")) return {.form = List};
  Expr first = expression();
  if (sees({"for"})) {
    Expr result = comprehension(std::move(first));
    expect("]");
    return result;
  }
  Expr result = around(List, std::move(first));
  if (!sees({"]"}) && !accept(",")) throw unexpected("',' or ']'");
  items(result, "]");
  return result;
}

Expr ExpressionParser::record() {
  Expr result{.form = Record};
  while (!accept("}")) {
    Expr member = name_expression();
    if (std::ranges::count(result.words, member.name(), &Word::text) > 0) {
      throw Fault(member.span, "the member " + quote(member.name()) + " is given twice");
    }
    result.words.push_back(member.words[0]);
    result.operands.push_back(accept(":") ? expression() : std::move(member));
    if (!sees({"}"}) && !accept(",")) throw unexpected("',' or '}'", "a record looks like {a: 1, b: 2}");
  }
  return result;
}

}  // namespace paraiso::dsl
