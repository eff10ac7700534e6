#include "vvm/graph/levels.hpp"

#include <algorithm>
#include <map>

#include "vvm/graph/loops.hpp"

namespace paraiso::vvm {
namespace {

/// Keeps a level's arguments apart from the variables of loops that were closed at the same depth.
constexpr int kFirstArgument = 1 << 24;

class LevelBuilder {
 public:
  LevelBuilder(const Graph& graph, int depth) : graph_(graph), depth_(depth), is_fine_(graph.size()) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      const Node& node = graph[id];
      is_fine_[id] =
          node.op == Op::Field || node.op == Op::Time || node.op == Op::TimeStep ||
          node.op == Op::StepCount || node.op == Op::Repeat || node.op == Op::Loop || node.set != kNoSet ||
          (node.op == Op::Variable && node.level < depth) ||
          std::ranges::any_of(node.operands(), [&](const Value& each) { return is_fine_[each.node]; });
    }
  }

  void add_component(NodeId id) {
    const Node& node = graph_[id];
    moved_[id] = body.block.graph.field(static_cast<int>(body.components.size()), node.type, node.uniform);
    body.components.push_back({graph_.label(id), node.type, node.uniform, true});
  }

  /// Depth first, so that equal levels number their nodes alike.
  std::optional<Value> move(const Value& root) {
    for (std::vector<NodeId> open = {root.node}; !open.empty();) {
      const NodeId id = open.back();
      const Node& node = graph_[id];
      const auto operands = node.operands();
      const auto missing =
          std::ranges::find_if(operands, [&](const Value& each) { return !moved_.contains(each.node); });
      if (moved_.contains(id)) {
        open.pop_back();
      } else if (is_taken_from_outside(id)) {
        add_component(id);
        outside.push_back({id});
      } else if (is_fine_[id] &&
                 (operands.empty() || node.set != kNoSet || node.op == Op::Repeat || node.op == Op::Loop)) {
        return std::nullopt;
      } else if (missing != operands.end()) {
        open.push_back(missing->node);
      } else {
        copy(id);
      }
    }
    return renewed(root);
  }

  LoopBody body{.is_level = true};
  std::vector<Value> outside;

 private:
  /// Arithmetic is done again on each grid, since it may hold a spacing.
  [[nodiscard]] bool is_taken_from_outside(NodeId id) const {
    const Node& node = graph_[id];
    return is_fine_[id] && node.uniform && node.is_value() && node.scope >> depth_ == 0 &&
           (node.kind() != OpKind::Pointwise || node.op == Op::Result ||
            (node.op == Op::Lookup && graph_[node.inputs[0]].set != kNoSet));
  }

  [[nodiscard]] Value renewed(const Value& value) const {
    return body.block.graph.shifted(moved_.at(value.node), value.offset);
  }

  void copy(NodeId id) {
    std::vector<Value> operands;
    for (const Value& operand : graph_[id].operands()) operands.push_back(renewed(operand));
    const Value value = moved_[id] = body.block.graph.copy(graph_[id], operands);
    for (const std::string& label : graph_.labels(id)) body.block.graph.set_label(value, label);
  }

  const Graph& graph_;
  int depth_;
  std::vector<bool> is_fine_;  ///< By node: whether it depends on what only the finest grid knows.
  std::map<NodeId, Value> moved_;
};

bool is_same_level(const LoopBody& a, const LoopBody& b) {
  bool is_same = a.is_level && a.interpolates == b.interpolates &&
                 a.block.graph.size() == b.block.graph.size() &&
                 std::ranges::equal(a.block.writes, b.block.writes, {}, &Write::value, &Write::value);
  for (NodeId id = 0; is_same && id < a.block.graph.size(); ++id)
    is_same = a.block.graph[id] == b.block.graph[id];
  return is_same;
}

}  // namespace

Value level_argument(Graph& graph, int depth, int position, Type type, bool uniform) {
  return variable(graph, depth, kFirstArgument + position, type, uniform);
}

std::vector<Value> descend(Graph& graph, int level, std::span<const Value> arguments, Type real,
                           std::size_t results) {
  Value chain = graph.boolean(false);
  for (auto each = arguments.rbegin(); each != arguments.rend(); ++each)
    chain =
        graph.add({.op = Op::Argument, .type = graph[*each].type, .uniform = true, .inputs = {chain, *each}});
  const Value descent =
      graph.add({.op = Op::Descend, .type = real, .uniform = true, .payload = level, .inputs = {chain}});
  std::vector<Value> outcomes;
  while (outcomes.size() < results)
    outcomes.push_back(
        graph.add({.op = Op::Outcome, .type = real, .payload = std::ssize(outcomes), .inputs = {descent}}));
  return outcomes;
}

std::optional<ClosedLevel> close_level(const Graph& graph, int depth, std::span<const Value> arguments,
                                       std::span<const Value> results, const std::optional<Box>& ghosts,
                                       std::vector<LoopBody>& loops) {
  LevelBuilder builder(graph, depth);
  builder.body.interpolates = ghosts.has_value();
  for (const Value& result : results) builder.body.components.push_back({"result", graph[result].type});
  for (const Value& argument : arguments) builder.add_component(argument.node);
  std::vector<Write>& writes = builder.body.block.writes;
  for (const Value& result : results) {
    const std::optional<Value> moved = builder.move(result);
    if (!moved) return std::nullopt;
    writes.push_back({static_cast<int>(writes.size()), *moved, {}, ghosts.value_or(Box{})});
  }
  const auto same =
      std::ranges::find_if(loops, [&](const LoopBody& each) { return is_same_level(each, builder.body); });
  const auto number = static_cast<int>(same - loops.begin());
  if (same == loops.end()) loops.push_back(std::move(builder.body));
  return ClosedLevel{number, builder.outside};
}

}  // namespace paraiso::vvm
