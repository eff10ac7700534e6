// Reads a YAML node as the kind of entry that its key calls for, or says how to write one.
#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "data/sources.hpp"
#include "dsl/foreign_words.hpp"
#include "dsl/schema/sources.hpp"
#include "dsl/schema/yaml.hpp"

namespace paraiso::dsl {
namespace {

using enum Yaml::Form;

Fault misshapen(const Yaml& node, std::string_view wanted, std::string hint = {}) {
  constexpr std::string_view kForms[] = {"nothing", "a text", "a list", "a map"};
  return {node.span,
          fmt::format("expected {}{}, but found {}", wanted,
                      node.key.text.empty() ? "" : " for " + quote(node.key.text),
                      kForms[static_cast<int>(node.form)]),
          std::move(hint)};
}

}  // namespace

std::span<const Yaml> as_map(const Yaml* node) {
  if (node == nullptr) return {};
  if (node->form == Text || node->form == List) {
    throw misshapen(*node, "a map", "write lines of 'name: value', with a space after the colon");
  }
  return node->items;
}

std::span<const Yaml> as_list(const Yaml* node) {
  if (node == nullptr) return {};
  if (node->form == Map) throw misshapen(*node, "a list", "start each item with '- '");
  return node->form == Text ? std::span(node, 1) : std::span(node->items);
}

Word as_word(const Yaml& node) {
  if (node.form != Text) throw misshapen(node, "a text");
  const std::string& text = node.snippet.text;
  if (text.find('\0') != std::string::npos) throw Fault(node.span, "this text holds a null character");
  return {text.substr(0, text.find_last_not_of(" \n") + 1), node.span};
}

Expr as_expression(const Yaml& node) {
  if (node.form == Text) return parse_expression(node.snippet);
  if (node.form == Empty) throw misshapen(node, "an expression");
  if (node.form == Map) {
    throw misshapen(node, "an expression",
                    "YAML reads ': ' as the end of a key: put the expression in quotes");
  }
  Expr list{.form = Expr::Form::List, .span = node.span};
  for (const Yaml& item : node.items) list.operands.push_back(as_expression(item));
  return list;
}

std::optional<Expr> as_optional_expression(const Yaml* node) {
  return node ? std::optional(as_expression(*node)) : std::nullopt;
}

Code as_code(const Yaml* node) {
  if (node == nullptr || node->form == Empty) return {};
  const std::string hint = fmt::format("write '{}: |' and indent the code below it", node->key.text);
  if (node->form != Text) throw misshapen(*node, "code", hint);
  const bool lines_joined = node->style == '>' || node->style == ' ';
  if (lines_joined && node->span.text().find('\n') != std::string_view::npos) {
    throw Fault(node->span, "without '|', YAML joins these lines of code into one", hint);
  }
  return parse_code(node->snippet);
}

std::filesystem::path existing_file(const Yaml& from, const std::filesystem::path& folder) {
  const std::string given = as_word(from).text;
  try {
    if (const auto typed = from.span.file->is_option ? data::find_source(given) : std::nullopt) return *typed;
    if (const auto found = data::find_source(folder / given)) return *found;
  } catch (const InputError& error) {
    throw Fault(from.span, error.what());
  }
  throw Fault(from.span, "there is no file " + quote((folder / given).string()));
}

std::size_t as_one_of(const Yaml& node, const std::vector<std::string>& choices) {
  const Word word = as_word(node);
  // YAML also spells its two bools with capitals.
  const std::string& text = word.text;
  const auto found = std::ranges::find(choices, text == "True" || text == "TRUE"     ? "true"
                                                : text == "False" || text == "FALSE" ? "false"
                                                                                     : text);
  if (found != choices.end()) return found - choices.begin();
  if (choices.size() == 2) {
    throw Fault(word.span,
                fmt::format("{} is {} or {}, not {}", quote(node.key.text), quote(choices[0]),
                            quote(choices[1]), quote(word.text)),
                did_you_mean(word.text, choices));
  }
  throw Fault(word.span, fmt::format("unknown {} {}", node.key.text, quote(word.text)),
              advise(Foreign::Key, word.text, choices, "the choices are " + quote_all(choices)));
}

const Yaml& required(const Yaml& map, std::string_view key) {
  if (const Yaml* value = map.find(key)) return *value;
  if (map.key.text.empty()) throw Fault(map.span, "the key " + quote(key) + " is missing");
  throw Fault(map.key.span, quote(map.key.text) + " needs the key " + quote(key));
}

}  // namespace paraiso::dsl
