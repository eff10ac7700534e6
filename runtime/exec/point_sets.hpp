// A solver's sets of points. Each rank works on some of each, in any order. For a caller they are gathered:
// every rank then has all, in the order of their numbers.
#pragma once

#include "runtime/exec/point_traffic.hpp"
#include "runtime/plan/traces.hpp"

namespace paraiso::runtime {

class PointSets {
 public:
  PointSets(const Decomposition& grid, Engine& engine);

  [[nodiscard]] PointMemory& memory() { return memory_; }
  /// If that is another number than it had, its fields become zero.
  void resize(int set, Index count);
  [[nodiscard]] Index count(int set) const { return sets_[set].count; }
  [[nodiscard]] Index own_count(int set) const { return sets_[set].own; }

  /// All ranks must call these two. The second comes before any work, and is true if anything had been set.
  void gather();
  bool scatter();
  void note_change();
  /// Once they have been gathered.
  [[nodiscard]] Column& gathered(int array, bool changes);

  /// Of this rank's points, as work has just left them.
  [[nodiscard]] std::vector<PointCell> cells(int set) const;
  /// Sends each point to the owner of that cell. With `sorts`, it then lists them by cell.
  void relocate(int set, bool sorts);

  /// Keeps a row for each of `steps` steps from `first` on, unless it has that one.
  void keep_traces(Index first, Index steps, const double* times_by_slot);
  /// All ranks must call this.
  [[nodiscard]] std::vector<TraceRow> take_traces();
  void restart_traces() {
    traces_.clear();
    last_traced_ = -1;
  }

 private:
  struct Set {
    Index count = 0;
    Index own = 0;
    bool is_gathered = true;
    bool is_scattered = false;
  };

  [[nodiscard]] std::vector<int> arrays_of(int set, std::initializer_list<PointArrayInfo::Kind> kinds) const;
  void set_own_count(int set, Index own);

  const Decomposition& grid_;
  const Description& description_ = grid_.description();
  const paraiso_network* network_ = grid_.settings().network;
  PointMemory memory_;
  std::vector<Set> sets_;
  std::vector<Column> gathered_;  ///< By array.
  std::vector<TraceRow> traces_;  ///< With zeros for other ranks' points.
  Index last_traced_ = -1;
};

}  // namespace paraiso::runtime
