#include <algorithm>
#include <iterator>

#include "vvm/graph/rewrite.hpp"
#include "vvm/rewrites/patterns.hpp"
#include "vvm/rewrites/rewrites.hpp"

namespace paraiso::vvm {
namespace {

/// A uniform node or its reciprocal. With no node, it is -1.
struct Factor {
  NodeId node = -1;
  bool divides = false;

  auto operator<=>(const Factor&) const = default;
};

/// A product, in sorted order.
using Scale = std::vector<Factor>;

/// These keep the work linear in the size of the graph.
constexpr int kDeepestFactor = 4;
constexpr std::size_t kMostFactors = 16;

struct Traits {
  bool is_early = false;  ///< Uniform, and known before any grid value.
  bool has_step = false;  ///< Uniform, and made of the time step.
  bool absorbs = false;   ///< Some term of it has a run-time uniform factor.
  bool is_free = false;   ///< Every term has one, and nothing else reads them: scaling it costs nothing.
};

struct Scaling {
  bool is_read = false;
  Scale own;    ///< The node is computed times this: what all of its readers ask for.
  Scale asked;  ///< What it asks of the operands in `slots`.
  std::vector<int> slots;
};

/// Of a product with a uniform factor, the slot of the other.
std::optional<int> scaled_slot(const Graph& graph, const Node& node) {
  if (node.op != Op::Mul || graph[node.inputs[0]].uniform == graph[node.inputs[1]].uniform)
    return std::nullopt;
  return graph[node.inputs[0]].uniform ? 1 : 0;
}

/// The operands in which a node is linear, all together. A difference of one value across a shift has none: a
/// flux is in range as it is.
std::vector<int> term_slots(const Node& node) {
  if (node.op == Op::Neg) return {0};
  if (node.op == Op::Select) return {1, 2};
  if ((node.op == Op::Add || node.op == Op::Sub) && node.inputs[0].node != node.inputs[1].node) return {0, 1};
  return {};
}

class Pusher {
 public:
  explicit Pusher(const Block& block)
      : graph_(block.graph), traits_(graph_.size()), scalings_(graph_.size()) {
    const std::vector<Value> roots = roots_of(block);
    const std::vector<int> uses = count_uses(graph_, roots);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      traits_[id] = traits_of(graph_[id]);
      traits_[id].is_free = traits_[id].is_free && uses[id] == 1;
    }
    for (const Value& root : roots) ask(root.node, {});
    for (NodeId id = graph_.size() - 1; id >= 0; --id) {
      if (uses[id] != 0) decide(id);
    }
  }

  std::optional<Value> rebuild(Graph& out, NodeId id, std::span<const Value> in) {
    const Node& node = graph_[id];
    const Scaling& scaling = scalings_[id];
    if (scaling.slots.empty() && scaling.own.empty()) return std::nullopt;
    if (early_.empty()) copy_early_nodes(out);
    std::vector<Value> operands(in.begin(), in.end());
    for (const int slot : scaling.slots) {
      const Scale& held = scalings_[node.inputs[slot].node].own;
      Scale rest;
      std::ranges::set_difference(scaling.asked, held, std::back_inserter(rest));
      operands[slot] = times(out, in[slot], rest, held.empty());
    }
    const std::optional<int> slot = scaled_slot(graph_, node);
    if (slot && !scaling.slots.empty()) return operands[*slot];
    if (slot) operands[1 - *slot] = times(out, in[1 - *slot], scaling.own, false);
    return out.copy(node, operands);
  }

 private:
  [[nodiscard]] const Traits& traits(const Node& node, int slot) const {
    return traits_[node.inputs[slot].node];
  }

  /// Of a product or quotient of grid values, the one that takes a factor for nothing.
  [[nodiscard]] std::optional<int> free_slot(const Node& node) const {
    if ((node.op == Op::Mul || node.op == Op::Div) && traits(node, 0).is_free) return 0;
    if (node.op == Op::Mul && traits(node, 1).is_free) return 1;
    return std::nullopt;
  }

  [[nodiscard]] Traits traits_of(const Node& node) const {
    Traits result;
    if (node.uniform) {
      result.is_early = node.scope == 0 && (node.kind() == OpKind::Leaf || node.kind() == OpKind::Pointwise);
      result.has_step = node.op == Op::TimeStep;
      for (const Value& operand : node.operands()) {
        result.is_early = result.is_early && traits_[operand.node].is_early;
        result.has_step = result.has_step || traits_[operand.node].has_step;
      }
    } else if (node.type != Type::Float32) {
      return result;
    } else if (const auto slot = scaled_slot(graph_, node)) {
      // The weights of a stencil are constants, and must go on summing to exactly zero.
      const bool is_run_time = !graph_.constant_of(node.inputs[1 - *slot]);
      result.absorbs = is_run_time || traits(node, *slot).absorbs;
      result.is_free = is_run_time || traits(node, *slot).is_free;
    } else if (const std::vector<int> slots = term_slots(node); !slots.empty()) {
      result.absorbs = std::ranges::any_of(slots, [&](int k) { return traits(node, k).absorbs; });
      result.is_free = result.absorbs && std::ranges::all_of(slots, [&](int k) {
                         return traits(node, k).is_free || graph_[node.inputs[k]].uniform;
                       });
    } else {
      result.absorbs = free_slot(node).has_value();
    }
    return result;
  }

  /// Takes a multiple of the time step apart, so that `dt/2` and `dt/6` have something in common.
  void add_factors(Scale& scale, NodeId id, bool divides, int depth = 0) const {
    const Node& node = graph_[id];
    const bool widens = node.op == Op::Convert && is_real(graph_[node.inputs[0]].type);
    const bool is_product = node.op == Op::Mul || node.op == Op::Div || node.op == Op::Neg || widens;
    if (!traits_[id].has_step || !is_product || depth > kDeepestFactor) return scale.push_back({id, divides});
    if (node.op == Op::Neg) scale.emplace_back();
    for (int slot = 0; slot < std::ssize(node.operands()); ++slot)
      add_factors(scale, node.inputs[slot].node, divides != (node.op == Op::Div && slot == 1), depth + 1);
  }

  [[nodiscard]] bool is_worth_pushing(const Scale& scale, NodeId into) const {
    const auto has_step = [&](const Factor& factor) {
      return factor.node >= 0 && traits_[factor.node].has_step;
    };
    return scale.size() <= kMostFactors &&
           (traits_[into].is_free || (traits_[into].absorbs && std::ranges::any_of(scale, has_step)));
  }

  void ask(NodeId id, const Scale& scale) {
    Scaling& scaling = scalings_[id];
    Scale common;
    std::ranges::set_intersection(scaling.is_read ? scaling.own : scale, scale, std::back_inserter(common));
    scaling.own = is_worth_pushing(common, id) ? common : Scale{};
    scaling.is_read = true;
  }

  /// All readers of the node have been seen.
  void decide(NodeId id) {
    const Node& node = graph_[id];
    Scaling& scaling = scalings_[id];
    scaling.asked = scaling.own;
    if (const auto slot = scaled_slot(graph_, node)) {
      add_factors(scaling.asked, node.inputs[1 - *slot].node, false);
      std::sort(scaling.asked.begin(), scaling.asked.end());
      if (traits(node, 1 - *slot).is_early && is_worth_pushing(scaling.asked, node.inputs[*slot].node))
        scaling.slots = {*slot};
    } else if (!scaling.asked.empty()) {
      const std::optional<int> factor = free_slot(node);
      scaling.slots = factor ? std::vector{*factor} : term_slots(node);
    }
    for (int slot = 0; slot < std::ssize(node.operands()); ++slot)
      ask(node.inputs[slot].node, std::ranges::count(scaling.slots, slot) != 0 ? scaling.asked : Scale{});
  }

  /// A factor may have been made after the terms that it goes into.
  void copy_early_nodes(Graph& out) {
    early_.resize(graph_.size());
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!traits_[id].is_early) continue;
      std::vector<Value> operands;
      for (const Value& operand : graph_[id].operands()) operands.push_back(early_[operand.node]);
      early_[id] = out.copy(graph_[id], operands);
    }
  }

  Value times(Graph& out, const Value& value, const Scale& scale, bool may_look_through) const {
    if (scale.empty() || is_constant(out, value, 0)) return value;
    const Type type = out[value].type;
    const auto product = [&](Value wide) {
      for (const Factor& factor : scale) {
        const Value next = factor.node < 0 ? out.real(-1) : unrounded(out, early_[factor.node]);
        wide = out.apply(factor.divides ? Op::Div : Op::Mul, {wide, next});
      }
      return out.convert(wide, type);
    };
    if (out[value].uniform) return product(unrounded(out, value));
    const std::optional<int> slot = may_look_through ? scaled_slot(out, out[value]) : std::nullopt;
    if (!slot) return out.apply(Op::Mul, {value, product(out.real(1))});
    return out.apply(
        Op::Mul, {operand_of(out, value, *slot), product(unrounded(out, operand_of(out, value, 1 - *slot)))});
  }

  const Graph& graph_;
  std::vector<Traits> traits_;
  std::vector<Scaling> scalings_;
  std::vector<Value> early_;  ///< The early nodes, in the new graph.
};

}  // namespace

Block push_factors_into_terms(const Block& block) {
  Pusher pusher(block);
  return rewrite(
      block, [&](Graph& out, NodeId id, std::span<const Value> in) { return pusher.rebuild(out, id, in); });
}

}  // namespace paraiso::vvm
