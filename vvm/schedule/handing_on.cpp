// Work that is better done by another kernel than the first that could do it, or the first that needs it.
#include <algorithm>
#include <limits>
#include <set>

#include "vvm/schedule/steps.hpp"

namespace paraiso::vvm {

std::vector<bool> find_rare_counts(const Block& block, Components components, const Rarity& rarity) {
  const Graph& graph = block.graph;
  std::vector<bool> is_needed(graph.size());
  for (const Write& write : block.writes) {
    if (!components[write.component].uniform) is_needed[write.value.node] = true;
  }
  for (NodeId id = graph.size() - 1; id >= 0; --id) {
    const Node& node = graph[id];
    if (!is_needed[id] && node.uniform && node.kind() == OpKind::Pointwise) continue;
    for (const Value& operand : node.operands()) is_needed[operand.node] = true;
  }
  std::vector<bool> can_wait;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    const bool is_count = node.op == Op::GridSum && rarity.is_mostly_zero(node.inputs[0].node);
    can_wait.push_back(
        (is_count && !is_needed[id]) ||
        std::ranges::any_of(node.operands(), [&](const Value& each) { return can_wait[each.node]; }));
  }
  return can_wait;
}

std::vector<bool> find_early_values(const Graph& graph, const Rarity& rarity, const Timing& timing) {
  const auto is_computed = [&](NodeId id) {
    return !graph[id].uniform && graph[id].kind() == OpKind::Pointwise;
  };
  std::vector<int> first_need(graph.size(), std::numeric_limits<int>::max());
  std::vector<std::set<NodeId>> readers(graph.size());
  std::set<int> kernels;
  for (const auto& [root, phase] : timing.roots) {
    first_need[root] = std::min(first_need[root], phase);
    kernels.insert(phase);
  }
  for (NodeId id = graph.size() - 1; id >= 0; --id) {
    for (int slot = 0; is_computed(id) && slot < std::ssize(graph[id].operands()); ++slot) {
      const NodeId operand = graph[id].inputs[slot].node;
      if (readers[operand].size() < 2) readers[operand].insert(id);
      if (!rarity.is_rare(id, slot)) first_need[operand] = std::min(first_need[operand], first_need[id]);
    }
  }

  const auto extent = [&](NodeId id) { return rarity.demand(id).high - rarity.demand(id).low; };
  std::vector<bool> shares(graph.size());  // costly work with the first kernel that could compute it
  std::vector<bool> shifts(graph.size());  // such work, itself or through operands that nothing else reads
  std::vector<bool> is_early(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!is_computed(id) || !kernels.contains(timing.ready[id])) continue;
    if (first_need[id] <= timing.ready[id]) {
      shares[id] = timing.is_costly[id];
      continue;
    }
    for (const auto& [operand, offset] : graph[id].operands()) {
      if (timing.ready[operand] != timing.ready[id] || !shares[operand]) continue;
      shares[id] = true;
      shifts[id] =
          shifts[id] || extent(operand) != extent(id) || (shifts[operand] && readers[operand].size() == 1);
    }
    is_early[id] = shifts[id] || (shares[id] && rarity.is_mostly_zero(id));
  }
  return is_early;
}

}  // namespace paraiso::vvm
