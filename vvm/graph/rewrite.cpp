#include "vvm/graph/rewrite.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <tuple>
#include <utility>

namespace paraiso::vvm {
namespace {

/// The roots of `block` are still those of `graph`.
Block rebuild(const Graph& graph, Block block, const Rewriter& rewriter) {
  const std::vector<Value> roots = transplant(graph, roots_of(block), block.graph, rewriter);
  auto root = roots.begin();
  for (Write& write : block.writes) write.value = *root++;
  for (Value& result : block.results) result = *root++;
  for (Value& check : block.checks) check = *root++;
  return block;
}

}  // namespace

std::vector<Value> transplant(const Graph& from, std::span<const Value> roots, Graph& out,
                              const Rewriter& rewriter) {
  const std::vector<int> uses = count_uses(from, roots);
  std::vector<Value> moved(from.size());
  const auto renewed = [&](std::span<const Value> values) {
    std::vector<Value> result;
    for (const Value& value : values) {
      // A constant is numbered where it is first read, whenever it was made.
      const bool is_constant = from[value].op == Op::Constant;
      result.push_back(is_constant ? out.copy(from[value], {})
                                   : out.shifted(moved[value.node], value.offset));
    }
    return result;
  };
  for (NodeId id = 0; id < from.size(); ++id) {
    if (uses[id] == 0 || from[id].op == Op::Constant) continue;
    const std::vector<Value> operands = renewed(from[id].operands());
    const std::optional<Value> replacement = rewriter ? rewriter(out, id, operands) : std::nullopt;
    moved[id] = replacement ? *replacement : out.copy(from[id], operands);
    for (const std::string& label : from.labels(id)) out.set_label(moved[id], label);
  }
  return renewed(roots);
}

Block rewrite(const Block& block, const Rewriter& rewriter) {
  const Block rewritten = rebuild(block.graph, {{}, block.writes, block.results, block.checks}, rewriter);
  // A rewriter leaves behind the nodes that it looked through.
  return extract_block(rewritten.graph, rewritten.writes, rewritten.results, rewritten.checks);
}

Block extract_block(const Graph& graph, std::vector<Write> writes, std::vector<Value> results,
                    std::vector<Value> checks) {
  return rebuild(graph, {{}, std::move(writes), std::move(results), std::move(checks)}, {});
}

std::vector<Value> roots_of(const Block& block) {
  std::vector<Value> roots;
  for (const Write& write : block.writes) roots.push_back(write.value);
  roots.insert(roots.end(), block.results.begin(), block.results.end());
  roots.insert(roots.end(), block.checks.begin(), block.checks.end());
  return roots;
}

std::vector<int> count_uses(const Graph& graph, std::span<const Value> roots) {
  std::vector<int> uses(graph.size());
  for (const Value& root : roots) ++uses[root.node];
  for (NodeId id = graph.size() - 1; id >= 0; --id) {
    if (uses[id] == 0) continue;
    for (const Value& operand : graph[id].operands()) ++uses[operand.node];
  }
  return uses;
}

std::uint64_t fingerprint(const Block& block) {
  std::vector<std::size_t> hashes;
  const auto hash_of = [&](const Value& value) {
    std::size_t hash = hashes[value.node];
    boost::hash_combine(hash, value.offset.along);
    return hash;
  };
  for (NodeId id = 0; id < block.graph.size(); ++id) {
    const Node& node = block.graph[id];
    std::array<std::size_t, 4> operands{};
    for (std::size_t slot = 0; const Value& operand : node.operands())
      operands[slot++ % operands.size()] ^= hash_of(operand);
    if (info(node.op).commutes) std::sort(operands.begin(), operands.begin() + 2);
    const std::int64_t payload = node.op == Op::Parameter ? 0 : node.payload;  // its number is only a name
    hashes.push_back(boost::hash_value(std::tuple(node.op, node.type, node.axis, node.side, node.level,
                                                  node.extra.along, payload, operands)));
  }
  std::size_t hash = 0;
  for (const Value& root : roots_of(block)) boost::hash_combine(hash, hash_of(root));
  return hash;
}

}  // namespace paraiso::vvm
