// The walk that every rewrite shares, and the check of what it gives.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "vvm/graph/program.hpp"

namespace paraiso::vvm {

/// Sees each node of the old graph but the constants, and its operands in the new one. Gives the value
/// that stands for it, or nothing to have it copied.
using Rewriter = std::function<std::optional<Value>(Graph& out, NodeId old, std::span<const Value> operands)>;

/// Copies `roots` and what they need from `from` into `out`, and returns their new values.
std::vector<Value> transplant(const Graph& from, std::span<const Value> roots, Graph& out,
                              const Rewriter& rewriter = {});

[[nodiscard]] Block rewrite(const Block& block, const Rewriter& rewriter);

/// A block that holds only what these writes, results and checks need of `graph`.
[[nodiscard]] Block extract_block(const Graph& graph, std::vector<Write> writes, std::vector<Value> results,
                                  std::vector<Value> checks = {});

/// The values of the writes, then the results, then the checks.
[[nodiscard]] std::vector<Value> roots_of(const Block& block);

/// For each node, how many operands and roots name it, counting only what the roots need.
[[nodiscard]] std::vector<int> count_uses(const Graph& graph, std::span<const Value> roots);

/// A hash of what a block computes. It ignores names, and the order in which nodes were made.
[[nodiscard]] std::uint64_t fingerprint(const Block& block);

void verify_arity(Op op, std::size_t operand_count);

/// That the operands exist in `graph`, and that types, kinds and offsets fit the operation.
void verify_node(const Graph& graph, const Node& node);

/// That the block's leaves and writes fit the program, that rule reads serve only rules, and that no
/// field is read outside the grid but through a bound. The message names `culprit`, the last pass.
void verify(const Program& program, Components components, const Block& block, std::string_view culprit);

}  // namespace paraiso::vvm
