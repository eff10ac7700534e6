// What follows from `rarely`: which conditions are nearly always false, and which work only they need.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "vvm/graph/demand.hpp"
#include "vvm/plan.hpp"

namespace paraiso::vvm {

/// An operand matters only where the bool in `slot` is `wanted`.
struct Guard {
  int slot = 0;
  bool wanted = true;
  bool is_rare = false;
};

class Rarity {
 public:
  Rarity(const Block& block, Skip skip);

  /// Of a side of a select, or of what an `and` or an `or` joins to a hinted condition. Nothing if the plan
  /// would not skip it, or if the reader is within a `while`.
  [[nodiscard]] std::optional<Guard> guard_of(NodeId reader, int slot) const;
  [[nodiscard]] bool is_rare(NodeId reader, int slot) const;
  /// Whether it is a rare bool, one as a number, or a select that nearly always gives a constant zero.
  [[nodiscard]] bool is_mostly_zero(NodeId id) const;

  /// A `while` can fail, so it is skipped only where it would not start, or if the common path runs it.
  [[nodiscard]] bool runs_anyway(NodeId loop) const { return common_[loop] == demands_[loop]; }
  [[nodiscard]] bool is_common(NodeId id) const { return common_[id].has_value(); }
  [[nodiscard]] Box demand(NodeId id) const { return demands_[id].value_or(Box{}); }

  /// For each node that only rare branches of these roots need, how many copies of it they make: one for each
  /// offset. It is 0 for any other, and for one that would need too many.
  [[nodiscard]] std::vector<int> rare_copies(std::span<const Value> roots,
                                             const std::function<bool(NodeId)>& is_computed) const;

 private:
  [[nodiscard]] bool may_skip(NodeId loop) const;

  const Graph& graph_;
  Skip skip_;
  std::vector<std::optional<bool>> usual_;  ///< The value that a bool nearly always has.
  Demands demands_;
  Demands common_;  ///< The same without rare branches.
};

}  // namespace paraiso::vvm
