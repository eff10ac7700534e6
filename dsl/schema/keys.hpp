// Every key of a recipe and a module. The reader checks files against these tables, and the JSON schema is
// made of them.
#pragma once

#include "dsl/schema/yaml.hpp"

namespace paraiso::dsl {

enum class Role : std::uint8_t { Recipe, Module };

struct Key {
  enum class Holds : std::uint8_t {
    Expression,  ///< Or nested lists of them.
    Text,
    Texts,
    Map,    ///< Of its `keys`.
    Maps,   ///< One of those, or a list.
    Names,  ///< Each has an expression, one of the `choices`, or a map of the `keys`.
    Rules,  ///< An expression, or one for each of some names.
  };

  std::string name;
  std::string summary;
  Holds holds = Holds::Expression;
  std::vector<Key> keys;
  std::vector<std::string> choices;  ///< The first is the default.

  /// One of its keys.
  [[nodiscard]] const Key& operator[](std::string_view inner) const;
  [[nodiscard]] bool has(std::string_view inner) const;
};

[[nodiscard]] const Key& keys_of(Role role);

/// Throws unless the node is a map with none but the table's keys.
void check_keys(const Yaml& node, const Key& table);
/// The position of a map's entry among its choices. It is 0 if there is no such entry.
[[nodiscard]] std::size_t choice_in(const Yaml& map, const Key& key);

}  // namespace paraiso::dsl
