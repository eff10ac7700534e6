#pragma once

#include <nlohmann/json.hpp>

namespace paraiso::runner {

using Json = nlohmann::json;

/// Text that is not UTF-8 is mended, and not refused.
[[nodiscard]] inline std::string one_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Null if it has no such key, or is no map.
[[nodiscard]] inline Json item_of(const Json& map, const std::string& key) {
  return map.is_object() ? map.value(key, Json()) : Json();
}

}  // namespace paraiso::runner
