#include <algorithm>

#include "vvm/graph/demand.hpp"
#include "vvm/graph/loops.hpp"
#include "vvm/graph/points.hpp"
#include "vvm/graph/rewrite.hpp"
#include "vvm/schedule/steps.hpp"

namespace paraiso::vvm {
namespace {

bool is_clock(Op op) { return op == Op::Time || op == Op::TimeStep || op == Op::StepCount; }

std::optional<Value> written_value(const Block& block, std::int64_t component) {
  const auto found = std::find_if(block.writes.begin(), block.writes.end(),
                                  [&](const Write& write) { return write.component == component; });
  return found == block.writes.end() ? std::nullopt : std::optional(found->value);
}

bool changes_between_steps(const Block& time_step, const Block& step) {
  for (NodeId id = 0; id < time_step.graph.size(); ++id) {
    const Node& node = time_step.graph[id];
    if (is_clock(node.op) || (node.op == Op::Field && written_value(step, node.payload))) return true;
  }
  return false;
}

/// Adds the next step's time step as the result. Only exact interning joins the two graphs.
Block with_next_time_step(Block step, const Block& time_step) {
  const auto after_step = [&](Graph& out, NodeId id, std::span<const Value>) -> std::optional<Value> {
    const Node& node = time_step.graph[id];
    switch (node.op) {
      case Op::Field: return written_value(step, node.payload);
      case Op::Time: return out.apply(Op::Add, {out.clock(Op::Time), out.clock(Op::TimeStep)});
      case Op::StepCount: return out.apply(Op::Add, {out.clock(Op::StepCount), out.integer(1)});
      default: return std::nullopt;
    }
  };
  step.results = transplant(time_step.graph, time_step.results, step.graph, after_step);
  return step;
}

/// For each component that has one, the bound along x that can be filled a step ahead.
std::map<int, NodeId> find_carried_bounds(const Program& program, const Block& step) {
  const Graph& graph = step.graph;
  std::map<int, NodeId> bounds;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if ((node.op != Op::Wrap && node.op != Op::Ghost) || node.axis != 0) continue;
    const Node& field = graph[node.inputs[0]];
    if (!field.is_grid_field() || node.inputs[0].offset != Offset{}) continue;
    // Only a kernel can fill rows as it writes them. A value that is merely renamed gains nothing.
    const auto next = written_value(step, field.payload);
    const bool renamed = next && next->offset == Offset{} && graph[*next].kind() != OpKind::Pointwise;
    if (!renamed && node.extra == program.components[field.payload].extra && is_timeless(graph, id)) {
      bounds.emplace(field.payload, id);
    }
  }
  return bounds;
}

}  // namespace

bool is_timeless(const Graph& graph, NodeId bound) {
  const auto operands = graph[bound].operands();
  std::set<NodeId> seen;
  for (std::vector<Value> open(operands.begin() + 1, operands.end()); !open.empty();) {
    const NodeId id = open.back().node;
    const Node& node = graph[id];
    open.pop_back();
    if (is_clock(node.op) || node.op == Op::Field || node.kind() == OpKind::Reduction) return false;
    // Filling a step ahead must not make a loop fail early.
    if (node.kind() == OpKind::Whole || node.op == Op::Loop) return false;
    if (node.kind() == OpKind::RuleRead && node.inputs[0] != operands[0]) return false;
    if (node.kind() == OpKind::Pointwise && seen.insert(id).second) {
      open.insert(open.end(), node.operands().begin(), node.operands().end());
    }
  }
  return true;
}

RotatedStep rotate_step(const Program& program) {
  Block step = program.probes_in_step ? with_probes(program) : program.block(BlockId::Step);
  const Block& time_step = program.block(BlockId::TimeStep);
  const bool changes = changes_between_steps(time_step, step);
  const bool stands_apart = changes && (!time_step.checks.empty() || has_op(time_step.graph, Op::Loop) ||
                                        has_op(time_step.graph, Op::Repeat));
  if (changes && !stands_apart) step = with_next_time_step(std::move(step), time_step);
  step = extract_block(step.graph, step.writes, step.results, step.checks);

  const Demands demands = demanded_boxes(step);
  std::vector<bool> carried(program.components.size());
  std::vector<Write> refills;
  std::vector<bool> filled_ahead(step.graph.size());
  for (const auto& [component, bound] : find_carried_bounds(program, step)) {
    const Offset extra = program.components[component].extra;
    refills.push_back({component, {bound}, extra, demands[bound].value_or(Box{})});
    carried[component] = filled_ahead[bound] = true;
  }

  const auto with_ghosts = [&](Graph& out, const Write& refill, const Value& value) {
    const auto of_value = [&](Graph&, NodeId id, std::span<const Value>) {
      return step.graph[id].op == Op::Field ? std::optional(value) : std::nullopt;
    };
    return transplant(step.graph, std::array{refill.value}, out, of_value)[0];
  };
  const auto already_filled = [&](Graph& out, NodeId id,
                                  std::span<const Value> operands) -> std::optional<Value> {
    if (filled_ahead[id]) return operands[0];
    const Node& node = step.graph[id];
    if (node.op != Op::Wrap || node.axis == 0) return std::nullopt;
    // A new value that is wrapped along another axis gets its carried ghosts first, so one array serves both.
    for (const Write& refill : refills) {
      if (written_value(step, refill.component) == node.inputs[0] && refill.extra == node.extra)
        return out.wrap(with_ghosts(out, refill, operands[0]), {node.axis, node.extra});
    }
    return std::nullopt;
  };
  Block rotated = rewrite(step, already_filled);
  for (Write& write : rotated.writes) {
    for (const Write& refill : refills) {
      if (refill.component != write.component) continue;
      write.value = with_ghosts(rotated.graph, refill, write.value);
      write.ghosts = refill.ghosts;
    }
  }
  return {std::move(rotated), extract_block(step.graph, refills, {}), carried, stands_apart};
}

}  // namespace paraiso::vvm
