#include "dsl/schema/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "base/unicode.hpp"

namespace paraiso::dsl {
namespace {

using enum Yaml::Form;

constexpr std::size_t kMaxDepth = 64;
constexpr std::size_t kMaxAliasedSize = 1'000'000;
constexpr auto kNowhere = std::string_view::npos;

Span point(const SourceFile& file, std::size_t offset) {
  const int begin = static_cast<int>(std::min(offset, file.text.size()));
  return {&file, begin, begin};
}

std::size_t skip_blanks(std::string_view source, std::size_t at) {
  return std::min(source.find_first_not_of(" \t\n", at), source.size());
}

/// Finds each byte of `value` in the file. YAML changes only blanks, quotes and escapes.
Snippet align(const SourceFile& file, std::size_t at, const std::string& value) {
  const std::string_view source = file.text;
  Snippet snippet{value, &file};
  for (const char letter : value) {
    if (!base::is_blank(letter)) {
      at = skip_blanks(source, at);
      while (at < source.size() && source[at] != letter && (source[at] == '\\' || source[at] == '\'')) {
        at = skip_blanks(source,
                         at + (source.substr(at, 2) == "\\n" || source.substr(at, 2) == "\\t" ? 2 : 1));
      }
    }
    snippet.offsets.push_back(static_cast<int>(at));
    if (!base::is_blank(letter) && at < source.size()) ++at;
  }
  snippet.offsets.push_back(static_cast<int>(at));
  return snippet;
}

Yaml text_node(const SourceFile& file, std::size_t at, const std::string& value) {
  const std::string_view source = file.text;
  while (at < source.size() && (source[at] == '&' || source[at] == '!')) {
    at = skip_blanks(source, source.find_first_of(" \n", at));
  }
  Yaml node{.form = Text};
  if (at < source.size() && std::string_view("|>'\"").find(source[at]) != kNowhere) {
    node.style = source[at];
    at = node.style == '|' || node.style == '>' ? std::min(source.find('\n', at), source.size()) : at + 1;
  }
  node.snippet = align(file, at, value);
  node.span = node.snippet.span(skip_blanks(value, 0), value.size());
  node.span.end = node.snippet.offsets.back();
  return node;
}

std::size_t size_of(const Yaml& node) {
  std::size_t size = 8 + node.key.text.size() + node.snippet.text.size();
  for (const Yaml& item : node.items) size += size_of(item);
  return size;
}

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(const SourceFile& file) : file_(file), root_{.span = point(file, 0)} {}

  Yaml take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // The parser reports the word `null` as it does a missing value, whose mark is the next key's.
    const Span span = point(file_, mark.pos);
    const std::string_view rest = std::string_view(file_.text).substr(span.begin);
    const std::string word(rest.substr(0, rest.find_first_of(" \t\n:,]}")));
    const bool is_next_key = !open_.empty() && open_.back().key && rest.substr(word.size()).starts_with(':');
    const bool is_word = (word == "null" || word == "Null" || word == "NULL") && !is_next_key;
    add(is_word ? text_node(file_, span.begin, word) : Yaml{.span = span}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      throw Fault(point(file_, mark.pos), "this YAML alias is inside its own anchor");
    count_copy(found->second, point(file_, mark.pos));
    add(found->second, YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const Span start = point(file_, mark.pos);
    if (file_.text[start.begin] == '!' && !tag.starts_with("tag:yaml.org")) {
      throw Fault(start, "YAML reads '!' as the start of a tag", "to negate a condition, write 'not'");
    }
    Yaml node = text_node(file_, start.begin, value);
    if (node.style == ' ' && file_.text[skip_blanks(file_.text, node.span.end)] == ',' &&
        std::ranges::count(value, '(') > std::ranges::count(value, ')')) {
      throw Fault(node.span, "inside [] or {}, YAML ends a value at the first comma",
                  "put the expression in quotes, or on a line of its own");
    }
    add(std::move(node), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(List, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(Map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Yaml node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<Word> key;  ///< One that waits for its value.
    std::map<std::string, Span> keys;
  };

  void open(Yaml::Form form, const YAML::Mark& mark, YAML::anchor_t anchor) {
    const Span span = point(file_, mark.pos);
    if (open_.size() == kMaxDepth) throw Fault(span, "this YAML is nested too deeply");
    open_.push_back({{.form = form, .span = span}, anchor});
  }

  void close() {
    Open last = std::move(open_.back());
    open_.pop_back();
    add(std::move(last.node), last.anchor);
  }

  void count_copy(const Yaml& node, const Span& span) {
    copied_ += size_of(node);
    if (copied_ > kMaxAliasedSize) throw Fault(span, "YAML aliases make this file too large");
  }

  void add(Yaml node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      count_copy(node, node.span);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      root_ = std::move(node);
    } else if (open_.back().node.form == Map && !open_.back().key) {
      add_key(open_.back(), node);
    } else {
      Open& parent = open_.back();
      if (parent.key) node.key = *std::exchange(parent.key, std::nullopt);
      if (node.form == Empty) node.span = node.key.span.file ? node.key.span : parent.node.span;
      parent.node.items.push_back(std::move(node));
    }
  }

  static void add_key(Open& map, const Yaml& key) {
    if (key.form != Text) throw Fault(key.span, "a key must be a name");
    const std::string_view source = key.span.file->text;
    if (const int at = key.span.begin; at >= 2 && source[at - 1] == ',' && base::is_digit(source[at - 2]) &&
                                       base::is_digit(key.snippet.text[0]))
      throw Fault(key.span, "inside {}, YAML ends a value at a comma", "decimals take a point");
    const auto [first, is_new] = map.keys.emplace(key.snippet.text, key.span);
    if (!is_new) {
      throw Fault(key.span, "the key " + quote(key.snippet.text) + " is given twice")
          .with_note(first->second, "first given here");
    }
    map.key = Word{key.snippet.text, key.span};
  }

  const SourceFile& file_;
  Yaml root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Yaml> anchors_;
  std::size_t copied_ = 0;
};

void refuse_tabs(const SourceFile& file) {
  const std::string_view text = file.text;
  for (std::size_t start = 0; start < text.size();) {
    const std::string_view line = text.substr(start, text.find('\n', start) - start);
    const std::size_t content = line.find_first_not_of(" \t");
    if (content != kNowhere && line[content] != '#' && line.find('\t') < content) {
      throw Fault(point(file, start + line.find('\t')), "this line is indented with a tab",
                  "indent with spaces");
    }
    start += line.size() + 1;
  }
}

/// What the author of a line that YAML refuses most likely meant.
std::string likely_remedy(const Span& place) {
  const std::string_view text = place.file->text;
  const std::size_t start = text.substr(0, place.begin).rfind('\n') + 1;
  const std::string_view line = text.substr(start, text.find('\n', start) - start);
  const std::size_t indent = skip_blanks(line, 0);
  const std::size_t colon = line.find(": ");
  const bool is_item = line.substr(indent).starts_with("- ");
  const std::string_view value = line.substr(skip_blanks(line, is_item             ? indent + 1
                                                               : colon == kNowhere ? line.size()
                                                                                   : colon + 1));
  if (line.starts_with("```")) return "remove the Markdown fences around the recipe";
  if (text.find("\u00A0") != kNowhere) return "the file has no-break spaces: type plain ones";
  const std::string_view title = text.substr(0, text.find('\n'));
  if (start == title.size() + 1 && title.find_first_of(":#-") == kNowhere &&
      skip_blanks(title, 0) < title.size())
    return "the first line is no key: start a title with '#'";
  if (value.starts_with('[') || value.starts_with('{')) {
    return "YAML gives [ ] { } and commas its own meaning here: put a type such as \"real[9]\", or a whole "
           "expression, in quotes";
  }
  if (value.find(": ") != kNowhere)
    return "YAML reads ': ' as the end of a key: put the expression in quotes";
  if (line.find(" = ") != kNowhere || line.substr(indent).starts_with("def ")) {
    return "code goes in an indented block under 'KEY: |'";
  }
  return "check the indentation and the brackets, and that a space follows each ':' and '-'";
}

}  // namespace

const Yaml* Yaml::find(std::string_view name) const {
  const auto found = std::ranges::find_if(items, [&](const Yaml& item) { return item.key.text == name; });
  return found == items.end() ? nullptr : &*found;
}

Yaml parse_yaml(const SourceFile& file) {
  refuse_tabs(file);
  std::istringstream stream(file.text);
  TreeBuilder first(file);
  TreeBuilder second(file);
  try {
    YAML::Parser parser(stream);
    if (parser.HandleNextDocument(first)) parser.HandleNextDocument(second);
  } catch (const YAML::Exception& error) {
    const Span place = point(file, std::max(error.mark.pos, 0));
    throw Fault(place, "not valid YAML: " + error.msg, likely_remedy(place));
  }
  if (const Yaml extra = second.take_root(); extra.form != Empty) {
    throw Fault(extra.span, "a second YAML document starts here",
                "remove the '---', or mend the indentation");
  }
  return first.take_root();
}

}  // namespace paraiso::dsl
