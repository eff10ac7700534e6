#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace paraiso::base {

/// Its keys keep their order, since people read it.
using Json = nlohmann::ordered_json;

/// Indented, and valid even where a name is not UTF-8.
[[nodiscard]] inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace paraiso::base
