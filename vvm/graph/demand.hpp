// Where each node's entries are needed.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "vvm/graph/program.hpp"

namespace paraiso::vvm {

using Demands = std::vector<std::optional<Box>>;

void widen(std::optional<Box>& demand, const Box& by);

/// The part of the grid from which `node`, needed on `box`, reads its operand in `slot`, before the
/// operand's offset. Nothing if it does not read it.
[[nodiscard]] std::optional<Box> operand_box(const Node& node, int slot, const Box& box);

/// For each node, the least box that holds every entry on which a write or result depends; nothing for
/// an unused node, and the plain grid for a uniform one. `counts` may leave operands out.
[[nodiscard]] Demands demanded_boxes(const Block& block,
                                     const std::function<bool(NodeId reader, int slot)>& counts = {});

/// The same for some values that are needed on one box.
[[nodiscard]] Demands demanded_boxes(const Graph& graph, std::span<const Value> values, const Box& box);

/// Whether a wrap or ghost node that is needed on `box` is read beyond the grid.
[[nodiscard]] bool is_read_across(const Node& bound, const Box& box);

}  // namespace paraiso::vvm
