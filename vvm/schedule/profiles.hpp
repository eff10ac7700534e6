// Which of a routine's values are kept as profiles, so that kernels load them, and the tasks that make them.
//   before:  each cell computes u * sin(y)
//   after:   each row loads sin(y), which a Tabulate has computed once for each y
#pragma once

#include <map>

#include "vvm/graph/demand.hpp"
#include "vvm/schedule/kernels/body.hpp"

namespace paraiso::vvm {

/// Those of the components that are profiles, in order.
[[nodiscard]] std::vector<runtime::ProfileInfo> profiles_of_fields(Components components);
/// Which of them, or -1.
[[nodiscard]] int profile_of_field(Components components, int component);

class RoutineProfiles {
 public:
  /// It adds its own to `all`. Without `saves_work`, it keeps only those that it must.
  RoutineProfiles(const Routine& routine, int axes, bool saves_work, std::vector<runtime::ProfileInfo>& all);

  /// Of a tabulated value, a field, or a node that collects.
  [[nodiscard]] std::optional<Home> home_of(NodeId id) const;
  /// The same for a boundary rule, which computes what it can.
  [[nodiscard]] std::optional<Home> home_in_rules(NodeId id) const {
    return graph_[id].kind() == OpKind::Pointwise ? std::nullopt : home_of(id);
  }
  [[nodiscard]] bool is_tabulated(NodeId id) const { return tabulated_.contains(id); }

  /// For tabulated nodes whose operands are known.
  [[nodiscard]] std::vector<Tabulate> tasks_for(const std::vector<NodeId>& nodes) const;
  [[nodiscard]] std::vector<Tabulate> writes() const;

 private:
  [[nodiscard]] Location add(const runtime::ProfileInfo& info);
  [[nodiscard]] Location field_location(int component) const;
  void add_collected(NodeId id);
  void add_tabulated(NodeId id);
  [[nodiscard]] std::vector<bool> find_worthwhile() const;
  /// Gives the task a body, and these outputs.
  void build(Tabulate& task, const std::vector<std::pair<Value, Location>>& outputs) const;

  const Block& block_;
  const Graph& graph_ = block_.graph;
  Components components_;
  int axes_;
  std::vector<runtime::ProfileInfo>& all_;
  Demands demands_ = demanded_boxes(block_);
  std::vector<bool> is_timeless_;
  std::map<NodeId, Location> tabulated_;
  std::map<NodeId, Location> others_;
};

}  // namespace paraiso::vvm
