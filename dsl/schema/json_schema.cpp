// The tables of keys as a JSON schema, for editors. It never refuses what the reader takes.
#include "base/json.hpp"
#include "dsl/recipe.hpp"
#include "dsl/schema/keys.hpp"

namespace paraiso::dsl {
namespace {

using base::Json;

Json any_of(const std::vector<Json>& schemas) { return {{"anyOf", schemas}}; }

/// To the reader, every scalar is a text.
Json scalar_schema(const Key& key) {
  if (key.choices.empty()) return {{"type", {"string", "number", "boolean", "null"}}};
  return {{"enum", key.choices[0] == "false" ? Json{false, true, "false", "true"} : Json(key.choices)}};
}

Json expression_schema() { return {{"type", {"string", "number", "boolean", "array", "null"}}}; }

Json one_or_list(const Json& item) { return any_of({item, {{"type", "array"}, {"items", item}}}); }

Json named_entries(const Json& entry) {
  return {{"type", Json::array({"object", "null"})}, {"additionalProperties", entry}};
}

Json schema_of(const Key& key);

Json map_schema(const Key& key) {
  Json schema = named_entries(false);
  for (const Key& inner : key.keys) {
    Json& property = schema["properties"][inner.name] = schema_of(inner);
    if (!inner.summary.empty()) property["description"] = inner.summary;
  }
  return schema;
}

Json schema_of(const Key& key) {
  switch (key.holds) {
    case Key::Holds::Expression: return expression_schema();
    case Key::Holds::Text: return scalar_schema(key);
    case Key::Holds::Texts: return one_or_list(scalar_schema(key));
    case Key::Holds::Map: return map_schema(key);
    case Key::Holds::Maps: return one_or_list(map_schema(key));
    case Key::Holds::Rules: return any_of({expression_schema(), named_entries(expression_schema())});
    case Key::Holds::Names: break;
  }
  const Json plain = key.choices.empty() ? expression_schema() : scalar_schema(key);
  return named_entries(key.keys.empty() ? plain : any_of({plain, map_schema(key)}));
}

}  // namespace

std::string json_schema(const std::vector<std::string>& modules) {
  Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "A Paraiso recipe"}};
  schema.update(schema_of(keys_of(Role::Recipe)));
  schema["required"] = Json::array({"grid"});
  schema["properties"]["use"].update(one_or_list(any_of({{{"enum", modules}}, scalar_schema({})})));
  return schema.dump(1) + "\n";
}

}  // namespace paraiso::dsl
