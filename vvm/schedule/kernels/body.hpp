// Flattens part of the graph into instructions.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "vvm/schedule/schedule.hpp"

namespace paraiso::vvm {

/// Where a node can be loaded from: entry p of the location is entry `p + origin` of the node.
struct Home {
  Location location;
  Offset origin;
};

/// Nothing for a node that is to be computed.
using HomeOf = std::function<std::optional<Home>(NodeId)>;

class BodyBuilder {
 public:
  /// Uniform nodes are taken as known, but for those in `own` and those within loops.
  BodyBuilder(const Graph& graph, HomeOf home_of, std::set<NodeId> own = {})
      : graph_(graph), home_of_(std::move(home_of)), own_(std::move(own)) {}

  /// Appends what `root` needs and the body lacks, depth first, which keeps few values alive at once.
  Operand add(const Value& root);
  /// Appends a load of the value from an array that holds just that.
  void load(const Value& value, ArrayId array);
  [[nodiscard]] Body take() { return std::move(body_); }

 private:
  [[nodiscard]] std::optional<Operand> find(const Value& value) const;
  [[nodiscard]] std::vector<Value> needs_of(const Value& value) const;
  Operand append(const Instruction& instruction);
  void append_plain(const Value& value);
  void append_loop(const Value& loop);

  const Graph& graph_;
  HomeOf home_of_;
  std::set<NodeId> own_;
  Body body_;
  std::map<Value, int> positions_;  ///< That of a Loop is its first Start.
};

/// Equal for two instructions of a kernel that give the same entry in the same way.
[[nodiscard]] inline auto identity_of(const Instruction& each) {
  return std::tuple(each.node, each.offset, each.from.storage, each.from.index, each.from.row);
}
using InstructionPositions = std::map<decltype(identity_of({})), int>;

/// The positions of its operands, but for the uniform ones.
[[nodiscard]] std::vector<int> inputs_of(const Instruction& instruction);

/// Leaves in a straight body only what the outputs need, depth first.
void prune(RowLoop& row_loop);

/// The same, with that output next which needs the least further work. Shared values then die sooner.
void order_by_outputs(RowLoop& row_loop);

}  // namespace paraiso::vvm
