// Where a routine's point values are kept, and the tasks that work on them.
//
// Only fields and samples are kept. Each task computes the rest again, which costs less than loading it.
#pragma once

#include <map>

#include "vvm/schedule/kernels/body.hpp"

namespace paraiso::vvm {

/// Adds point arrays to a schedule. Those that a routine has done with serve the next one.
class PointArrays {
 public:
  using Kind = runtime::PointArrayInfo::Kind;

  PointArrays(const Program& program, Schedule& schedule);

  /// For each of the program's components, or -1.
  [[nodiscard]] const std::vector<int>& of_fields() const { return of_fields_; }
  [[nodiscard]] int take(Kind kind, SetId set, Type type, bool has_slots = false);
  [[nodiscard]] int add_sparse_rows() { return schedule_.sparse_count++; }
  [[nodiscard]] SetId set_of(int array) const {
    return static_cast<SetId>(schedule_.point_arrays[array].set + 1);
  }
  void release(Kind kind);

 private:
  int add(Kind kind, SetId set, Type type, bool has_slots);

  Schedule& schedule_;
  std::vector<int> of_fields_;
  std::set<int> taken_;
};

class RoutinePoints {
 public:
  /// The `resting` sets' points stay in their cells. If `samples_join_passes`, those are sampled within
  /// passes.
  RoutinePoints(const Routine& routine, PointArrays& arrays, std::set<SetId> resting,
                bool samples_join_passes);

  /// Of a field or a point's number, and once its task has been made, of a sample, a deposit or a loop's
  /// outcome.
  [[nodiscard]] std::optional<Home> home_of(NodeId id) const;
  /// Notes where the loop keeps its point values.
  void add_loop(const Repeat& repeat) { loops_[repeat.node] = repeat.body[0].point_arrays; }
  /// For samples, deposits, reductions and the starts of loops whose operands are known.
  /// `any_home` knows these homes too.
  [[nodiscard]] std::vector<PointWork> tasks_for(const std::vector<NodeId>& nodes, const HomeOf& any_home);
  /// The writes of fields, and the checks.
  [[nodiscard]] std::vector<PointWork> writes(const HomeOf& any_home) const;

 private:
  using Stores = std::map<SetId, std::vector<std::pair<Value, Location>>>;

  [[nodiscard]] std::vector<PointWork> storing(const Stores& stores, PointWork::Turn turn,
                                               const HomeOf& any_home) const;
  [[nodiscard]] PointWork locating(NodeId locate, const HomeOf& any_home) const;
  [[nodiscard]] PointWork through_spot(const std::vector<NodeId>& nodes, const HomeOf& any_home);
  [[nodiscard]] PointWork reducing(NodeId id, const HomeOf& any_home);
  [[nodiscard]] std::vector<PointWork> entering(NodeId repeat, const HomeOf& any_home) const;
  void add_operand(PointWork& work, BodyBuilder& builder, const Value& value);

  const Routine& routine_;
  const Graph& graph_ = routine_.block.graph;
  PointArrays& arrays_;
  std::set<SetId> resting_;
  bool samples_join_passes_;
  std::vector<int> depths_;  ///< By node: how many tasks must follow each other for it.
  /// By node: whether it needs a sample, or a point field that the routine changes.
  std::vector<bool> needs_earlier_steps_;
  std::map<NodeId, Location> made_;
  std::map<NodeId, std::vector<int>> loops_;
  std::map<SetId, NodeId> located_;  ///< By which each set's points were last sent to their ranks.
};

}  // namespace paraiso::vvm
