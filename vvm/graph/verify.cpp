// Checks of the graph's invariants. A failure is our bug, so it is an InternalError.
#include <fmt/format.h>

#include "base/errors.hpp"
#include "vvm/graph/demand.hpp"
#include "vvm/graph/rewrite.hpp"

namespace paraiso::vvm {
namespace {

void require(bool holds, Op op, std::string_view what) {
  if (!holds) throw InternalError(fmt::format("malformed '{}': {}", info(op).name, what));
}

bool takes(Accepts accepts, Type type) {
  switch (accepts) {
    case Accepts::Bools: return type == Type::Bool;
    case Accepts::Numbers: return type != Type::Bool;
    case Accepts::Reals: return is_real(type);
    default: return true;
  }
}

void verify_leaves(const Program& program, Components components, const Block& block) {
  const auto demands = demanded_boxes(block);
  for (NodeId id = 0; id < block.graph.size(); ++id) {
    const Node& node = block.graph[id];
    const auto& demand = demands[id];
    if (!demand) continue;
    for (const Value& operand :
         node.kind() == OpKind::Pointwise ? node.operands() : std::span<const Value>()) {
      const Node& read = block.graph[operand];
      require(read.uniform || (read.is_point_value() ? read.set : kNoSet) == node.set, node.op,
              "points meet other entries");
    }
    require(node.scope == 0 || node.kind() == OpKind::Pointwise || node.op == Op::Variable, node.op,
            "whole-grid work inside a loop that each cell runs alone");
    const bool reduces = node.kind() == OpKind::Reduction;
    const Type type = reduces ? block.graph[node.inputs[0]].type : node.type;
    const bool fits_grid = type == program.real || type == Type::Int32 || type == Type::Bool;
    require((node.uniform && !reduces) || fits_grid, node.op,
            "a grid value of another width than the program's");
    require(node.axis < program.axes || node.op == Op::TableExtent, node.op, "an axis that the grid lacks");
    for (int axis = program.axes; axis < kMaxAxes; ++axis) {
      require(demand->low[axis] == 0 && demand->high[axis] == 0, node.op, "a shift along a missing axis");
    }
    if (node.op == Op::Parameter) {
      require(node.type == program.parameters.at(node.payload).type, node.op, "the wrong type");
    } else if (node.op == Op::Field) {
      const Component& component = components.at(node.payload);
      require(node.type == component.type && node.uniform == component.uniform, node.op, "the wrong type");
      require(Box{{}, component.extra}.contains(demand->along(node.axes)), node.op,
              "read outside the grid without a bound");
    }
  }
}

void verify_rule_reads(const Block& block) {
  const Graph& graph = block.graph;
  std::vector<bool> reads_for_rule(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    reads_for_rule[id] = node.kind() == OpKind::RuleRead;
    for (std::size_t slot = 0; slot < node.operands().size(); ++slot) {
      const Value& operand = node.inputs[slot];
      if (!reads_for_rule[operand.node]) continue;
      const bool is_rule = node.kind() == OpKind::Bound && slot > 0;
      require(is_rule || node.kind() == OpKind::Pointwise, node.op, "a rule read outside a rule");
      reads_for_rule[id] = !is_rule;
    }
  }
  for (const Value& root : roots_of(block)) {
    require(!reads_for_rule[root.node], graph[root].op, "a rule read outside a rule");
  }
}

void verify_roots(Components components, const Block& block) {
  for (const Value& root : roots_of(block))
    require(block.graph[root].scope == 0, block.graph[root].op, "a variable outside its loop");
  for (const Write& write : block.writes) {
    const Component& component = components.at(write.component);
    const Node& node = block.graph[write.value];
    require(
        node.type == component.type && write.extra == component.extra && (node.uniform || !component.uniform),
        node.op, "does not fit " + component.name);
  }
  for (const Value& result : block.results) {
    require(block.graph[result].uniform, block.graph[result].op, "a result that is not uniform");
  }
}

}  // namespace

void verify_arity(Op op, std::size_t operand_count) {
  require(info(op).kind == OpKind::Pointwise && info(op).evaluate != nullptr, op,
          "not a plain pointwise operation");
  require(static_cast<int>(operand_count) == info(op).arity, op, "the wrong number of operands");
}

void verify_node(const Graph& graph, const Node& node) {
  const auto operands = node.operands();
  for (const Value& operand : operands) {
    require(operand.node >= 0 && operand.node < graph.size(), node.op, "an operand of another graph");
    require(!graph[operand].uniform || operand.offset == Offset{}, node.op, "a shifted uniform");
    const Node& read = graph[operand];
    require(!read.is_point_value() || operand.offset == Offset{}, node.op, "a shifted point value");
  }
  if (operands.empty() || info(node.op).accepts == Accepts::Mixed) return;
  const Type type = graph[operands.back()].type;
  require(takes(info(node.op).accepts, type), node.op, "an operand of a type that it does not take");
  require(node.kind() != OpKind::Reduction || type != Type::Bool, node.op, "a reduction of bools");
  for (std::size_t slot = 0; slot < operands.size(); ++slot) {
    const Type wanted = node.op == Op::Select && slot == 0 ? Type::Bool : type;
    require(graph[operands[slot]].type == wanted, node.op, "operands of different types");
  }
}

void verify(const Program& program, Components components, const Block& block, std::string_view culprit) {
  try {
    verify_roots(components, block);
    verify_rule_reads(block);
    verify_leaves(program, components, block);
  } catch (const InternalError& error) {
    throw InternalError(fmt::format("after {}: {}", culprit, error.what()));
  }
}

}  // namespace paraiso::vvm
