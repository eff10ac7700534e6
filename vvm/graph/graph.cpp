#include "vvm/graph/graph.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <set>
#include <utility>

#include "vvm/graph/points.hpp"
#include "vvm/graph/rewrite.hpp"

namespace paraiso::vvm {

namespace {

std::uint32_t hash_of(const Node& node) {
  std::size_t hash = static_cast<std::size_t>(node.op) << 16 | static_cast<std::size_t>(node.type) << 8 |
                     static_cast<std::size_t>(node.axis);
  boost::hash_combine(hash, node.payload);
  for (const Value& operand : node.operands()) {
    boost::hash_combine(hash, operand.node);
    boost::hash_combine(hash, operand.offset.along);
  }
  return static_cast<std::uint32_t>(hash * 0x9e3779b97f4a7c15 >> 32);
}

}  // namespace

Graph::Slot& Graph::slot_for(const Node& node, std::uint32_t hash) {
  for (std::size_t place = hash;; ++place) {
    Slot& slot = slots_[place & (slots_.size() - 1)];
    if (slot.id < 0 || (slot.hash == hash && nodes_[slot.id] == node)) return slot;
  }
}

void Graph::grow_slots() {
  for (const Slot& slot :
       std::exchange(slots_, std::vector<Slot>(std::max<std::size_t>(2 * slots_.size(), 16)))) {
    if (slot.id >= 0) slot_for(nodes_[slot.id], slot.hash) = slot;
  }
}

AxisSet Graph::axes_of(const Node& node) const {
  if (node.uniform) return 0;
  if (node.op == Op::Field) return node.axes;
  if (node.op == Op::Coordinate || node.op == Op::Index) return axis_set(node.axis);
  if (node.kind() != OpKind::Pointwise || node.op == Op::Carry) return kAllAxes;
  AxisSet axes = 0;
  for (const Value& operand : node.operands()) {
    const Node& read = nodes_.at(operand.node);
    axes |= read.op == Op::Source || read.op == Op::Slice ? kAllAxes : read.axes;
  }
  return axes;
}

Value Graph::intern(Node node) {
  node.axes = axes_of(node);
  if (node.kind() == OpKind::Pointwise) {
    node.set = kNoSet;
    for (const Value& operand : node.operands()) {
      if (nodes_.at(operand.node).is_point_value()) node.set = nodes_[operand.node].set;
    }
  }
  node.scope = node.op == Op::Variable ? 1U << node.level : 0;
  for (const Value& operand : node.operands()) node.scope |= nodes_.at(operand.node).scope;
  if (node.op == Op::Loop || node.op == Op::Scan) node.scope &= ~(1U << node.level);
  if (2 * nodes_.size() >= slots_.size()) grow_slots();
  const std::uint32_t hash = hash_of(node);
  Slot& slot = slot_for(node, hash);
  if (slot.id >= 0) return {slot.id};
  verify_node(*this, node);
  slot = {hash, size()};
  nodes_.push_back(node);
  return {size() - 1};
}

Value Graph::constant(Type type, Scalar value) {
  return intern({.op = Op::Constant, .type = type, .uniform = true, .payload = value.bits});
}

Value Graph::real(double value, Type type) {
  return constant(type, vvm::convert(Scalar::of_real(value), Type::Float64, type));
}

Value Graph::integer(std::int64_t value, Type type) {
  return constant(type, vvm::convert(Scalar::of_integer(value), Type::Int64, type));
}

Value Graph::boolean(bool value) { return constant(Type::Bool, Scalar::of_integer(value ? 1 : 0)); }

Value Graph::parameter(int number, Type type) {
  return intern({.op = Op::Parameter, .type = type, .uniform = true, .payload = number});
}

Value Graph::field(int component, Type type, bool uniform, AxisSet axes, SetId set) {
  return intern(
      {.op = Op::Field, .type = type, .uniform = uniform, .axes = axes, .set = set, .payload = component});
}

Value Graph::clock(Op op) {
  const bool counts = op == Op::StepCount || op == Op::Seed;
  return intern({.op = op, .type = counts ? Type::Int64 : Type::Float64, .uniform = true});
}

Value Graph::geometry(Op op, int axis) {
  const Type type = op == Op::Cells ? Type::Int64 : Type::Float64;
  return intern({.op = op, .type = type, .uniform = true, .axis = static_cast<std::uint8_t>(axis)});
}

Value Graph::coordinate(int axis, bool at_faces, Type type) {
  return intern({.op = Op::Coordinate,
                 .type = type,
                 .axis = static_cast<std::uint8_t>(axis),
                 .payload = at_faces ? 1 : 0});
}

Value Graph::index(int axis, bool at_faces) {
  return intern({.op = Op::Index,
                 .type = Type::Int32,
                 .axis = static_cast<std::uint8_t>(axis),
                 .payload = at_faces ? 1 : 0});
}

Value Graph::apply(Op op, std::span<const Value> operands) {
  verify_arity(op, operands.size());
  Node node{.op = op, .type = info(op).gives_bool ? Type::Bool : (*this)[operands.back()].type};
  std::copy(operands.begin(), operands.end(), node.inputs.begin());
  if (op == Op::Select) {
    if (const auto condition = constant_of(operands[0])) return operands[condition->integer() != 0 ? 1 : 2];
    if (operands[1] == operands[2]) return operands[1];
  }
  // Constants go last, whenever they were made, so that an unrelated one cannot change the code.
  const auto rank = [&](int slot) {
    return std::pair((*this)[operands[slot]].op == Op::Constant, operands[slot]);
  };
  if (info(op).commutes && rank(1) < rank(0)) std::swap(node.inputs[0], node.inputs[1]);
  return pointwise(node);
}

Value Graph::convert(Value value, Type type) {
  if ((*this)[value].type == type) return value;
  return pointwise({.op = Op::Convert, .type = type, .inputs = {value}});
}

Value Graph::pointwise(Node node) {
  const auto arity = std::ssize(node.operands());
  std::optional<Offset> common;
  std::array<Scalar, kMaxOperands> constants{};
  bool all_constant = node.op != Op::Call;
  for (int slot = 0; slot < arity; ++slot) {
    const Value& operand = node.inputs[slot];
    if (!(*this)[operand].uniform) common = common ? least(*common, operand.offset) : operand.offset;
    const auto known = constant_of(operand);
    all_constant = all_constant && known.has_value();
    constants[slot] = known.value_or(Scalar{});
  }
  node.uniform = !common.has_value();
  if (all_constant) {
    verify_node(*this, node);
    const Type from = (*this)[node.inputs[arity - 1]].type;
    return constant(node.type, evaluate(node.op, from, node.type, constants.data()));
  }
  const Offset pulled = common.value_or(Offset{});
  for (int slot = 0; slot < arity; ++slot) node.inputs[slot] = shifted(node.inputs[slot], -pulled);
  return shifted(intern(node), pulled);
}

Value Graph::shifted(Value value, const Offset& by) const {
  return (*this)[value].uniform ? value : Value{value.node, value.offset + by};
}

Value Graph::reduce(Op op, Value value, const Offset& extra) {
  if ((*this)[value].is_point_value()) return reduce_points(*this, op, value, (*this)[value].set);
  const Type type = is_real((*this)[value].type) ? Type::Float64 : Type::Int64;
  return intern({.op = op, .type = type, .uniform = true, .extra = extra, .inputs = {value}});
}

Value Graph::random(Type type, Value key, const std::array<Value, kMaxAxes>& position) {
  return pointwise({.op = Op::Random, .type = type, .inputs = {key, position[0], position[1], position[2]}});
}

Value Graph::call(int function, std::span<const Value> arguments) {
  Node node{.op = Op::Call,
            .type = (*this)[arguments[0]].type,
            .payload = std::int64_t{function} * Node::kCallStride + std::ssize(arguments)};
  std::ranges::copy(arguments, node.inputs.begin());
  return pointwise(node);
}

Value Graph::table(int number, Type type) {
  return intern({.op = Op::Table, .type = type, .uniform = true, .payload = number});
}

Value Graph::table_extent(int number, int subscript) {
  return intern({.op = Op::TableExtent,
                 .type = Type::Int64,
                 .uniform = true,
                 .axis = static_cast<std::uint8_t>(subscript),
                 .payload = number});
}

Value Graph::source(Value value, const Offset& extra, unsigned periodic) {
  const Type type = (*this)[value].type;
  return intern({.op = Op::Source,
                 .type = type,
                 .uniform = true,
                 .extra = extra,
                 .payload = periodic,
                 .inputs = {value}});
}

Value Graph::slice(Value source, const std::array<Value, kMaxAxes>& indices, unsigned axes) {
  return intern({.op = Op::Slice,
                 .type = (*this)[source].type,
                 .uniform = true,
                 .payload = axes,
                 .inputs = {source, indices[0], indices[1], indices[2]}});
}

Value Graph::collect(Op op, Value value, const Offset& extra, AxisSet along, AxisSet periodic) {
  return intern({.op = op,
                 .type = (*this)[value].type,
                 .uniform = true,
                 .extra = extra,
                 .payload = Collection{periodic, along}.payload(),
                 .inputs = {value}});
}

Value Graph::layers(Value value, const Border& border, Side side, AxisSet periodic) {
  return intern({.op = Op::Layers,
                 .type = (*this)[value].type,
                 .uniform = true,
                 .axis = static_cast<std::uint8_t>(border.axis),
                 .side = side,
                 .extra = border.extra,
                 .payload = Collection{periodic}.payload(),
                 .inputs = {value}});
}

Value Graph::histogram(Value bin, Value weight, const Offset& extra, int bins) {
  return intern({.op = Op::Histogram,
                 .uniform = true,
                 .extra = extra,
                 .payload = Collection{.count = bins}.payload(),
                 .inputs = {bin, weight}});
}

Value Graph::slide(Value value, Value by, const Border& border) {
  return at_border(Op::Slide, {value, by}, border);
}

Value Graph::lookup(Value source, const std::array<Value, kMaxAxes>& indices) {
  return pointwise({.op = Op::Lookup,
                    .type = (*this)[source].type,
                    .inputs = {source, indices[0], indices[1], indices[2]}});
}

Value Graph::check(Value holds, const Offset& extra, int site) {
  return intern({.op = Op::Check,
                 .type = Type::Bool,
                 .uniform = true,
                 .extra = extra,
                 .payload = site,
                 .inputs = {holds}});
}

Value Graph::inside(Value value, const Offset& extra) const {
  while (value.offset == Offset{}) {
    const Node& node = (*this)[value];
    if ((node.op != Op::Wrap && node.op != Op::Ghost) || node.extra[node.axis] < extra[node.axis]) break;
    value = node.inputs[0];
  }
  return value;
}

Value Graph::at_border(Op op, std::initializer_list<Value> operands, const Border& border, Side side,
                       int payload) {
  Node node{.op = op,
            .type = (*this)[*operands.begin()].type,
            .axis = static_cast<std::uint8_t>(border.axis),
            .side = side,
            .extra = border.extra,
            .payload = payload};
  std::copy(operands.begin(), operands.end(), node.inputs.begin());
  return intern(node);
}

Value Graph::wrap(Value value, const Border& border) { return at_border(Op::Wrap, {value}, border); }

Value Graph::wall(Value value, Value low_rule, Value high_rule, const Border& border) {
  const auto keeps = [&](Value rule, Side side) {
    return rule == mirror(value, border, side) || rule == inner(value, border, side, 0);
  };
  if (keeps(low_rule, Side::Low) && keeps(high_rule, Side::High)) return value;
  return at_border(Op::Wall, {value, low_rule, high_rule}, border);
}

Value Graph::ghost(Value value, Value low_rule, Value high_rule, const Border& border) {
  return at_border(Op::Ghost, {value, low_rule, high_rule}, border);
}

Value Graph::mirror(Value value, const Border& border, Side side) {
  return at_border(Op::Mirror, {value}, border, side);
}

Value Graph::inner(Value value, const Border& border, Side side, int k) {
  return at_border(Op::Inner, {value}, border, side, k);
}

Value Graph::copy(const Node& model, std::span<const Value> operands) {
  if (model.op == Op::Convert) return convert(operands[0], model.type);
  if (model.kind() == OpKind::Pointwise && info(model.op).accepts != Accepts::Mixed)
    return apply(model.op, operands);
  Node node = model;
  std::copy(operands.begin(), operands.end(), node.inputs.begin());
  return add(node);
}

Value Graph::replace_leaves(Value root, const std::function<std::optional<Value>(Node)>& replace,
                            std::unordered_map<NodeId, Value> rebuilt) {
  std::set<NodeId> cone;
  for (std::vector<NodeId> open = {root.node}; !open.empty();) {
    const NodeId id = open.back();
    open.pop_back();
    if (nodes_[id].uniform || rebuilt.contains(id) || !cone.insert(id).second ||
        nodes_[id].kind() != OpKind::Pointwise)
      continue;
    for (const Value& operand : nodes_[id].operands()) open.push_back(operand.node);
  }

  const auto renewed = [&](const Value& value) {
    const auto found = rebuilt.find(value.node);
    return found == rebuilt.end() ? value : shifted(found->second, value.offset);
  };
  for (const NodeId id : cone) {
    const Node node = nodes_[id];
    if (node.kind() != OpKind::Pointwise) {
      rebuilt[id] = replace(node).value_or(Value{id});
      continue;
    }
    std::vector<Value> operands;
    for (const Value& operand : node.operands()) operands.push_back(renewed(operand));
    rebuilt[id] = copy(node, operands);
  }
  return renewed(root);
}

void Graph::set_label(Value value, const std::string& label) {
  constexpr std::size_t kMostLabels = 8;
  if (label.empty() || (*this)[value].op == Op::Constant) return;
  std::vector<std::string>& given = labels_[value.node];
  if (given.size() < kMostLabels && std::find(given.begin(), given.end(), label) == given.end())
    given.push_back(label);
}

std::span<const std::string> Graph::labels(NodeId id) const {
  const auto found = labels_.find(id);
  return found == labels_.end() ? std::span<const std::string>() : found->second;
}

std::string Graph::label(NodeId id) const { return labels(id).empty() ? "" : labels(id).front(); }

std::optional<Scalar> Graph::constant_of(Value value) const {
  const Node& node = (*this)[value];
  return node.op == Op::Constant ? std::optional(Scalar{node.payload}) : std::nullopt;
}

}  // namespace paraiso::vvm
