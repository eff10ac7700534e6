#include "vvm/graph/digest.hpp"

#include <numeric>
#include <set>

#include "vvm/graph/levels.hpp"
#include "vvm/graph/loops.hpp"

namespace paraiso::vvm {
namespace {

using DigestList = std::vector<Digest>;

Digest of_offset(const Offset& offset) {
  return mixed({Digest(offset[0]), Digest(offset[1]), Digest(offset[2])});
}

/// A loop's variables are numbered by name. So each is known instead by its first value, and by passes until
/// they tell no more of them apart. The first is the condition.
DigestList refined(DigestList variables, const std::function<DigestList(const DigestList&)>& pass) {
  const auto kinds = [&] { return std::set(variables.begin(), variables.end()).size(); };
  for (std::size_t before = 0; before < kinds();) {
    before = kinds();
    const DigestList next = pass(variables);
    for (std::size_t each = 0; each < next.size(); ++each)
      variables[each] = mixed({variables[each], next[each]});
  }
  const Digest whole = mixed({variables[0], std::accumulate(variables.begin(), variables.end(), Digest{0})});
  for (Digest& each : variables) each = mixed({whole, each});
  return variables;
}

}  // namespace

Digests::Digests(const Program& program, const Graph& graph, Leaf leaf)
    : program_(program), graph_(graph), leaf_(std::move(leaf)), nodes_(graph.size()) {
  for (NodeId id = 0; id < graph.size(); ++id) nodes_[id] = compute(id);
}

Digest Digests::operator[](const Value& value) const {
  return value.offset == Offset{} ? nodes_[value.node] : mixed({nodes_[value.node], of_offset(value.offset)});
}

Digest Digests::compute(NodeId id) {
  const Node& node = graph_[id];
  auto payload = static_cast<Digest>(node.payload);
  switch (node.op) {
    case Op::Field:
    case Op::Parameter:
    case Op::Seed:
    case Op::Table:
    case Op::TableExtent: payload = leaf_(node); break;
    case Op::Variable: return nodes_[id];
    case Op::Rarely: return (*this)[node.inputs[0]];
    case Op::Loop: return (loops_[id] = of_cell_loop(id))[0];
    case Op::Scan:
      loops_[id] = of_cell_loop(id);
      for (Digest& each : loops_[id])
        each = mixed({each, node.axis, Digest(node.side), of_offset(node.extra)});
      return loops_[id][0];
    case Op::Repeat: return (loops_[id] = of_grid_loop(node))[0];
    case Op::Descend: payload = of_level(node); break;
    case Op::Result:
    case Op::Outcome:
      if (graph_[node.inputs[0]].op == Op::Descend) break;
      return mixed({loops_.at(node.inputs[0].node)[payload], of_offset(node.inputs[0].offset)});
    default: break;
  }
  std::array<Digest, kMaxOperands> operands{};
  std::ranges::transform(node.operands(), operands.begin(), [&](const Value& each) { return (*this)[each]; });
  if (info(node.op).commutes) std::sort(operands.begin(), operands.begin() + 2);
  if (node.op == Op::Call)
    payload = mixed({digest_of(program_.externs[node.function()].name), operands[4], operands[5]});
  return mixed({digest_of(info(node.op).name), Digest(node.type), node.axis, Digest(node.side),
                of_offset(node.extra), payload, operands[0], operands[1], operands[2], operands[3]});
}

DigestList Digests::of_cell_loop(NodeId loop) {
  const std::vector<Carried> variables = variables_of(graph_, {loop});
  const int level = graph_[loop].level;
  std::set<NodeId> body;
  for (std::vector<Value> open = {graph_[loop].inputs[0]}; !open.empty();) {
    const NodeId id = open.back().node;
    open.pop_back();
    if (graph_[id].scope >> level != 0 && body.insert(id).second)
      std::ranges::copy(graph_[id].operands(), std::back_inserter(open));
  }
  DigestList first;
  for (const Carried& each : variables) first.push_back(mixed({Digest(level), (*this)[each.first]}));
  return refined(first, [&](DigestList values) {
    for (std::size_t each = 0; each < values.size(); ++each)
      nodes_[variables[each].variable.node] = values[each];
    for (const NodeId id : body) nodes_[id] = compute(id);
    for (std::size_t each = 0; each < values.size(); ++each) values[each] = (*this)[variables[each].next];
    return values;
  });
}

Digest Digests::of_level(const Node& descend) const {
  if (descend.payload == kSameLevel) return 0;
  const Block& body = program_.loops[descend.payload].block;
  const Digests level(program_, body.graph, [&](const Node& leaf) {
    return leaf.op == Op::Field ? Digest(leaf.payload) : leaf_(leaf);
  });
  Digest sum = program_.loops[descend.payload].interpolates ? 1 : 0;
  for (const Write& write : body.writes) sum = mixed({sum, level[write.value]});
  return sum;
}

DigestList Digests::of_grid_loop(const Node& repeat) const {
  const Block& body = program_.loops[repeat.payload].block;
  DigestList first;
  for (const Value& argument : arguments_of(graph_, repeat)) first.push_back((*this)[argument]);
  return refined(first, [&](const DigestList& values) {
    const Digests pass(program_, body.graph, [&](const Node& leaf) {
      return leaf.op == Op::Field ? values[leaf.payload] : leaf_(leaf);
    });
    DigestList next = values;
    for (const Write& write : body.writes) next[write.component] = pass[write.value];
    return next;
  });
}

}  // namespace paraiso::vvm
