// A web page as one file that needs nothing else.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "base/json.hpp"
#include "toolchain/compiler.hpp"

namespace paraiso::pages {

using Json = nlohmann::ordered_json;

[[nodiscard]] std::span<const toolchain::SourceFile> web_files();

/// A file of web/, with the data for its `{{data}}`, and each other `{{FILE}}` filled in from there.
[[nodiscard]] std::string page(std::string_view name, const Json& data);

/// Takes the nodes of a trials.json's `graph`, each with its `reads`. It gives each its `depth`, the longest
/// chain of reads that leads to it, and lists as `implied` the reads that also lie on a longer chain. Throws
/// if the reads go round in a circle, or name no node.
void lay_out_graph(base::Json& nodes);

}  // namespace paraiso::pages
