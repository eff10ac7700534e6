// Checks of the graph's invariants. A failure is our bug, so it is an InternalError.
#pragma once

#include <string_view>

#include "vvm/graph/program.hpp"

namespace paraiso::vvm {

void verify_arity(Op op, std::size_t operand_count);

/// That the operands exist in `graph`, and that types, kinds and offsets fit the operation.
void verify_node(const Graph& graph, const Node& node);

/// That the block's leaves and writes fit the program, that rule reads serve only rules, and that no
/// field is read outside the grid but through a bound. The message names `culprit`, the last pass.
void verify(const Program& program, Components components, const Block& block, std::string_view culprit);

}  // namespace paraiso::vvm
