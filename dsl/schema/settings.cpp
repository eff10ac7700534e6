#include "dsl/schema/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "dsl/schema/document.hpp"

namespace paraiso::dsl {
namespace {

constexpr std::ptrdiff_t kMaxDots = 8;

/// The parameter or constant that a setting names, or nothing if it names a key.
std::optional<std::string> declared_name(const std::string& name, const Yaml& root) {
  for (const std::string section : {"parameters", "constants"}) {
    if (name.starts_with(section + ".")) return name.substr(section.size() + 1);
    if (const Yaml* entries = root.find(section); entries && entries->find(name)) return name;
  }
  const bool is_key = name.find('.') != std::string::npos || keys_of(Role::Recipe).has(name);
  return is_key ? std::nullopt : std::optional(name);
}

Snippet whole_text(const SourceFile& option) {
  Snippet snippet{option.text, &option, std::vector<int>(option.text.size() + 1)};
  std::iota(snippet.offsets.begin(), snippet.offsets.end(), 0);
  return snippet;
}

void set_key(Yaml& map, std::string_view path, const SourceFile& option) {
  const Span span{&option};
  if (map.form == Yaml::Form::Empty) map.form = Yaml::Form::Map;
  if (map.form != Yaml::Form::Map) throw Fault(span, quote(map.key.text) + " has no keys", "set it whole");
  const std::size_t dot = path.find('.');
  const Word key{std::string(path.substr(0, dot)), span};
  const auto found = std::ranges::find(map.items, key.text, [](const Yaml& item) { return item.key.text; });
  Yaml& item = found != map.items.end() ? *found : map.items.emplace_back(Yaml{.span = span, .key = key});
  if (dot != std::string_view::npos) return set_key(item, path.substr(dot + 1), option);
  item = parse_yaml(option);
  item.key = key;
}

}  // namespace

std::vector<NamedSetting> apply_settings(const std::vector<std::pair<std::string, std::string>>& settings,
                                         Yaml& root, Sources& sources) {
  std::vector<NamedSetting> named;
  if (root.form != Yaml::Form::Map) return named;  // The reader reports it.
  for (const auto& [name, value] : settings) {
    const SourceFile& option = sources.add_option(fmt::format("--set {}={}", name, value), value);
    if (std::ranges::count(name, '.') > kMaxDots) throw Fault({&option}, "no key lies so deep");
    if (const std::optional<std::string> declared = declared_name(name, root)) {
      named.push_back({*declared, parse_expression(whole_text(option))});
    } else {
      set_key(root, name, option);
    }
  }
  return named;
}

}  // namespace paraiso::dsl
