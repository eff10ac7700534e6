// The syntax tree of expressions and statements, and how text becomes one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <variant>
#include <vector>

#include "dsl/fault.hpp"
#include "dsl/syntax/lexer.hpp"

namespace paraiso::dsl {

struct Expr {
  enum class Form : std::uint8_t {
    Literal,
    Name,   ///< words: the name.
    Group,  ///< `(operand)`
    List,
    Record,         ///< words: the members' names.
    Member,         ///< `operand.word`
    Subscript,      ///< operands: the value, then its subscripts.
    Call,           ///< operands: the function, then its arguments.
    Shift,          ///< operands: the value, then an axis and an offset for each item.
    Unary,          ///< words: the operator.
    Chain,          ///< words: the operators between the operands, applied from the left.
    Product,        ///< The same, for `*` and `/`.
    Comparison,     ///< The same, for `a < b <= c`.
    Logic,          ///< The same, for `and` or for `or`.
    Conditional,    ///< operands: the value if true, the condition, the value if false.
    Comprehension,  ///< operands: the item, a Range for each index in words, and any conditions.
    Range,          ///< operands: the arguments of `range`, or none for a bare `for i`.
  };

  Form form = Form::Literal;
  Span span;
  std::vector<Expr> operands;
  std::vector<Word> words;
  std::variant<bool, std::int64_t, double> literal;

  [[nodiscard]] const std::string& name() const { return words[0].text; }
  [[nodiscard]] bool is_name(std::string_view text) const { return form == Form::Name && name() == text; }
  /// Whether this takes a part of its first operand.
  [[nodiscard]] bool is_part() const { return form == Form::Member || form == Form::Subscript; }
  /// Whether it holds no name.
  [[nodiscard]] bool is_literal() const {
    return form != Form::Name && std::ranges::all_of(operands, &Expr::is_literal);
  }
  /// The `q` of `q.v[0]`.
  [[nodiscard]] const Expr& root() const { return is_part() ? operands[0].root() : *this; }
};

struct Statement;
using Code = std::vector<Statement>;

struct Statement {
  enum class Form : std::uint8_t {
    Assign,  ///< `target word value`, where the word is `=`, `+=` and so on.
    Derive,  ///< `d_dt(target) word value`
    Def,     ///< `def target(parameters): body`
    Return,
    If,   ///< An `elif` is an If alone in `otherwise`.
    For,  ///< `for word in value: body`
    While,
    Assert,  ///< `assert value, word, shown...`
    Note,    ///< `note word, shown...`
  };

  Form form = Form::Assign;
  Span span;  ///< Without the body.
  Word word;
  Expr target;
  Expr value;
  std::vector<Word> parameters;
  std::vector<Expr> shown;  ///< One for each `{}` in the word, or none.
  Code body;
  Code otherwise;
};

[[nodiscard]] Expr parse_expression(const Snippet& snippet);
[[nodiscard]] Code parse_code(const Snippet& snippet);

}  // namespace paraiso::dsl
