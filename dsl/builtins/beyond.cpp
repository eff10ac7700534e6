// The first cell beyond a wall, for a time step that must see what comes in.
#include <fmt/format.h>

#include <map>
#include <optional>
#include <set>

#include "dsl/values/operators.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

/// Rewrites a value for the cells next to one wall, so that it reads no ghosts there: their rules are
/// computed in its place. A bound would end a kernel, and so keep the time step out of the step's last one.
///   before:  ghost(u, 2 - mirror(u), ...)@(x-1)
///   after:   2 - u
class NextToWall {
 public:
  NextToWall(Expansion& expansion, const Wall& wall)
      : budget_(expansion.budget), graph_(expansion.graph), wall_(wall) {}

  /// None if it needs a loop, or entries that some cell would find outside the grid.
  std::optional<vvm::Value> rewritten(vvm::Value value, int depth = 0) {
    constexpr int kDeepest = 200;
    if (graph_[value].uniform) return value;
    if (depth == kDeepest) return std::nullopt;
    if (const auto found = known_.find(value); found != known_.end()) return found->second;
    budget_.spend(1);
    return known_[value] = rewrite(graph_[value], value, depth + 1);
  }

 private:
  static bool is_inside(const vvm::Node& node, const vvm::Offset& offset) {
    return offset[node.axis] >= 0 && offset[node.axis] <= node.extra[node.axis];
  }

  [[nodiscard]] std::optional<vvm::Value> read(const vvm::Node& node, const vvm::Offset& offset) const {
    if (!is_inside(node, offset)) return std::nullopt;
    // The chain of a uniform value needs no array.
    const vvm::Value start = graph_.inside(node.inputs[0], node.extra);
    return graph_[start].uniform && offset == vvm::Offset{} ? start : graph_.shifted(node.inputs[0], offset);
  }

  // NOLINTNEXTLINE(performance-unnecessary-value-param): building would invalidate a reference
  std::optional<vvm::Value> rewrite(const vvm::Node node, vvm::Value value, int depth) {
    if (node.scope != 0 || node.op == Op::Result || node.kind() == vvm::OpKind::Whole) return std::nullopt;
    if (node.kind() == vvm::OpKind::Leaf) return value;
    vvm::Offset offset = value.offset;
    const auto operand = [&](int slot) {
      return rewritten(graph_.shifted(node.inputs[slot], offset), depth);
    };
    if (node.kind() == vvm::OpKind::Pointwise) {
      std::vector<vvm::Value> operands;
      for (int slot = 0; slot < std::ssize(node.operands()); ++slot) {
        const std::optional<vvm::Value> next = operand(slot);
        if (!next) return std::nullopt;
        operands.push_back(*next);
      }
      return graph_.copy(node, operands);
    }
    const bool only_extends = node.op == Op::Wrap || node.op == Op::Ghost;
    if (node.axis != wall_.axis) return only_extends && is_inside(node, offset) ? operand(0) : std::nullopt;

    int& along = offset[wall_.axis];
    const int extra = node.extra[wall_.axis];
    if (node.op == Op::Ghost && (wall_.is_high() ? along > extra : along < 0))
      return operand(wall_.is_high() ? 2 : 1);
    if (node.op == Op::Mirror) along = (wall_.is_high() ? 1 : -1) + extra - along;
    if (node.op == Op::Inner) along = static_cast<int>(wall_.is_high() ? extra - node.payload : node.payload);
    return node.op == Op::Ghost || node.kind() == vvm::OpKind::RuleRead ? read(node, offset) : std::nullopt;
  }

  Budget& budget_;
  vvm::Graph& graph_;
  Wall wall_;
  std::map<vvm::Value, std::optional<vvm::Value>> known_;
};

Wall given_wall(const Scope& scope, const Value& axis, const Value& side) {
  if (scope.world.rule) throw Fault({}, "a boundary rule cannot ask what lies beyond a wall");
  const int along = given_axis(scope, axis);
  const std::int64_t outward = known_integer(scope, side, "a side");
  if (outward != -1 && outward != 1)
    throw Fault({}, fmt::format("a side is -1 or 1, but this is {}", outward));
  return walls_of(along)[outward == 1 ? 1 : 0];
}

Value beyond(Scope& scope, Values arguments) {
  const Wall wall = given_wall(scope, arguments[1], arguments[2]);
  NextToWall next_to_wall(scope.expansion, wall);
  return each_part(scope, arguments[0], [&](const Number& part) {
    if (set_at(part.place) != vvm::kNoSet) return part;  // as `state` may hold
    Number ghost = shift(scope, averaged_to(scope, part, kCells), wall.axis, arguments[2]).number();
    ghost.node = next_to_wall.rewritten(ghost.node).value_or(ghost.node);
    return ghost;
  });
}

/// A function of an axis and a side, which tells what the rule there has been seen to do.
Builtin asks_of_wall(std::string_view name, std::array<bool, kWallCount> Expansion::*flags) {
  const auto run = [flags](Scope& scope, Values arguments) {
    return scope.arithmetic().boolean(
        (scope.expansion.*flags)[given_wall(scope, arguments[0], arguments[1]).number()]);
  };
  return {name, run, Arity{2, 2}, Builtin::Needs::Run};
}

}  // namespace

std::vector<Builtin> beyond_builtins() {
  return {{"beyond", beyond, Arity{3, 3}, Builtin::Needs::Run},
          asks_of_wall("imposes", &Expansion::imposing),
          asks_of_wall("is_axis", &Expansion::on_axis),
          asks_of_wall("is_joined", &Expansion::joined)};
}

bool only_copies(const vvm::Graph& graph, vvm::Value rule, vvm::Value inside) {
  std::set<vvm::NodeId> seen;
  for (std::vector<vvm::NodeId> open = {rule.node}; !open.empty();) {
    const vvm::NodeId id = open.back();
    open.pop_back();
    if (!seen.insert(id).second) continue;
    const vvm::Node& node = graph[id];
    if (node.op == Op::Select) {
      open.insert(open.end(), {node.inputs[1].node, node.inputs[2].node});
    } else if (node.op == Op::Neg) {
      open.push_back(node.inputs[0].node);
    } else if (node.kind() != vvm::OpKind::RuleRead || node.payload != 0 || node.inputs[0] != inside) {
      return false;
    }
  }
  return true;
}

}  // namespace paraiso::dsl
