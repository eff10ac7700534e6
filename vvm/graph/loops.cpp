#include "vvm/graph/loops.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace paraiso::vvm {

Value variable(Graph& graph, int level, int position, Type type, bool uniform, const Offset& extra,
               SetId set) {
  return graph.add({.op = Op::Variable,
                    .type = type,
                    .uniform = uniform,
                    .set = set,
                    .level = static_cast<std::uint8_t>(level),
                    .extra = extra,
                    .payload = position});
}

namespace {

Value chain_of(Graph& graph, std::span<const Carried> variables) {
  Value chain = graph.boolean(false);
  for (auto each = variables.rbegin(); each != variables.rend(); ++each)
    chain = graph.add(
        {.op = Op::Carry, .type = Type::Bool, .inputs = {chain, each->variable, each->first, each->next}});
  return chain;
}

}  // namespace

std::vector<Value> close_scan(Graph& graph, std::span<const Carried> variables, const Border& border,
                              Side start) {
  const Value chain = chain_of(graph, variables);
  const Value scan = graph.add({.op = Op::Scan,
                                .type = Type::Bool,
                                .uniform = true,
                                .axis = static_cast<std::uint8_t>(border.axis),
                                .side = start,
                                .level = graph[variables[0].variable].level,
                                .extra = border.extra,
                                .inputs = {chain}});
  std::vector<Value> outcomes;
  for (const Carried& each : variables) {
    outcomes.push_back(graph.add({.op = Op::Outcome,
                                  .type = graph[each.variable].type,
                                  .extra = border.extra,
                                  .payload = std::ssize(outcomes),
                                  .inputs = {scan}}));
  }
  return outcomes;
}

std::vector<Value> close_cell_loop(Graph& graph, std::span<const Carried> variables, int site) {
  const Value chain = chain_of(graph, variables);
  const std::uint8_t level = graph[variables[0].variable].level;
  const Value loop =
      graph.add({.op = Op::Loop, .type = Type::Bool, .level = level, .payload = site, .inputs = {chain}});
  std::vector<Value> results;
  for (const Carried& each : variables) {
    const Node model = graph[each.variable];
    results.push_back(
        graph.add({.op = Op::Result, .type = model.type, .payload = std::ssize(results), .inputs = {loop}}));
  }
  return results;
}

std::vector<Carried> variables_of(const Graph& graph, const Value& loop) {
  const auto operand = [&](const Value& value, int slot) {
    return graph.shifted(graph[value].inputs[slot], value.offset);
  };
  std::vector<Carried> variables;
  for (Value carry = operand(loop, 0); graph[carry].op == Op::Carry; carry = operand(carry, 0))
    variables.push_back({operand(carry, 1), operand(carry, 2), operand(carry, 3)});
  return variables;
}

std::vector<Value> invariants_of(const Graph& graph, const Value& loop) {
  const int level = graph[loop].level;
  std::vector<Value> invariants;
  std::set<Value> seen;
  for (std::vector<Value> open = {loop}; !open.empty();) {
    const Value reader = open.back();
    open.pop_back();
    for (const Value& operand : graph[reader].operands()) {
      const Value value = graph.shifted(operand, reader.offset);
      if (seen.insert(value).second) (graph[value].scope >> level != 0 ? open : invariants).push_back(value);
    }
  }
  return invariants;
}

std::set<Value> scanned_values(const Graph& graph, std::span<const Carried> variables) {
  const int level = graph[variables[0].variable].level;
  std::set<Value> seen;
  std::vector<Value> open;
  for (const Carried& each : variables) open.push_back(each.next);
  while (!open.empty()) {
    const Value value = open.back();
    open.pop_back();
    if (!seen.insert(value).second || graph[value].scope >> level == 0) continue;
    for (const Value& operand : graph[value].operands()) open.push_back(graph.shifted(operand, value.offset));
  }
  std::erase_if(seen, [&](const Value& value) { return graph[value].scope >> level != 0; });
  return seen;
}

std::optional<Unbounded> without_bounds(Graph& graph, std::span<const Value> values, int level,
                                        bool drops_walls) {
  const auto changes = [&](const Value& value) { return (graph[value].scope >> level & 1) != 0; };
  Unbounded result;
  std::set<NodeId> cone;
  for (std::vector<Value> open(values.begin(), values.end()); !open.empty();) {
    const Value value = open.back();
    open.pop_back();
    const Node& node = graph[value];
    if (!changes(value) || node.op == Op::Variable || !cone.insert(value.node).second) continue;
    if (node.kind() == OpKind::Pointwise) {
      open.insert(open.end(), node.operands().begin(), node.operands().end());
    } else if (node.kind() == OpKind::Bound && (drops_walls || node.op != Op::Wall)) {
      open.push_back(node.inputs[0]);
      result.lost_ghosts = result.lost_ghosts || !changes(node.inputs[0]);
    } else {
      return std::nullopt;
    }
  }

  std::map<NodeId, Value> rebuilt;
  const auto renewed = [&](const Value& value) {
    return rebuilt.contains(value.node) ? graph.shifted(rebuilt.at(value.node), value.offset) : value;
  };
  for (const NodeId id : cone) {
    const Node node = graph[id];
    std::vector<Value> operands;
    std::ranges::transform(node.operands(), std::back_inserter(operands), renewed);
    rebuilt[id] = node.kind() == OpKind::Bound ? operands[0] : graph.copy(node, operands);
    for (const std::string& label : std::vector(graph.labels(id).begin(), graph.labels(id).end()))
      graph.set_label(rebuilt[id], label);
  }
  std::ranges::transform(values, std::back_inserter(result.values), renewed);
  return result;
}

std::vector<Value> arguments_of(const Graph& graph, const Node& repeat) {
  std::vector<Value> arguments;
  for (Value link = repeat.inputs[0]; graph[link].op == Op::Argument; link = graph[link].inputs[0])
    arguments.push_back(graph[link].inputs[1]);
  return arguments;
}

void drop_unused_loops(Program& program) {
  std::set<std::int64_t> used;
  const auto note_repeats = [&](const Graph& graph) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (graph[id].op == Op::Repeat || graph[id].op == Op::Descend) used.insert(graph[id].payload);
    }
  };
  for (const Block& block : program.blocks) note_repeats(block.graph);
  for (auto loop = std::ssize(program.loops) - 1; loop >= 0; --loop) {
    if (!used.contains(loop)) program.loops[loop] = {};
    note_repeats(program.loops[loop].block.graph);
  }
}

bool has_op(const Graph& graph, Op op) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op == op) return true;
  }
  return false;
}

}  // namespace paraiso::vvm
