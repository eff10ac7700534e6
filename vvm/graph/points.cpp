#include "vvm/graph/points.hpp"

#include "vvm/graph/rewrite.hpp"

namespace paraiso::vvm {
namespace {

Value through_spot(Graph& graph, Op op, Value value, const Offset& extra, Value spot) {
  return graph.add({.op = op,
                    .type = graph[value].type,
                    .set = graph[spot].set,
                    .extra = extra,
                    .payload = graph[spot].payload,
                    .inputs = {value, spot}});
}

bool uses_set(const Graph& graph, SetId set) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].set == set) return true;
  }
  return false;
}

/// The step's own link in a field's chain, where that differs only in having ghosts along earlier axes. One
/// array then serves both.
std::optional<Value> same_link(const Graph& graph, const Node& bound, const std::string& field,
                               const Value& inside) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op != bound.op || graph[id].axis != bound.axis || graph[id].extra != bound.extra ||
        graph.label(id) != field)
      continue;
    for (Value link = graph[id].inputs[0]; graph[link].op == Op::Ghost; link = graph[link].inputs[0]) {
      if (link.offset == Offset{} && graph[link].inputs[0] == inside) return Value{id};
    }
  }
  return std::nullopt;
}

}  // namespace

Stencil Stencil::of(const Node& node) {
  return {static_cast<int>(node.payload >> 9), static_cast<int>(node.payload >> 6 & 7),
          static_cast<AxisSet>(node.payload >> 3 & kAllAxes), static_cast<AxisSet>(node.payload & kAllAxes)};
}

Box Stencil::reach() const {
  Box box;
  for (int axis = 0; axis < axes; ++axis) {
    box.low[axis] = (has_axis(staggered, axis) ? 1 : 0) - width / 2;
    box.high[axis] = width / 2;
  }
  return box;
}

Box Stencil::box(const Offset& extra) const {
  return reach().along(kAllAxes ^ extrapolated).joined({{}, extra});
}

Value point_index(Graph& graph, SetId set) {
  return graph.add({.op = Op::PointIndex, .type = Type::Int32, .set = set});
}

Value locate(Graph& graph, SetId set, const std::array<Value, kMaxAxes>& cells) {
  return graph.add(
      {.op = Op::Locate, .type = Type::Bool, .set = set, .inputs = {cells[0], cells[1], cells[2]}});
}

Value spot(Graph& graph, Value located, const std::array<Value, kMaxAxes>& offsets, const Stencil& stencil) {
  return graph.add({.op = Op::Spot,
                    .type = Type::Bool,
                    .set = graph[located].set,
                    .payload = stencil.payload(),
                    .inputs = {located, offsets[0], offsets[1], offsets[2]}});
}

Value sample(Graph& graph, Value value, const Offset& extra, Value spot) {
  return through_spot(graph, Op::Sample, value, extra, spot);
}

Value deposit(Graph& graph, Value charges, Value spot) {
  return through_spot(graph, Op::Deposit, charges, {}, spot);
}

Value point_sums(Graph& graph, Value bin, Value weight, SetId set, int bins) {
  return graph.add({.op = Op::PointSums,
                    .uniform = true,
                    .set = set,
                    .payload = Collection{.count = bins}.payload(),
                    .inputs = {bin, weight}});
}

Value reduce_points(Graph& graph, Op op, Value value, SetId set) {
  const Value table = op == Op::GridSum ? point_sums(graph, graph.integer(0, Type::Int32), value, set, 1)
                                        : graph.add({.op = op == Op::GridMin ? Op::PointMin : Op::PointMax,
                                                     .uniform = true,
                                                     .set = set,
                                                     .payload = Collection{.count = 1}.payload(),
                                                     .inputs = {value}});
  const Value zero = graph.integer(0);
  return graph.convert(graph.lookup(table, {zero, zero, zero}),
                       is_real(graph[value].type) ? Type::Float64 : Type::Int64);
}

bool rests_in(const Program& program, const Block& step, SetId set) {
  if (std::ranges::any_of(program.loops,
                          [&](const LoopBody& loop) { return uses_set(loop.block.graph, set); }))
    return false;
  std::vector<bool> changes;
  int locates = 0;
  for (NodeId id = 0; id < step.graph.size(); ++id) {
    const Node& node = step.graph[id];
    changes.push_back(
        node.op == Op::Time || node.op == Op::TimeStep || node.op == Op::StepCount ||
        (node.op == Op::Field && std::ranges::count(step.writes, node.payload, &Write::component) > 0) ||
        (node.kind() != OpKind::Leaf && node.kind() != OpKind::Pointwise && node.op != Op::Locate) ||
        std::ranges::any_of(node.operands(), [&](const Value& each) { return changes[each.node]; }));
    if (node.op == Op::Locate && node.set == set && (changes[id] || ++locates > 1)) return false;
  }
  return true;
}

Block with_probes(const Program& program) {
  Block step = program.block(BlockId::Step);
  const Block& probes = program.block(BlockId::Probes);
  const auto shared = [&](Graph& out, NodeId id, std::span<const Value> in) {
    const Node& node = probes.graph[id];
    return node.op == Op::Wrap || node.op == Op::Wall ? same_link(out, node, probes.graph.label(id), in[0])
                                                      : std::nullopt;
  };
  const std::vector<Value> values = transplant(probes.graph, roots_of(probes), step.graph, shared);
  for (auto value = values.begin(); const Write& write : probes.writes)
    step.writes.push_back({write.component, *value++});
  return extract_block(step.graph, step.writes, step.results, step.checks);
}

bool probes_can_join_step(const Program& program) {
  const Block& probes = program.block(BlockId::Probes);
  for (NodeId id = 0; id < probes.graph.size(); ++id) {
    const Node& node = probes.graph[id];
    if (node.kind() == OpKind::Reduction || node.kind() == OpKind::Whole || node.op == Op::TimeStep ||
        node.op == Op::Loop || node.op == Op::Deposit)
      return false;
  }
  return !probes.writes.empty() &&
         rests_in(program, with_probes(program), program.components[probes.writes[0].component].set);
}

}  // namespace paraiso::vvm
