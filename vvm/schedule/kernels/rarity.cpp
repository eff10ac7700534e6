#include "vvm/schedule/kernels/rarity.hpp"

#include <set>

#include "vvm/graph/loops.hpp"

namespace paraiso::vvm {
namespace {

/// A value that rare branches read at more offsets than a cube has cells is better kept than copied.
constexpr std::size_t kMostRareCopies = 27;

std::optional<bool> usual_value(const Node& node, const std::vector<std::optional<bool>>& usual) {
  if (node.op == Op::Rarely) return false;
  if (node.op != Op::Not && node.op != Op::And && node.op != Op::Or) return std::nullopt;
  const std::optional<bool> first = usual[node.inputs[0].node];
  if (node.op == Op::Not) return first ? std::optional(!*first) : std::nullopt;
  const std::optional<bool> second = usual[node.inputs[1].node];
  const bool decisive = node.op == Op::Or;
  if (first == decisive || second == decisive) return decisive;
  return first == second ? first : std::nullopt;
}

}  // namespace

Rarity::Rarity(const Block& block, Skip skip)
    : graph_(block.graph), skip_(skip), demands_(demanded_boxes(block)) {
  for (NodeId id = 0; id < graph_.size(); ++id) usual_.push_back(usual_value(graph_[id], usual_));
  common_ = demanded_boxes(block, [&](NodeId reader, int slot) { return !is_rare(reader, slot); });
}

std::optional<Guard> Rarity::guard_of(NodeId reader, int slot) const {
  const Node& node = graph_[reader];
  if (skip_ == Skip::None || node.uniform || node.scope != 0) return std::nullopt;
  const auto is_seldom = [&](int test, bool wanted) { return usual_[node.inputs[test].node] == !wanted; };
  if (node.op == Op::Select && slot > 0) {
    const Guard guard{0, slot == 1, is_seldom(0, slot == 1)};
    const bool is_costly = skip_ == Skip::Costly && !usual_[node.inputs[0].node];
    return guard.is_rare || is_costly ? std::optional(guard) : std::nullopt;
  }
  if (node.op != Op::And && node.op != Op::Or) return std::nullopt;
  const bool wanted = node.op == Op::And;
  const int test = is_seldom(0, wanted) ? 0 : 1;
  return slot != test && is_seldom(test, wanted) ? std::optional(Guard{test, wanted, true}) : std::nullopt;
}

bool Rarity::is_rare(NodeId reader, int slot) const {
  const std::optional<Guard> guard = guard_of(reader, slot);
  return guard && guard->is_rare;
}

bool Rarity::is_mostly_zero(NodeId id) const {
  const Node& node = graph_[id];
  if (node.op != Op::Convert && node.op != Op::Select) return usual_[id] == false;
  const std::optional<bool> usual = usual_[node.inputs[0].node];
  if (node.op == Op::Convert) return usual == false;
  return usual && graph_.constant_of(node.inputs[*usual ? 1 : 2]) == Scalar{};
}

bool Rarity::may_skip(NodeId loop) const {
  return runs_anyway(loop) || usual_[variables_of(graph_, {loop})[0].first.node] == false;
}

std::vector<int> Rarity::rare_copies(std::span<const Value> roots,
                                     const std::function<bool(NodeId)>& is_computed) const {
  std::vector<int> copies(graph_.size());
  std::vector<bool> is_common(graph_.size());
  std::vector<std::set<Offset>> offsets(graph_.size());
  for (const Value& root : roots) is_common[root.node] = true;
  for (NodeId id = graph_.size() - 1; id >= 0; --id) {
    std::set<Offset> own = std::move(offsets[id]);
    if ((own.empty() && !is_common[id]) || !is_computed(id)) continue;
    const Node& node = graph_[id];
    const bool must_run = node.kind() != OpKind::Pointwise ||
                          (node.op == Op::Result && node.scope == 0 && !may_skip(node.inputs[0].node));
    if (is_common[id] || must_run || own.size() > kMostRareCopies) {
      own = {Offset{}};
    } else {
      copies[id] = static_cast<int>(own.size());
    }
    for (int slot = 0; slot < std::ssize(node.operands()); ++slot) {
      const Value& operand = node.inputs[slot];
      if (copies[id] == 0 && !is_rare(id, slot)) is_common[operand.node] = true;
      if (is_common[operand.node]) continue;
      for (const Offset& offset : own) offsets[operand.node].insert(offset + operand.offset);
    }
  }
  return copies;
}

}  // namespace paraiso::vvm
