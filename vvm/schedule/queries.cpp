// What later steps and the emitters ask of a kernel or a routine.
#include <algorithm>

#include "vvm/graph/loops.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::vvm {

bool has_loop(const Body& body) {
  return std::ranges::any_of(body, [](const Instruction& each) { return each.role == Role::Open; });
}

bool usually_loops(const Body& body) {
  return std::ranges::any_of(
      body, [](const Instruction& each) { return each.role == Role::Open && !each.is_rare; });
}

bool has_branch(const Body& body) { return std::ranges::count(body, Role::If, &Instruction::role) > 0; }

std::span<const Instruction> tests_of(const Body& body, int position) {
  int first = position;
  while (body[first - 1].role != Role::Blank) --first;
  return std::span(body).subspan(first, position - first);
}

Box extra_of(const Routine& routine) {
  Box extra;
  for (const Component& component : routine.components) extra = extra.joined({{}, component.extra});
  return extra;
}

std::optional<std::string_view> barrier_in(const Routine& routine) {
  const Graph& graph = routine.block.graph;
  if (has_op(graph, Op::Repeat)) return "a 'while' in the step repeats work on the whole grid";
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op != Op::Source) continue;
    const Value& source = graph[id].inputs[0];
    const Node& field = graph[source];
    const bool is_fixed = field.is_grid_field() && source.offset == Offset{} &&
                          routine.components[field.payload].extra == graph[id].extra &&
                          std::ranges::count(routine.block.writes, field.payload, &Write::component) == 0;
    if (!is_fixed) return "'at' may read any cell of a value that the step makes or changes";
  }
  return std::nullopt;
}

}  // namespace paraiso::vvm
