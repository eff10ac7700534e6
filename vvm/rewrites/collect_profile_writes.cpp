#include <set>

#include "vvm/graph/rewrite.hpp"
#include "vvm/rewrites/rewrites.hpp"

namespace paraiso::vvm {
namespace {

/// Whether each entry follows from the same entry of any profile fields, and from nothing that arrays hold.
bool is_entry_by_entry(const Graph& graph, const Value& value, AxisSet axes) {
  if ((graph[value].axes & ~axes) != 0) return false;
  std::set<Value> seen;
  for (std::vector<Value> open = {value}; !open.empty();) {
    const Value each = open.back();
    open.pop_back();
    const Node& node = graph[each];
    if (node.uniform || !seen.insert(each).second) continue;
    if (node.op == Op::Field && Box{}.shifted(each.offset).along(node.axes) != Box{}) return false;
    for (const Value& operand : node.operands()) open.push_back(graph.shifted(operand, each.offset));
  }
  return true;
}

}  // namespace

Block collect_profile_writes(const Program& program, Block block) {
  Graph& graph = block.graph;
  for (Write& write : block.writes) {
    const Component& component = program.components[write.component];
    if (!component.is_profile() || is_entry_by_entry(graph, write.value, component.axes)) continue;
    std::array<Value, kMaxAxes> indices;
    for (int axis = 0; axis < kMaxAxes; ++axis)
      indices[axis] = component.has_axis(axis) ? graph.index(axis, false) : graph.integer(0, Type::Int32);
    const Value number =
        graph.convert(write.value, component.type == Type::Bool ? Type::Int32 : component.type);
    const Value table = graph.collect(Op::MaxAlong, number, write.extra, kAllAxes ^ component.axes, 0);
    write.value = graph.convert(graph.lookup(table, indices), component.type);
  }
  return extract_block(graph, block.writes, block.results, block.checks);
}

}  // namespace paraiso::vvm
