// Sorts the values that a kernel reads at several offsets into groups, each of which one loop computes.
#pragma once

#include <set>

#include "vvm/schedule/kernels/row_loops.hpp"

namespace paraiso::vvm {

struct Use {
  int group = 0;
  Offset offset;

  auto operator<=>(const Use&) const = default;
};

struct Group {
  int level = 0;  ///< Higher than that of every group that reads it, so groups cannot form a cycle.
  Box box;
  std::vector<NodeId> members;
};

struct Grouping {
  std::vector<Group> groups = {Group{}};  ///< The first computes the kernel's roots.
  std::map<NodeId, Use> homes;            ///< The group that computes each windowed node, and where.
  std::vector<NodeId> computed;           ///< Every pointwise node of the kernel, in descending order.
  std::set<NodeId> much_used;             ///< Those that are read at many offsets.
};

inline Offset size_of(const Box& box) { return box.high - box.low; }

inline bool is_computed_here(const Graph& graph, const KernelGoal& goal, NodeId id) {
  return !graph[id].uniform && graph[id].kind() == OpKind::Pointwise && !goal.array_of(id);
}

/// Values that are needed on boxes of one size, at one depth from the roots, form a group.
[[nodiscard]] Grouping group_nodes(const Graph& graph, const KernelGoal& goal,
                                   const std::function<bool(NodeId)>& may_be_kept);

/// The same, but results that come of the same work stay in one loop, on the largest of their boxes.
///   before:  wave speeds -> window;  flux of mass on one box;  flux of momentum on another
///   after:   both fluxes on one box, with the wave speeds in registers
/// No array is read beyond the box on which the kernel read it before.
[[nodiscard]] Grouping group_nodes_by_work(const Graph& graph, const KernelGoal& goal,
                                           const std::function<bool(NodeId)>& may_be_kept);

/// The nodes that are cheap to compute from what is in arrays and windows anyway.
[[nodiscard]] std::set<NodeId> cheap_nodes(const Graph& graph, const Grouping& grouping);

}  // namespace paraiso::vvm
