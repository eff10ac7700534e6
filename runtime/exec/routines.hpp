// Runs a solver's routines on an engine, action by action. Every rank takes the same way through here.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "runtime/exec/coarser_grids.hpp"
#include "runtime/exec/phase_timer.hpp"
#include "runtime/exec/point_tasks.hpp"

namespace paraiso::runtime {

class Routines {
 public:
  /// It prepares the step, so that a lack of memory shows before any is taken.
  Routines(const Decomposition& grid, Engine& engine, PhaseTimer& timer);

  /// Afterwards all ranks know of any failure.
  void run(const RoutineInfo& routine);
  /// For when the fields have changed since the last step, or their ghosts have.
  void prepare_to_step();
  /// Does only the uniform work of a step, and keeps it as number `slot` of the next time block.
  void evaluate_step(int slot);
  /// Does the rest of the first `count` of them.
  void run_time_block(int count);

  /// How many timeless profiles need not be computed again.
  [[nodiscard]] std::size_t known_profiles() const { return tabulated_.size(); }
  void forget_profiles();
  [[nodiscard]] PointTasks& points() { return points_; }
  [[nodiscard]] const PointTasks& points() const { return points_; }

 private:
  /// An action, with what the engine has prepared for it.
  struct Prepared : Action {
    std::shared_ptr<Pass> pass;
    std::unique_ptr<Exchange> exchange;
    bool reduces = false;
    Boxes boxes;      ///< Of fills and copies: all, or the core while halos travel.
    Boxes rim_boxes;  ///< The rest.
  };

  /// The runs of a RunPlan, which come round again.
  struct Period {
    const RoutineInfo* routine;
    int steps;
    std::vector<std::vector<Prepared>> runs;
    std::size_t next_run = 0;
  };

  Period& period_for(const RoutineInfo& routine, int steps);
  [[nodiscard]] Prepared prepare(const Action& action, bool is_travelling);
  void continue_stepping(Period& period);
  /// `depth` counts the loops around it.
  void run_next(Period& period, int depth);
  void run_pass(const Period& period, const Prepared* travelling, const Prepared& pass, int depth);
  void run_borders(const Action& action, const Boxes& boxes, int depth);
  void evaluate(const Stretch& stretch, char* uniforms);
  void write_points(const Period& period, int depth);
  void tabulate(const TabulateInfo& info, const char* uniforms);
  void repeat(const RepeatInfo& loop, int depth);
  void agree_on_failure();
  [[nodiscard]] char* uniforms_at(int depth, int step = 0);

  const Decomposition& grid_;
  const Description& description_ = grid_.description();
  const paraiso_network* network_ = grid_.settings().network;
  Engine& engine_;
  PhaseTimer& timer_;
  std::map<std::pair<const RoutineInfo*, int>, Period> periods_;
  Period* stepping_ = nullptr;  ///< The one whose halos the fields hold.
  bool may_have_failed_alone_ = false;
  std::set<const TabulateInfo*> tabulated_;
  std::optional<CoarserGrids> coarser_;
  PointTasks points_{grid_, engine_};
};

}  // namespace paraiso::runtime
