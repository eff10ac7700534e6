// What a rule means for the entries that lie on the wall itself.
#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "dsl/builtins/builtins.hpp"
#include "dsl/program/parts.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

/// Components that are tied to each other.
class Ties {
 public:
  int group_of(int component) {
    while (next_.contains(component)) component = next_[component];
    return component;
  }

  void tie(int one, int other) {
    const auto [first, last] = std::pair<int, int>(std::minmax(group_of(one), group_of(other)));
    if (first != last) next_[last] = first;
  }

 private:
  std::map<int, int> next_;
};

/// The nodes that rules compute for these values.
std::set<vvm::NodeId> nodes_of_rules(const vvm::Graph& graph, const WallValues& values) {
  std::set<vvm::NodeId> nodes;
  std::vector<vvm::NodeId> open;
  for (const auto& each : values) open.push_back(each.second.node.node);
  while (!open.empty()) {
    const vvm::NodeId id = open.back();
    open.pop_back();
    const vvm::OpKind kind = graph[id].kind();
    if (!nodes.insert(id).second || kind == vvm::OpKind::RuleRead || kind == vvm::OpKind::Reduction ||
        kind == vvm::OpKind::Whole)
      continue;
    for (const vvm::Value& operand : graph[id].operands()) open.push_back(operand.node);
  }
  return nodes;
}

/// The components whose rules compute with entries on the wall, in groups of those that read each other.
std::map<int, int> find_feedback(Expansion& expansion, const Wall& wall, WallValues entries,
                                 const WallRules& rules) {
  vvm::Graph& graph = expansion.graph;
  // Two components may hold the same value, so each gets a node that stands for it alone.
  std::map<vvm::NodeId, int> reads;
  for (auto& [k, entry] : entries) {
    const Component& component = expansion.components[k];
    entry.node = graph.mirror(graph.field(k, component.type, false), {wall.axis, component.extra}, wall.side);
    reads[entry.node.node] = k;
  }
  const WallValues values = rules(entries);
  Ties ties;
  for (const vvm::NodeId id : nodes_of_rules(graph, values)) {
    expansion.budget.spend(1);
    for (const vvm::Value& operand : graph[id].operands()) {
      const auto read = reads.find(operand.node);
      if (read != reads.end()) ties.tie(reads.try_emplace(id, read->second).first->second, read->second);
    }
  }
  std::map<int, int> groups;
  for (const auto& [k, value] : values) {
    if (value.node == entries.at(k).node || !reads.contains(value.node.node)) continue;
    ties.tie(k, reads.at(value.node.node));
    groups[k] = k;
  }
  for (auto& [k, group] : groups) group = ties.group_of(k);
  return groups;
}

/// Whether any entry on a wall is set to something that depends on a field.
bool sets_walls_from_fields(const vvm::Graph& graph) {
  std::vector<bool> reads(graph.size());
  for (vvm::NodeId id = 0; id < graph.size(); ++id) {
    const vvm::Node& node = graph[id];
    const auto is_read = [&](const vvm::Value& operand) -> bool { return reads[operand.node]; };
    reads[id] = node.kind() == vvm::OpKind::RuleRead || std::ranges::any_of(node.operands(), is_read);
    const auto sets = [&](const vvm::Value& rule) {
      const vvm::Node& read = graph[rule];
      const bool keeps =
          read.kind() == vvm::OpKind::RuleRead && read.payload == 0 && read.inputs[0] == node.inputs[0];
      return is_read(rule) && !keeps;
    };
    if (node.op == Op::Wall && (sets(node.inputs[1]) || sets(node.inputs[2]))) return true;
  }
  return false;
}

}  // namespace

void let_settling_be_undone(vvm::Program& program) {
  vvm::Block& settle = program.block(vvm::BlockId::Settle);
  vvm::Block& unsettle = program.block(vvm::BlockId::Unsettle);
  if (!sets_walls_from_fields(settle.graph)) return;
  for (const vvm::Write& write : std::vector(settle.writes)) {
    const int copy = static_cast<int>(program.components.size());
    vvm::Component kept = program.components[write.component];
    kept.name += " as it was";
    kept.fixed = kept.derived = true;
    settle.writes.push_back(
        {copy, settle.graph.field(write.component, kept.type, false, kept.axes), write.extra});
    unsettle.writes.push_back(
        {write.component, unsettle.graph.field(copy, kept.type, false, kept.axes), write.extra});
    program.components.push_back(std::move(kept));
  }
}

WallValues lasting_values(Expansion& expansion, const Wall& wall, const WallValues& chain,
                          const WallRules& rules) {
  vvm::Graph& graph = expansion.graph;
  WallValues values = rules({});
  const std::map<int, int> groups = find_feedback(expansion, wall, values, rules);
  if (groups.empty()) return values;

  // The others are set first, since these may read them.
  for (const auto& each : groups) values.erase(each.first);
  const WallValues once = rules(values);
  for (const auto& each : groups) values[each.first] = once.at(each.first);
  const WallValues twice = rules(values);
  std::map<int, vvm::Value> lasts;
  for (const auto& [k, group] : groups) {
    const vvm::Value same = graph.apply(Op::Equal, {once.at(k).node, twice.at(k).node});
    const auto [all, is_first] = lasts.try_emplace(group, same);
    if (!is_first) all->second = graph.apply(Op::And, {all->second, same});
  }
  for (const auto& [k, group] : groups) {
    const vvm::Value as_it_is =
        graph.mirror(chain.at(k).node, {wall.axis, expansion.components[k].extra}, wall.side);
    values[k].node = graph.apply(Op::Select, {lasts.at(group), once.at(k).node, as_it_is});
  }
  return values;
}

vvm::Value about_own_entry(Expansion& expansion, int component, const Wall& wall, vvm::Value inside,
                           vvm::Value rule) {
  vvm::Graph& graph = expansion.graph;
  const vvm::Value wall_index = graph.convert(
      wall.is_high() ? cell_count(expansion, wall.axis).node : graph.integer(0), vvm::Type::Int32);
  const vvm::Value on_wall =
      graph.replace_leaves(rule, [&](const vvm::Node& node) -> std::optional<vvm::Value> {
        if (node.axis != wall.axis) return std::nullopt;
        switch (node.op) {
          case Op::Mirror: return graph.inner(node.inputs[0], {wall.axis, node.extra}, wall.side, 0);
          case Op::Coordinate: return graph.convert(domain_end(expansion, wall).node, node.type);
          case Op::Index: return wall_index;
          default: return std::nullopt;
        }
      });
  const vvm::Value own =
      graph.inner(inside, {wall.axis, expansion.components[component].extra}, wall.side, 0);
  if (on_wall == own) return rule;
  // What the entry on the wall has too much, the first ghost has too little, the second too much, and so on.
  const vvm::Value excess = graph.apply(Op::Sub, {own, on_wall});
  const vvm::Value steps = graph.apply(Op::Sub, {graph.index(wall.axis, true), wall_index});
  const vvm::Value parity = graph.apply(Op::Mod, {steps, graph.integer(2, vvm::Type::Int32)});
  const vvm::Value is_even = graph.apply(Op::Equal, {parity, graph.integer(0, vvm::Type::Int32)});
  return graph.apply(Op::Add,
                     {rule, graph.apply(Op::Select, {is_even, excess, graph.apply(Op::Neg, {excess})})});
}

}  // namespace paraiso::dsl
