// Follows rare corrections downstream, and pairs each value that they touch with what it is when none acts.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>
#include <set>

#include "vvm/loops.hpp"
#include "vvm/rewrite.hpp"
#include "vvm/schedule/steps.hpp"

namespace paraiso::vvm {
namespace {

constexpr std::size_t kMostTriggers = 64;

class Assumer {
 public:
  Assumer(const Block& block, const Rarity& rarity) : block_(block), graph_(block.graph), rarity_(rarity) {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      int phase = 0;
      for (const Value& operand : graph_[id].operands()) {
        const bool waits = graph_[id].kind() != OpKind::Pointwise && !graph_[operand].uniform &&
                           graph_[operand].kind() == OpKind::Pointwise;
        phase = std::max(phase, phases_[operand.node] + (waits ? 1 : 0));
      }
      phases_.push_back(phase);
    }
  }

  std::optional<Block> run() {
    const std::vector<Value> old = roots_of(block_);
    std::vector<Value> roots = transplant(
        graph_, old, out_, [&](Graph&, NodeId id, std::span<const Value> in) { return visit(id, in); });
    if (assumed_.empty() || is_refused_) return std::nullopt;
    std::vector<Write> writes = block_.writes;
    for (std::size_t k = 0; k < writes.size(); ++k) writes[k].value = settled(old[k], roots[k]);
    const auto results = roots.begin() + std::ssize(writes);
    const auto checks = results + std::ssize(block_.results);
    return extract_block(out_, std::move(writes), {results, checks}, {checks, roots.end()});
  }

 private:
  /// A value is `common` wherever all its triggers are false.
  struct Assumed {
    Value common;
    std::set<Value> triggers;
  };

  /// The slot that a select nearly always takes, or 0.
  [[nodiscard]] int usual_side(NodeId id) const {
    return graph_[id].op != Op::Select ? 0 : rarity_.is_rare(id, 1) ? 2 : rarity_.is_rare(id, 2) ? 1 : 0;
  }

  /// Whether it corrects a value that is needed further out than itself, and so has a window already.
  [[nodiscard]] bool is_correction(NodeId id) const {
    if (usual_side(id) == 0) return false;
    const Value& plain = graph_[id].inputs[usual_side(id)];
    return !graph_[plain].uniform && graph_[plain].kind() == OpKind::Pointwise &&
           rarity_.demand(plain.node) != rarity_.demand(id).shifted(plain.offset);
  }

  void add_trigger(std::set<Value>& triggers, const Value& condition, bool wanted) {
    const Node node = out_[condition];
    if (node.op == Op::Rarely || (node.op == Op::Or && wanted) || (node.op == Op::Not && !wanted)) {
      for (const Value& operand : node.operands())
        add_trigger(triggers, out_.shifted(operand, condition.offset), wanted || node.op == Op::Not);
    } else if (condition != out_.boolean(!wanted)) {
      triggers.insert(wanted ? condition : out_.apply(Op::Not, {condition}));
    }
  }

  Value settled(const Value& old, const Value& full) {
    if (!assumed_.contains(old.node)) return full;
    const auto& [common, triggers] = assumed_.at(old.node);
    std::optional<Value> any;
    for (const Value& trigger : triggers) any = any ? out_.apply(Op::Or, {*any, trigger}) : trigger;
    const Value test = out_.apply(Op::Rarely, {any.value_or(out_.boolean(false))});
    const Value value =
        out_.apply(Op::Select, {out_.shifted(test, old.offset), full, out_.shifted(common, old.offset)});
    for (const std::string& label : graph_.labels(old.node)) out_.set_label(value, label);
    return value;
  }

  Value visit(NodeId id, std::span<const Value> in) {
    const Node& node = graph_[id];
    std::vector<Value> full(in.begin(), in.end());
    std::vector<Assumed> operands;
    bool is_touched = is_correction(id);
    for (int slot = 0; slot < std::ssize(in); ++slot) {
      const Value& old = node.inputs[slot];
      const bool goes_on = assumed_.contains(old.node) && phases_[id] == phases_[old.node];
      if (!goes_on) full[slot] = settled(old, in[slot]);
      Assumed& operand = operands.emplace_back(Assumed{full[slot]});
      if (!goes_on) continue;
      is_touched = true;
      operand.common = out_.shifted(assumed_.at(old.node).common, old.offset);
      for (const Value& trigger : assumed_.at(old.node).triggers)
        operand.triggers.insert(out_.shifted(trigger, old.offset));
    }
    // A loop could fail on a value that is wrong.
    is_refused_ = is_refused_ || (is_touched && node.scope != 0);
    if (is_touched && !is_refused_) assume(id, operands);
    return out_.copy(node, full);
  }

  void assume(NodeId id, const std::vector<Assumed>& operands) {
    const Node& node = graph_[id];
    const int usual = usual_side(id);
    Assumed& own = assumed_[id];
    std::vector<Value> common;
    for (int slot = 0; slot < std::ssize(operands); ++slot) {
      common.push_back(operands[slot].common);
      if (usual == 0 || slot == 0 || slot == usual)
        own.triggers.insert(operands[slot].triggers.begin(), operands[slot].triggers.end());
    }
    if (usual != 0 || node.op == Op::Rarely) add_trigger(own.triggers, common[0], usual != 1);
    own.common = usual != 0 ? common[usual] : node.op == Op::Rarely ? out_.boolean(false) : out_.copy(node, common);
    for (const std::string& label : graph_.labels(id)) out_.set_label(own.common, label);
    is_refused_ = own.triggers.size() > kMostTriggers;
  }

  const Block& block_;
  const Graph& graph_;
  const Rarity& rarity_;
  std::vector<int> phases_;  ///< How many kernels must end before each node.
  Graph out_;
  std::map<NodeId, Assumed> assumed_;
  bool is_refused_ = false;
};

}  // namespace

Block assume_common_case(Block block, Skip skip) {
  if (skip == Skip::None || !has_op(block.graph, Op::Rarely)) return block;
  std::optional<Block> assumed = Assumer(block, Rarity(block, skip)).run();
  if (!assumed) return block;
  const std::vector<int> copies = Rarity(*assumed, skip).rare_copies(roots_of(*assumed), [](NodeId) { return true; });
  const double limit = getenv("LIMIT") ? atof(getenv("LIMIT")) : 1.5;
  return std::reduce(copies.begin(), copies.end()) <= limit * block.graph.size() ? std::move(*assumed) : std::move(block);
}

}  // namespace paraiso::vvm
