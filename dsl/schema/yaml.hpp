// YAML as a tree of located text. No scalar is given a type, and no key may be repeated.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dsl/fault.hpp"
#include "dsl/syntax/lexer.hpp"
#include "dsl/syntax/tree.hpp"

namespace paraiso::dsl {

struct Yaml {
  enum class Form : std::uint8_t { Empty, Text, List, Map };

  Form form = Form::Empty;
  Span span;
  Word key;  ///< If this is a value in a map.
  Snippet snippet;
  char style = ' ';  ///< What introduces a text: `|`, `>`, a quote, or a space for nothing.
  std::vector<Yaml> items;

  [[nodiscard]] const Yaml* find(std::string_view name) const;
};

[[nodiscard]] Yaml parse_yaml(const SourceFile& file);

/// The values of a map. A missing or empty node has none.
[[nodiscard]] std::span<const Yaml> as_map(const Yaml* node);
/// The items of a list. A lone text counts as a list of one.
[[nodiscard]] std::span<const Yaml> as_list(const Yaml* node);
[[nodiscard]] Word as_word(const Yaml& node);
/// A YAML list is read as a list of expressions.
[[nodiscard]] Expr as_expression(const Yaml& node);
[[nodiscard]] std::optional<Expr> as_optional_expression(const Yaml* node);
[[nodiscard]] Code as_code(const Yaml* node);
/// As data::find_source gives it, relative to `folder`. One from the command line is first looked for in the
/// working folder.
[[nodiscard]] std::filesystem::path existing_file(const Yaml& from, const std::filesystem::path& folder);
/// The node's position among the choices.
[[nodiscard]] std::size_t as_one_of(const Yaml& node, const std::vector<std::string>& choices);

[[nodiscard]] const Yaml& required(const Yaml& map, std::string_view key);

}  // namespace paraiso::dsl
