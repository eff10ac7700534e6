// From text to the syntax tree.
#include <algorithm>
#include <utility>

#include "dsl/foreign_words.hpp"
#include "dsl/syntax/expression_parser.hpp"

namespace paraiso::dsl {
namespace {

using enum Statement::Form;

class StatementParser : public ExpressionParser {
 public:
  using ExpressionParser::ExpressionParser;

  Code statements_until(Token::Form end) {
    Code code;
    while (!accept(end)) {
      if (!code.empty() && code.back().form == Return) {
        throw Fault(peek().word.span, "this statement follows 'return', so it is never reached");
      }
      code.push_back(statement());
    }
    return code;
  }

 private:
  Statement statement() {
    Nesting nesting(*this);
    nesting.deepen();
    if (peek().form == Token::Form::Indent) throw Fault(peek().word.span, "unexpected indentation");
    if (sees({"elif", "else"})) throw Fault(peek().word.span, quote(peek().word.text) + " follows no 'if'");
    if (sees({"def"})) return definition();
    if (sees({"if"})) return branch();
    if (sees({"for", "while"})) return loop();
    return simple_statement();
  }

  Code body() {
    expect(":");
    if (!accept(Token::Form::LineEnd)) return {simple_statement()};
    if (!accept(Token::Form::Indent)) throw unexpected("an indented block");
    return statements_until(Token::Form::Dedent);
  }

  Statement definition() {
    Statement result{.form = Def, .span = take().span, .target = name_expression()};
    if (accept(".")) {
      const Word member = name();
      result.target = {Expr::Form::Member, since(result.target.span), {result.target}, {member}};
    }
    expect("(");
    while (!accept(")")) {
      const Word parameter = name();
      if (std::ranges::count(result.parameters, parameter.text, &Word::text) > 0) {
        throw Fault(parameter.span, "the argument " + quote(parameter.text) + " is named twice");
      }
      result.parameters.push_back(parameter);
      if (!sees({")"}) && !accept(",")) throw unexpected("',' or ')'", "arguments are plain names");
    }
    result.span = since(result.span);
    const bool outer = std::exchange(in_function_, true);
    result.body = body();
    in_function_ = outer;
    return result;
  }

  Statement branch() {
    Nesting nesting(*this);
    nesting.deepen();
    Statement result{.form = If, .span = take().span, .value = expression()};
    result.span = since(result.span);
    result.body = body();
    if (sees({"elif"})) {
      result.otherwise.push_back(branch());
    } else if (accept("else")) {
      if (sees({"if"})) throw unexpected("':'", "write 'elif'");
      result.otherwise = body();
    }
    return result;
  }

  Statement loop() {
    Statement result{.form = sees({"for"}) ? For : While, .span = take().span};
    if (result.form == For) {
      result.word = name();
      expect("in");
    }
    result.value = result.form == For ? range() : expression();
    result.span = since(result.span);
    result.body = body();
    if (result.body.back().form == Return) throw Fault(result.body.back().span, "'return' cannot end a loop");
    return result;
  }

  Statement simple_statement() {
    const Span start = peek().word.span;
    Statement result = accept("return")   ? exit(start)
                       : accept("assert") ? assertion()
                       : sees_note()      ? note()
                                          : assignment();
    result.span = since(start);
    if (!accept(Token::Form::LineEnd)) throw unexpected("an operator or the end of the line");
    return result;
  }

  Statement exit(const Span& keyword) {
    if (!in_function_) throw Fault(keyword, "'return' is outside any function");
    return {.form = Return, .value = expression()};
  }

  Statement assertion() {
    Statement result{.form = Assert, .value = expression()};
    if (accept(",")) add_text(result);
    return result;
  }

  /// `note` is no keyword: only the text after it tells it from a name.
  [[nodiscard]] bool sees_note() const {
    return peek().form == Token::Form::Name && peek().word.text == "note" &&
           peek(1).form == Token::Form::String;
  }

  Statement note() {
    take();
    Statement result{.form = Note};
    add_text(result);
    return result;
  }

  void add_text(Statement& statement) {
    if (peek().form != Token::Form::String) throw unexpected("a text in quotes");
    statement.word = take();
    std::string& text = statement.word.text;
    text = text.substr(1, text.size() - 2);
    while (accept(",")) statement.shown.push_back(expression());
    std::size_t gaps = 0;
    for (std::size_t at = text.find("{}"); at != std::string::npos; at = text.find("{}", at + 2)) ++gaps;
    if (!statement.shown.empty() && gaps != statement.shown.size())
      throw Fault(statement.word.span, "this text must hold one '{}' for each value after it");
  }

  Statement assignment() {
    if (sees({"+", "-", "*", "/"})) {
      throw unexpected("a statement", "to go on over a line end, put the operator before it");
    }
    Statement result{.form = Assign, .target = expression()};
    const Expr written = result.target;
    if (written.form == Expr::Form::Call && written.operands[0].is_name("d_dt") &&
        written.operands.size() == 2) {
      result.form = Derive;
      result.target = written.operands[1];
    }
    if (!sees({"=", "+=", "-=", "*=", "/="})) {
      const Expr& first = written.form == Expr::Form::Call ? written.operands[0].root() : written;
      throw unexpected("an assignment such as '=' or '+='",
                       first.form == Expr::Form::Name ? foreign_hint(Foreign::Name, first.name()) : "");
    }
    if (result.target.root().form != Expr::Form::Name) {
      throw Fault(result.target.span, "cannot assign to " + quote(result.target.span.text()),
                  written.form == Expr::Form::Call || written.form == Expr::Form::Product
                      ? "a function is written 'def f(a):', and a rate 'd_dt(u)'"
                      : "the target is a name, or a part such as a[0] or q.v");
    }
    if (result.form == Derive && sees({"*=", "/="})) throw unexpected("'=', '+=' or '-=' after d_dt");
    result.word = take();
    result.value = expression();
    return result;
  }

  bool in_function_ = false;
};

}  // namespace

Expr parse_expression(const Snippet& snippet) {
  return ExpressionParser(tokenize(snippet, Layout::Free)).whole_expression();
}

Code parse_code(const Snippet& snippet) {
  return StatementParser(tokenize(snippet, Layout::Indented)).statements_until(Token::Form::End);
}

}  // namespace paraiso::dsl
