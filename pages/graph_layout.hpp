#pragma once

#include "base/json.hpp"

namespace paraiso::pages {

/// Takes the nodes of a trials.json's `graph`, each with its `reads`. It gives each its `depth`, the longest
/// chain of reads that leads to it, and lists as `implied` the reads that also lie on a longer chain. Throws
/// if the reads go round in a circle, or name no node.
void lay_out_graph(base::Json& nodes);

}  // namespace paraiso::pages
