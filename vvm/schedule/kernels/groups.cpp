#include "vvm/schedule/kernels/groups.hpp"

#include <algorithm>

namespace paraiso::vvm {
namespace {

// Recomputing this much at each offset costs no more than a store and a load.
constexpr int kCheapOperations = 2;
constexpr int kCheapLoads = 2;
constexpr std::size_t kMostCheapUses = 6;  // unless it is one load

/// A loop grows by at most this many entries along an axis to share another's work.
constexpr Offset kMostWidening = {{2, 2, 2}};

/// The least box and level of a node's group.
struct Least {
  Box box;
  int level = 0;
};
using Widenings = std::map<NodeId, Least>;

/// The x offset at which most readers want the node. Their loads, and its stores, are then aligned.
int commonest_x(const std::set<Use>& uses) {
  std::map<int, int> votes;
  for (const Use& use : uses) ++votes[use.offset[0]];
  return std::max_element(votes.begin(), votes.end(), [](auto a, auto b) { return a.second < b.second; })
      ->first;
}

Use place_in_group(std::vector<Group>& groups, const std::set<Use>& uses, const Least* least) {
  const auto box_of = [&](const Use& use) { return groups[use.group].box.shifted(use.offset); };
  Box box = box_of(*uses.begin());
  for (const Use& use : uses) box = box.joined(box_of(use));
  if (least != nullptr) box = box.joined(least->box);
  int level = least != nullptr ? least->level : 0;
  for (const Use& use : uses) {
    const Group& reader = groups[use.group];
    level = std::max(level, reader.level + (size_of(reader.box) == size_of(box) ? 0 : 1));
  }
  for (int index = 0; index < std::ssize(groups); ++index) {
    const Group& group = groups[index];
    if (group.level == level && size_of(group.box) == size_of(box)) return {index, box.low - group.box.low};
  }
  const Offset origin = {{commonest_x(uses), box.high[1], box.high[2]}};
  groups.push_back({level, box.shifted(-origin), {}});
  return {static_cast<int>(groups.size()) - 1, origin};
}

Grouping group_widened(const Graph& graph, const KernelGoal& goal,
                       const std::function<bool(NodeId)>& may_be_kept, const Widenings& widenings) {
  Grouping grouping;
  std::map<NodeId, std::set<Use>, std::greater<>> open;
  const auto note = [&](const Value& value, const Use& reader) {
    if (is_computed_here(graph, goal, value.node))
      open[value.node].insert({reader.group, reader.offset + value.offset});
  };
  for (const KernelRoot& root : goal.roots) note(root.value, {});
  while (!open.empty()) {
    auto entry = open.extract(open.begin());
    const NodeId id = entry.key();
    std::set<Use>& uses = entry.mapped();
    grouping.computed.push_back(id);
    if (uses.size() > kMostCheapUses) grouping.much_used.insert(id);
    if (uses.size() > 1 && graph[id].is_storable() && may_be_kept(id)) {
      const auto least = widenings.find(id);
      const Use home =
          place_in_group(grouping.groups, uses, least == widenings.end() ? nullptr : &least->second);
      grouping.groups[home.group].members.push_back(id);
      grouping.homes.emplace(id, home);
      uses = {home};
    }
    for (const Value& operand : graph[id].operands()) {
      for (const Use& use : uses) note(operand, use);
    }
  }
  return grouping;
}

/// The windowed values, arrays and coordinates that a windowed node is computed from, relative to it.
std::set<Value> sources_of(const Graph& graph, const KernelGoal& goal, const Grouping& grouping,
                           NodeId member) {
  std::set<Value> inputs;
  std::set<Value> seen;
  for (std::vector<Value> open = {{member}}; !open.empty();) {
    const Value value = open.back();
    open.pop_back();
    for (const Value& operand : graph[value].operands()) {
      const Value read{operand.node, value.offset + operand.offset};
      if (graph[read].uniform || !seen.insert(read).second) continue;
      if (is_computed_here(graph, goal, read.node) && !grouping.homes.contains(read.node)) {
        open.push_back(read);
      } else {
        inputs.insert(read);
      }
    }
  }
  return inputs;
}

/// Where each array or coordinate is read.
using Footprint = std::map<NodeId, Box>;

void add_read(Footprint& footprint, NodeId source, const Box& box) {
  Box& whole = footprint.try_emplace(source, box).first->second;
  whole = whole.joined(box);
}

Box spread(const Box& reads, const Box& readers) {
  return {reads.low + readers.low, reads.high + readers.high};
}

/// Of the groups that are computed last, the one with most of these inputs, if it has them all at one place.
std::optional<Use> latest_producer(const Grouping& grouping, const std::set<Value>& inputs) {
  std::map<Use, int> counts;
  for (const Value& input : inputs) {
    const auto found = grouping.homes.find(input.node);
    if (found != grouping.homes.end()) ++counts[{found->second.group, found->second.offset - input.offset}];
  }
  const auto rank = [&](const auto& entry) {
    return std::pair(grouping.groups[entry.first.group].level, -entry.second);
  };
  const auto best = std::ranges::min_element(counts, {}, rank);
  const auto is_its_group = [&](const auto& entry) { return entry.first.group == best->first.group; };
  if (std::ranges::count_if(counts, is_its_group) != 1) return std::nullopt;
  return best->first;
}

/// Widens each node that the loop of its latest inputs could go on to compute.
void widen_into_producers(const Graph& graph, const KernelGoal& goal, Grouping grouping,
                          Widenings& widenings) {
  std::map<NodeId, std::set<Value>> inputs;
  std::map<NodeId, Footprint> footprints;
  Footprint read_anyway;
  for (const auto& [id, home] : grouping.homes) {
    inputs[id] = sources_of(graph, goal, grouping, id);
    for (const Value& input : inputs[id]) {
      if (!grouping.homes.contains(input.node))
        add_read(footprints[id], input.node, Box{}.shifted(input.offset));
      for (const auto& [source, box] : footprints[input.node])
        add_read(footprints[id], source, box.shifted(input.offset));
    }
    for (const auto& [source, box] : footprints[id])
      add_read(read_anyway, source, spread(box, grouping.groups[home.group].box.shifted(home.offset)));
  }
  for (auto& [id, home] : grouping.homes) {
    const std::optional<Use> target = latest_producer(grouping, inputs[id]);
    if (!target || target->group == home.group) continue;
    const Least wide = {grouping.groups[target->group].box.shifted(target->offset),
                        grouping.groups[target->group].level};
    const Offset growth = size_of(wide.box) - size_of(grouping.groups[home.group].box);
    const auto is_read_anyway = [&](const auto& read) {
      return read_anyway.at(read.first).contains(spread(read.second, wide.box));
    };
    if (greatest(growth, kMostWidening) != kMostWidening ||
        !std::ranges::all_of(footprints[id], is_read_anyway))
      continue;
    home = *target;
    widenings[id] = wide;
  }
}

}  // namespace

Grouping group_nodes(const Graph& graph, const KernelGoal& goal,
                     const std::function<bool(NodeId)>& may_be_kept) {
  return group_widened(graph, goal, may_be_kept, {});
}

Grouping group_nodes_by_work(const Graph& graph, const KernelGoal& goal,
                             const std::function<bool(NodeId)>& may_be_kept) {
  Grouping best = group_nodes(graph, goal, may_be_kept);
  for (Widenings widenings;;) {
    widen_into_producers(graph, goal, best, widenings);
    Grouping next = group_widened(graph, goal, may_be_kept, widenings);
    if (next.homes.size() >= best.homes.size()) return best;
    best = std::move(next);
  }
}

std::set<NodeId> cheap_nodes(const Graph& graph, const Grouping& grouping) {
  struct Cost {
    int operations = 0;
    int loads = 0;
  };
  std::set<NodeId> cheap;
  std::map<NodeId, Cost> costs;  // a node that is absent costs its readers one load
  for (auto id = grouping.computed.rbegin(); id != grouping.computed.rend(); ++id) {
    Cost cost{info(graph[*id].op).cost, 0};
    for (const Value& operand : graph[*id].operands()) {
      if (graph[operand].uniform) continue;
      const auto found = costs.find(operand.node);
      const Cost part = found == costs.end() ? Cost{0, 1} : found->second;
      cost = {std::min(cost.operations + part.operations, kCheapOperations + 1),
              std::min(cost.loads + part.loads, kCheapLoads + 1)};
    }
    if (cost.operations <= kCheapOperations &&
        cost.loads <= (grouping.much_used.contains(*id) ? 1 : kCheapLoads))
      cheap.insert(*id);
    if (cheap.contains(*id) || !grouping.homes.contains(*id)) costs.emplace(*id, cost);
  }
  return cheap;
}

}  // namespace paraiso::vvm
