// Runs the tasks on points. Those on points that rest need the host only the first time.
#pragma once

#include "runtime/exec/point_sets.hpp"

namespace paraiso::runtime {

class PointTasks {
 public:
  PointTasks(const Decomposition& grid, Engine& engine);

  [[nodiscard]] PointSets& sets() { return sets_; }
  [[nodiscard]] const PointSets& sets() const { return sets_; }
  /// All ranks make the same calls.
  void run(const PointWorkInfo& info, const char* uniforms);
  /// For when points may have moved.
  void forget_places();

 private:
  struct Placing {
    bool rests = false;  ///< Sorted where the step and the probes both find them.
    int until_sort = 0;
  };

  struct Spreading {
    PointRoutes routes;
    Index entries;
  };

  void run_work(const PointWorkInfo& info, const char* uniforms);
  /// False if the state has halted.
  [[nodiscard]] bool wait();
  void locate(const PointWorkInfo& info, const char* uniforms);
  [[nodiscard]] Spreading spread(const PointWorkInfo& info);
  void deposit(const PointWorkInfo& info, const char* uniforms);
  void reduce(const PointWorkInfo& info);

  const Decomposition& grid_;
  const Description& description_ = grid_.description();
  Engine& engine_;
  PointSets sets_;
  std::vector<Placing> placings_;
  std::map<const PointWorkInfo*, Spreading> spreadings_;
};

}  // namespace paraiso::runtime
