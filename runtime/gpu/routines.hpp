// Queues a solver's routines, move by move. Every rank takes the same way through here.
#pragma once

#include "runtime/gpu/halos.hpp"
#include "runtime/gpu/passes.hpp"

namespace paraiso::device {

class Routines {
 public:
  /// It prepares the step, so that a lack of memory shows before any is taken.
  Routines(const runtime::Decomposition& decomposition, const paraiso_network* network, Storage& storage,
           State& state, Queue& queue);

  /// Afterwards all ranks know of any failure.
  void run(const RoutineInfo& routine);
  /// For when the fields have changed since the last step, or their ghosts have.
  void prepare_to_step();
  /// Only the uniform work of a step, kept as number `slot` of the next time block.
  void evaluate_step(int slot);
  /// The rest of the first `count` of them.
  void sweep_steps(int count);

  runtime::PhaseTimer timer{kModule.description->step_routine()};

 private:
  struct Action {
    runtime::Move move;
    Pass pass;
    std::unique_ptr<HaloExchange> exchange;
    Boxes boxes;      ///< Of fills and copies: all, or the core while halos travel.
    Boxes rim_boxes;  ///< The rest.
  };
  struct Course {
    const RoutineInfo* routine;
    int steps;
    std::vector<std::vector<Action>> turns;
    std::size_t next_turn = 0;
  };

  Course& course_for(const RoutineInfo& routine, bool repeats, int steps);
  [[nodiscard]] Action prepared(const Course& course, runtime::Move move, bool is_travelling);
  void take_turn(Course& course, int slot, int depth);
  void run_pass(const Course& course, const Action* exchange, const Action& action, int slot, int depth);
  void run_rim_tasks(const RoutineInfo& routine, const Pass& pass, int slot);
  void march(const MarchInfo& info, const std::vector<int>& writes, const Boxes& boxes, int slot);
  void run_fills(const RoutineInfo& routine, const runtime::Move& move, const Boxes& boxes, int slot,
                 int depth);
  void evaluate(const RoutineInfo& routine, int first, int last, int slot);
  void repeat(const runtime::RepeatInfo& loop, int depth);
  void agree_on_failure();
  void lap(int part);

  const runtime::Decomposition& decomposition_;
  const Description& description_;
  const paraiso_network* network_;
  Storage& storage_;
  State& state_;
  Queue& queue_;
  Stream halo_stream_ = make_stream();
  std::map<std::pair<const RoutineInfo*, int>, Course> courses_;
  Course* stepping_ = nullptr;  ///< The one whose halos the fields hold.
  bool in_step_ = false;
  bool may_have_failed_alone_ = false;
};

}  // namespace paraiso::device
