// Takes rare conditions that look at neighbours out of a step, and counts the cells where one holds.
#include <algorithm>
#include <map>
#include <set>

#include "vvm/graph/loops.hpp"
#include "vvm/graph/rewrite.hpp"
#include "vvm/rewrites/rewrites.hpp"
#include "vvm/schedule/steps.hpp"

namespace paraiso::vvm {
namespace {

/// Beyond so many in one box, the entries of a flag are not worth testing one by one.
constexpr int kMostFlagOffsets = 125;

/// The bools that a condition is the `or` of.
std::set<Value> flags_of(const Graph& graph, NodeId condition) {
  std::set<Value> flags;
  std::set<Value> seen;
  for (std::vector<Value> open = {{condition}}; !open.empty();) {
    const Value value = open.back();
    open.pop_back();
    const Node& node = graph[value];
    if (!seen.insert(value).second) continue;
    if (node.op != Op::Or && node.op != Op::Rarely) {
      flags.insert(value);
      continue;
    }
    for (const Value& operand : node.operands()) open.push_back(graph.shifted(operand, value.offset));
  }
  return flags;
}

bool looks_at_neighbours(const std::set<Value>& flags) {
  return std::ranges::adjacent_find(flags, {}, &Value::node) != flags.end();
}

/// For each node, the axes along which it repeats beyond the grid.
std::vector<std::array<bool, kMaxAxes>> find_periodic(const Program& program, const Graph& graph) {
  std::vector<std::array<bool, kMaxAxes>> periodic;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    std::array<bool, kMaxAxes> own = program.periodic;
    for (const Value& operand : node.uniform ? std::span<const Value>() : node.operands()) {
      for (int axis = 0; axis < kMaxAxes; ++axis) own[axis] = own[axis] && periodic[operand.node][axis];
    }
    if (node.op == Op::Coordinate || node.op == Op::Index || node.op == Op::Wrap)
      own[node.axis] = node.op == Op::Wrap;
    periodic.push_back(own);
  }
  return periodic;
}

/// Where a flag is an `and` with `0 <= index < cells`: the offset at which it is false beyond both walls.
std::optional<int> offset_within_walls(const Graph& graph, NodeId flag, int axis) {
  const auto is = [&](const Value& value, Op op) {
    return graph[value].op == op && graph[value].axis == axis;
  };
  std::optional<int> from;
  std::optional<int> to;
  std::set<Value> seen;
  for (std::vector<Value> open = {{flag}}; !open.empty();) {
    const Value value = open.back();
    open.pop_back();
    const Node& node = graph[value];
    if (node.operands().size() != 2 || !seen.insert(value).second) continue;
    const Value left = graph.shifted(node.inputs[0], value.offset);
    const Value right = graph.shifted(node.inputs[1], value.offset);
    if (node.op == Op::And) open.insert(open.end(), {left, right});
    if (node.op == Op::LessEqual && graph.constant_of(left) == Scalar{} && is(right, Op::Index) &&
        graph[right].payload == 0)
      from = -right.offset[axis];
    if (node.op == Op::Less && is(left, Op::Index) && graph[left].payload == 0 &&
        graph[right].op == Op::Convert && is(graph[right].inputs[0], Op::Cells))
      to = -left.offset[axis];
  }
  return from == to ? from : std::nullopt;
}

class Guesser {
 public:
  Guesser(const Program& program, const Block& step)
      : program_(program), step_(step), graph_(step.graph), rarity_(step, Skip::Rare) {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      const auto is_false = [&](const Value& operand) { return is_false_[operand.node]; };
      is_false_.push_back(node.op == Op::Rarely ? is_false(node.inputs[0]) || assume_false(id)
                          : node.op == Op::And
                              ? std::ranges::any_of(node.operands(), is_false)
                              : node.op == Op::Or && std::ranges::all_of(node.operands(), is_false));
    }
  }

  [[nodiscard]] std::optional<Block> guess() const {
    if (!is_worthwhile_ || !keeps_failures()) return std::nullopt;
    Block block = step_;
    const auto periodic = find_periodic(program_, graph_);
    for (const auto& [flag, boxes] : needed_) {
      for (const Offset& offset : covering(flag, boxes, periodic[flag]))
        block.results.push_back(graph_.shifted({flag}, offset));
    }
    block = rewrite(block, [&](Graph& out, NodeId id, std::span<const Value> in) -> std::optional<Value> {
      if (is_false_[id]) return out.boolean(false);
      const bool adds_zeros = graph_[id].op == Op::GridSum && out.constant_of(in[0]) == Scalar{};
      return adds_zeros ? std::optional(out.constant(graph_[id].type, {})) : std::nullopt;
    });
    Graph& graph = block.graph;
    const auto flags = block.results.begin() + std::ssize(step_.results);
    Value any = graph.apply(Op::Rarely, {*flags});
    for (const Value& flag : std::span(flags + 1, block.results.end()))
      any = graph.apply(Op::Or, {any, graph.apply(Op::Rarely, {flag})});
    block.results.erase(flags, block.results.end());
    block.results.push_back(graph.reduce(Op::GridSum, graph.convert(any, Type::Int32), {}));
    return drop_unread_bounds(block);
  }

 private:
  /// One that is needed only at the cells costs nothing to add. Any other may as well stay a branch.
  bool assume_false(NodeId id) {
    if (graph_[id].uniform || graph_[id].is_point_value() || graph_[id].scope != 0 || !rarity_.is_common(id))
      return false;
    const std::set<Value> flags = flags_of(graph_, id);
    const Box box = rarity_.demand(id);
    const Offset size = box.high - box.low + Offset{{1, 1, 1}};
    const bool widens = looks_at_neighbours(flags) && 1.0 * size[0] * size[1] * size[2] <= kMostFlagOffsets;
    if (!widens && box.low != box.high) return false;
    is_worthwhile_ = is_worthwhile_ || widens;
    for (const Value& flag : flags) needed_[flag.node].insert(box.shifted(flag.offset));
    return true;
  }

  /// A loop that is left out must be one that would not have started. Points fail too late to be taken back.
  [[nodiscard]] bool keeps_failures() const {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if ((graph_[id].op == Op::Loop || graph_[id].op == Op::Check) &&
          graph_[graph_[id].inputs[0]].is_point_value())
        return false;
      if (graph_[id].op == Op::Loop && graph_[id].scope == 0 && !rarity_.runs_anyway(id) &&
          !is_false_[variables_of(graph_, {id})[0].first.node])
        return false;
    }
    return true;
  }

  /// The offsets at which the cells cover these boxes. Where the flag repeats, the middle one does.
  /// Where it is false beyond the walls, the one that lies between them does.
  [[nodiscard]] std::set<Offset> covering(NodeId flag, const std::set<Box>& boxes,
                                          const std::array<bool, kMaxAxes>& periodic) const {
    Box hull = *boxes.begin();
    for (const Box& box : boxes) hull = hull.joined(box);
    std::set<Offset> offsets;
    for (Box box : boxes) {
      for (int axis = 0; axis < kMaxAxes; ++axis) {
        if (periodic[axis]) box.low[axis] = box.high[axis] = (hull.low[axis] + hull.high[axis]) >> 1;
        if (const auto within = offset_within_walls(graph_, flag, axis))
          box.low[axis] = box.high[axis] = *within;
      }
      for (int k = box.low[2]; k <= box.high[2]; ++k) {
        for (int j = box.low[1]; j <= box.high[1]; ++j) {
          for (int i = box.low[0]; i <= box.high[0]; ++i) offsets.insert({{i, j, k}});
        }
      }
    }
    return offsets;
  }

  const Program& program_;
  const Block& step_;
  const Graph& graph_;
  Rarity rarity_;
  std::vector<bool> is_false_;
  std::map<NodeId, std::set<Box>> needed_;  ///< Where each flag must be false.
  bool is_worthwhile_ = false;
};

}  // namespace

std::optional<Block> guess_step(const Program& program, const Block& step) {
  // A loop over the whole grid could spend long on a wrong guess, and a count rules out time blocks.
  const bool reduces =
      has_op(step.graph, Op::GridSum) || has_op(step.graph, Op::GridMin) || has_op(step.graph, Op::GridMax);
  if (!reduces || !has_op(step.graph, Op::Rarely) || has_op(step.graph, Op::Repeat)) return std::nullopt;
  return Guesser(program, step).guess();
}

}  // namespace paraiso::vvm
