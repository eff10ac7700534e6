// A web page as one file that needs nothing else.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "toolchain/runtime_files.hpp"

namespace paraiso::pages {

using Json = nlohmann::ordered_json;

[[nodiscard]] std::span<const toolchain::SourceFile> web_files();

/// A file of web/, with the data for its `{{data}}`, and each other `{{FILE}}` filled in from there.
[[nodiscard]] std::string page(std::string_view name, const Json& data);

}  // namespace paraiso::pages
