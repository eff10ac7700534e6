// The walk that every pass shares: copy what a block's writes and results need into a new graph.
#pragma once

#include <functional>
#include <optional>
#include <span>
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

}  // namespace paraiso::vvm
