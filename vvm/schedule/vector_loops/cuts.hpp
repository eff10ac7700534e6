// Where to cut a straight loop. Each way gives every instruction the number of its piece.
#pragma once

#include <vector>

#include "vvm/schedule/schedule.hpp"

namespace paraiso::vvm {

using PieceNumbers = std::vector<int>;

/// The instructions that each piece does again, since that is cheaper than to carry them: loads, single
/// operations on those, and rare work. Their numbers mean nothing.
[[nodiscard]] std::vector<bool> find_repeatable(const Graph& graph, const Body& body);

/// A piece has the stencils of a few arrays, and whatever uses their values up.
[[nodiscard]] PieceNumbers cut_by_streams(const Graph& graph, const RowLoop& loop);

/// In the body's own order. Each piece has from half to all of `most` instructions.
[[nodiscard]] PieceNumbers cut_by_length(const Graph& graph, const RowLoop& loop, int most);

/// Each piece has about so many cycles of the longest chain.
[[nodiscard]] PieceNumbers cut_by_latency(const Graph& graph, const RowLoop& loop, int cycles);

}  // namespace paraiso::vvm
