// Moves the body of a loop that repeats whole-grid work into a block of its own.
#include <algorithm>
#include <map>

#include "vvm/graph/demand.hpp"
#include "vvm/graph/loops.hpp"
#include "vvm/graph/rewrite.hpp"

namespace paraiso::vvm {
namespace {

/// An invariant that costs more than this is computed once and stored, and not in every pass.
constexpr int kHoistingCost = 24;

class Outliner {
 public:
  Outliner(const Graph& graph, Components fields, std::span<const Carried> variables,
           std::span<const Value> checks)
      : graph_(graph), fields_(fields), level_(graph[variables[0].variable].level) {
    for (const Carried& each : variables) {
      const Node& node = graph[each.variable];
      const int component = static_cast<int>(body_.components.size());
      inputs_[each.variable.node] = {component, {}};
      body_.components.push_back(
          {graph.label(each.variable.node), node.type, node.uniform, false, node.extra});
      body_.components.back().set = node.set;
      arguments_.push_back(each.first);
      flat_.writes.push_back({component, each.next, node.extra});
    }
    flat_.checks.assign(checks.begin(), checks.end());
  }

  /// The body, and in `arguments` the values that it starts from.
  LoopBody outline(std::vector<Value>& arguments) {
    find_inputs();
    values_.resize(graph_.size());
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (demands_[id]) values_[id] = move(id);
    }
    for (Write& write : flat_.writes) write.value = renewed(write.value);
    for (Value& check : flat_.checks) check = renewed(check);
    body_.block = extract_block(moved_, flat_.writes, {}, flat_.checks);
    arguments = arguments_;
    return std::move(body_);
  }

 private:
  struct Input {
    int component = 0;
    Offset origin;  ///< Entry p of the component is entry `p + origin` of the node.
  };

  [[nodiscard]] Value renewed(const Value& value) const {
    return moved_.shifted(values_[value.node], value.offset);
  }

  /// Such a loop was closed elsewhere, so its variables may be the very nodes that this loop's are.
  [[nodiscard]] bool is_other_loop(const Node& node) const {
    return node.op == Op::Loop && node.scope >> level_ == 0;
  }

  Value move_other_loop(NodeId loop) {
    std::map<NodeId, Value> parts = {{loop, {}}};
    for (std::vector<NodeId> open = {loop}; !open.empty();) {
      const Node& reader = graph_[open.back()];
      open.pop_back();
      for (const Value& operand : reader.operands()) {
        if (graph_[operand].scope >> graph_[loop].level != 0 && parts.try_emplace(operand.node).second)
          open.push_back(operand.node);
      }
    }
    for (auto& [id, part] : parts) {
      std::vector<Value> operands;
      for (const Value& operand : graph_[id].operands()) {
        const auto own = parts.find(operand.node);
        operands.push_back(own == parts.end() ? renewed(operand)
                                              : moved_.shifted(own->second, operand.offset));
      }
      part = moved_.copy(graph_[id], operands);
    }
    return parts.at(loop);
  }

  Value move(NodeId id) {
    const Node& node = graph_[id];
    if (is_other_loop(node)) return move_other_loop(id);
    if (const auto input = inputs_.find(id); input != inputs_.end())
      return moved_.shifted(moved_.field(input->second.component, node.type, node.uniform, kAllAxes,
                                         body_.components[input->second.component].set),
                            -input->second.origin);
    std::vector<Value> operands;
    // Only the rule for a side that nobody reads has no demand.
    for (const Value& operand : node.operands())
      operands.push_back(demands_[operand.node] ? renewed(operand) : moved_.constant(node.type, {}));
    const Value value = moved_.copy(node, operands);
    for (const std::string& label : graph_.labels(id)) moved_.set_label(value, label);
    return value;
  }

  [[nodiscard]] std::vector<int> costs() const {
    std::vector<int> costs(graph_.size());
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (graph_[id].kind() == OpKind::Points) costs[id] = kHoistingCost + 1;
      if (graph_[id].uniform || graph_[id].kind() != OpKind::Pointwise) continue;
      const bool reads_collected = graph_[id].op == Op::Lookup && collects(graph_[graph_[id].inputs[0]].op);
      costs[id] = reads_collected ? kHoistingCost + 1 : info(graph_[id].op).cost;
      for (const Value& operand : graph_[id].operands()) costs[id] += costs[operand.node];
      costs[id] = std::min(costs[id], kHoistingCost + 1);
    }
    return costs;
  }

  /// The entries of an invariant node to hand in, or nothing if the body should compute it.
  [[nodiscard]] std::optional<Box> handed_in(const Node& node, const Box& demand, bool is_costly) const {
    if (node.op == Op::Field) return Box{{}, fields_[node.payload].extra};
    if (node.op == Op::Variable || node.op == Op::Outcome || node.op == Op::Slide) return Box{{}, node.extra};
    if (node.op == Op::Constant || !node.is_value()) return std::nullopt;
    if (node.uniform) return Box{};
    const Box whole_array = {{}, {{1, 1, 1}}};
    const bool fits = whole_array.contains({{}, demand.high - demand.low});
    return is_costly && fits ? std::optional(demand) : std::nullopt;
  }

  /// Works back from the roots, as far as what is handed in.
  void find_inputs() {
    demands_.resize(graph_.size());
    // A rule means nothing away from its fill.
    std::vector<bool> stays(graph_.size());
    const auto demand = [&](const Value& value, const Box& box) {
      widen(demands_[value.node], graph_[value].uniform ? Box{} : box.shifted(value.offset));
    };
    for (const Write& write : flat_.writes) demand(write.value, {{}, write.extra});
    for (const Value& check : flat_.checks) demand(check, {});
    const std::vector<int> cost = costs();
    for (NodeId id = graph_.size() - 1; id >= 0; --id) {
      const std::optional<Box> needed = demands_[id];
      if (!needed || inputs_.contains(id)) continue;
      const Node& node = graph_[id];
      const bool is_costly = cost[id] > kHoistingCost && !stays[id];
      if (const auto box = node.scope >> level_ == 0 ? handed_in(node, *needed, is_costly) : std::nullopt) {
        inputs_[id] = {static_cast<int>(body_.components.size()), box->low};
        body_.components.push_back({graph_.label(id), node.type, node.uniform, true, box->high - box->low});
        if (node.is_point_value()) body_.components.back().set = node.set;
        arguments_.push_back(graph_.shifted({id}, box->low));
        continue;
      }
      const std::vector<Value> operands = is_other_loop(node)
                                              ? invariants_of(graph_, {id})
                                              : std::vector(node.operands().begin(), node.operands().end());
      for (int slot = 0; slot < std::ssize(operands); ++slot) {
        if (const auto box = operand_box(node, slot, *needed)) demand(operands[slot], *box);
        if (node.kind() == OpKind::Bound ? slot > 0 : stays[id] && node.kind() == OpKind::Pointwise)
          stays[operands[slot].node] = true;
      }
    }
  }

  const Graph& graph_;
  Components fields_;
  int level_;
  Block flat_;  ///< Only its roots, which are in `graph_`.
  Demands demands_;
  std::map<NodeId, Input> inputs_;
  std::vector<Value> arguments_;
  Graph moved_;
  std::vector<Value> values_;  ///< In `moved_`.
  LoopBody body_;
};

}  // namespace

std::vector<Value> close_grid_loop(Graph& graph, Components fields, std::span<const Carried> variables,
                                   std::span<const Value> checks, int site, std::vector<LoopBody>& loops) {
  std::vector<Value> arguments;
  LoopBody& body = loops.emplace_back(Outliner(graph, fields, variables, checks).outline(arguments));
  body.site = site;
  const auto add = [&](Op op, std::int64_t payload, const Component& like, Value first, Value second = {}) {
    return graph.add({.op = op,
                      .type = like.type,
                      .uniform = op != Op::Outcome || like.uniform,
                      .set = op == Op::Outcome ? like.set : kNoSet,
                      .extra = like.extra,
                      .payload = payload,
                      .inputs = {first, second}});
  };
  Value chain = graph.boolean(false);
  for (auto k = std::ssize(arguments) - 1; k >= 0; --k)
    chain = add(Op::Argument, 0, body.components[k], chain, arguments[k]);
  const Value repeat = add(Op::Repeat, std::ssize(loops) - 1, body.components[0], chain);
  std::vector<Value> outcomes;
  for (int k = 0; k < std::ssize(variables); ++k)
    outcomes.push_back(add(Op::Outcome, k, body.components[k], repeat));
  return outcomes;
}

}  // namespace paraiso::vvm
