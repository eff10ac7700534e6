// Ghosts for any value: by the boundary rules of a field, or by repeating its last entries.
#include <fmt/format.h>

#include <algorithm>

#include "dsl/builtins/builtins.hpp"
#include "dsl/program/parts.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

/// Moves a rule from the link of a chain that it reads to another link.
///   before:  2*v - mirror(u)
///   after:   2*v - mirror(e), or for a change, -mirror(e)
class RuleMover {
 public:
  RuleMover(Expansion& expansion, vvm::Value from, vvm::Value to, bool is_change)
      : expansion_(expansion), from_(from), to_(to), is_change_(is_change) {}

  vvm::Value move(vvm::Value rule) {
    std::set<vvm::NodeId> cone;
    for (std::vector<vvm::NodeId> open = {rule.node}; !open.empty();) {
      const vvm::NodeId id = open.back();
      open.pop_back();
      if (graph_[id].uniform || !cone.insert(id).second || graph_[id].kind() != vvm::OpKind::Pointwise)
        continue;
      for (const vvm::Value& operand : graph_[id].operands()) open.push_back(operand.node);
    }
    expansion_.budget.spend(std::ssize(cone));
    for (const vvm::NodeId id : cone) {
      if (const std::optional<vvm::Value> value = moved_node(graph_[id])) moved_[id] = *value;
    }
    return renewed(rule);
  }

 private:
  [[nodiscard]] bool reads(const vvm::Value& value) const { return moved_.contains(value.node); }

  vvm::Value renewed(const vvm::Value& value) {
    if (reads(value)) return graph_.shifted(moved_.at(value.node), value.offset);
    return is_change_ ? graph_.constant(graph_[value].type, {}) : value;
  }

  // NOLINTNEXTLINE(performance-unnecessary-value-param): building would invalidate a reference
  std::optional<vvm::Value> moved_node(const vvm::Node node) {
    std::vector<vvm::Value> in(node.operands().begin(), node.operands().end());
    if (node.kind() == vvm::OpKind::RuleRead && in[0] == from_) return graph_.copy(node, {&to_, 1});
    if (node.op == Op::Lookup && graph_[in[0]].op == Op::Layers && graph_[in[0]].inputs[0] == from_) {
      in[0] = graph_.copy(vvm::Node(graph_[in[0]]), {&to_, 1});
      return graph_.copy(node, in);
    }
    const auto count = std::ranges::count_if(in, [&](const vvm::Value& each) { return reads(each); });
    if (count == 0) return std::nullopt;
    const bool sums = node.op == Op::Add || node.op == Op::Sub;
    if (is_change_ && sums && count == 1) {
      if (reads(in[0])) return renewed(in[0]);
      return node.op == Op::Add ? renewed(in[1]) : graph_.apply(Op::Neg, {renewed(in[1])});
    }
    const bool chooses = node.op == Op::Select && !reads(in[0]);
    const bool scales =
        count == 1 && (node.op == Op::Mul || node.op == Op::Neg || (node.op == Op::Div && reads(in[0])));
    if (is_change_ && !sums && !chooses && !scales) {
      throw Fault(
          {},
          fmt::format("a boundary rule of {} is not affine in the field, so it says nothing of a change",
                      quote(graph_.label(from_.node))),
          "use a rule such as dirichlet, neumann or robin");
    }
    for (vvm::Value& operand : in) {
      if (reads(operand) || (chooses && &operand != in.data())) operand = renewed(operand);
    }
    return graph_.copy(node, in);
  }

  Expansion& expansion_;
  vvm::Graph& graph_ = expansion_.graph;
  vvm::Value from_;
  vvm::Value to_;
  bool is_change_;
  std::map<vvm::NodeId, vvm::Value> moved_;  ///< Only those that read the link.
};

/// By axis, its walls and then its ghosts.
std::array<std::vector<vvm::Node>, vvm::kMaxAxes> links_of(const Expansion& expansion, const Number& field) {
  std::array<std::vector<vvm::Node>, vvm::kMaxAxes> links;
  vvm::Value link = field.node;
  for (int axis = expansion.grid.axes - 1; axis >= 0; --axis) {
    for (const Op op : {expansion.grid.periodic[axis] ? Op::Wrap : Op::Ghost, Op::Wall}) {
      const vvm::Node& node = expansion.graph[link];
      if (node.op != op || node.axis != axis || link.offset != vvm::Offset{}) continue;
      links[axis].insert(links[axis].begin(), node);
      link = node.inputs[0];
    }
    const bool has_rules = !links[axis].empty() && links[axis].back().op == Op::Ghost;
    if (!expansion.grid.periodic[axis] && !has_rules && !field.reach.unruled[walls_of(axis)[0].number()])
      throw Fault({}, "this needs the boundary rules of a field, but is given another value in its place",
                  "pass the field itself");
  }
  return links;
}

/// What a chain of bounds starts from.
Number inside_grid(Expansion& expansion, const Number& value, Sort sort, Place place) {
  refuse_points(value, "given boundary rules");
  const vvm::Offset extra = expansion.grid.extra(place);
  const Number placed = expansion.arithmetic.widened(value, sort, {.kind = Kind::Grid, .place = place});
  check_reach(expansion, placed, extra);
  if (placed.reach.partial) ++expansion.control.effects.partial_spreads;
  return {expansion.graph.inside(placed.node, extra), sort, Kind::Grid, place};
}

Number under_rules(Expansion& expansion, const Number& value, const Number& field, bool is_change) {
  vvm::Graph& graph = expansion.graph;
  const Place place = field.place.value_or(kCells);
  const vvm::Offset extra = expansion.grid.extra(place);
  const auto links = links_of(expansion, field);
  const bool has_walls = expansion.grid.periodic_axes() != expansion.grid.all_axes();
  if (has_walls && value.sort > field.sort)
    throw Fault(
        {},
        fmt::format("the rules are those of a field of the type {}, but the value is of the wider type {}",
                    sort_name(field.sort), sort_name(value.sort)));
  Number result = inside_grid(expansion, value, std::max(value.sort, field.sort), place);
  result.reach.unruled = field.reach.unruled;
  vvm::Value& link = result.node;
  for (int axis = 0; axis < expansion.grid.axes && (has_walls || !graph[link].uniform); ++axis) {
    if (expansion.grid.periodic[axis]) link = graph.wrap(link, {axis, extra});
    for (const vvm::Node& bound : links[axis]) {
      if (bound.op == Op::Wrap) continue;
      RuleMover mover(expansion, bound.inputs[0], link, is_change);
      link = graph.copy(bound, std::array{link, mover.move(bound.inputs[1]), mover.move(bound.inputs[2])});
    }
  }
  return result;
}

Value extended(Scope& scope, Values arguments) {
  Expansion& expansion = scope.expansion;
  if (scope.world.rule) throw Fault({}, "a boundary rule cannot call 'extended'");
  return with_numbers(arguments[0], "", [&](const Number& value, const std::string&) {
    if (value.kind != Kind::Grid) return value;
    const Place place = value.place.value_or(kCells);
    Number result = inside_grid(expansion, value, value.sort, place);
    for (int axis = 0; axis < expansion.grid.axes; ++axis) {
      const vvm::Border border{axis, expansion.grid.extra(place)};
      result.node = expansion.grid.periodic[axis]
                        ? expansion.graph.wrap(result.node, border)
                        : repeated_beyond_walls(expansion.graph, result.node, border);
    }
    return result;
  });
}

Builtin lends_rules(std::string_view name, bool is_change) {
  const auto run = [=](Scope& scope, Values arguments) {
    if (scope.world.rule) throw Fault({}, fmt::format("a boundary rule cannot call {}", quote(name)));
    return zip(arguments, [&](Values leaves) {
      return under_rules(scope.expansion, leaves[0].number(), leaves[1].number(), is_change);
    });
  };
  return {name, run, Arity{2, 2}, Builtin::Needs::Run};
}

}  // namespace

std::vector<Builtin> lent_rule_builtins() {
  return {lends_rules("ruled_like", false),
          lends_rules("ruled_change", true),
          {"extended", extended, Arity{1, 1}, Builtin::Needs::Run}};
}

}  // namespace paraiso::dsl
