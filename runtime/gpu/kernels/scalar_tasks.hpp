// Uniform work, which one thread does, and the recording of failures, which any may.
#pragma once

#include "runtime/gpu/kernels/entries.hpp"
#include "runtime/math/clock.hpp"

namespace paraiso::device {

__device__ inline Word rank_of_failure(Index step, int site) { return (step << runtime::kSiteBits) + site; }

__device__ inline bool Solver::allows(Index passes, Index step, int site) const {
  constexpr Index kPassesBetweenLooks = 64;  // each look waits for memory
  return passes < max_passes && (passes % kPassesBetweenLooks != 0 ||
                                 rank_of_failure(step, site) < *static_cast<volatile Word*>(&first_failure));
}

__device__ inline void Solver::fail(Index step, int site) const {
  atomicMin(&first_failure, rank_of_failure(step, site));
  atomicMin(&failed_cells[site * kFailureSteps + step % kFailureSteps], Word{0});
}

__device__ inline void Solver::fail(Index step, int site, Index i, Index j, Index k) const {
  const auto width = [&](int axis) { return cells[axis] + 2 * kFailureMargin; };
  const auto place = [&](int axis, Index entry) {
    return math::clamped(entry + kFailureMargin, width(axis), 0);
  };
  atomicMin(&first_failure, rank_of_failure(step, site));
  atomicMin(&failed_cells[site * kFailureSteps + step % kFailureSteps],
            static_cast<Word>(1 + place(0, i) + width(0) * (place(1, j) + width(1) * place(2, k))));
}

__device__ inline bool is_over(const Solver& s) {
  return s.time >= math::min(s.until, s.pause) || s.first_failure != runtime::kNoFailure;
}

/// False if no step is due, or the host must decide.
__device__ inline bool begin_step(Solver& s) {
  if (is_over(s) || !s.knows_next_time_step || !math::is_valid_time_step(s.next_time_step)) return false;
  const math::NextStep next = math::next_step(s.time, s.next_time_step, s.until, s.lands);
  s.has_arrived = !next.due;
  s.knows_next_time_step = next.due;
  (next.due ? s.end_of_step : s.time) = next.end;
  if (next.due) s.time_step = next.length;
  return next.due;
}

__device__ inline void end_step(Solver& s, int flags) {
  if ((flags & ScalarTask::kGivesTimeStep) != 0) s.next_time_step = s.results[0].real;
  ++s.step_count;
  // The step took the next time to be this sum.
  s.knows_next_time_step = s.end_of_step == s.time + s.time_step && (flags & ScalarTask::kStandsApart) == 0;
  s.time = s.end_of_step;
}

template <class Dispatch>
__global__ void __launch_bounds__(1)
    run_scalar_tasks(Solver* solver, const __grid_constant__ ScalarTasks scalar_tasks) {
  Solver& s = *solver;
  for (int each = 0; each < s.slice_count; ++each) s.slices[each].is_due = false;
  for (int each = 0; each < scalar_tasks.count && s.halted == 0; ++each) {
    const ScalarTask scalar_task = scalar_tasks.items[each];
    switch (scalar_task.number) {
      case ScalarTask::StopIfOver: s.halted = is_over(s) ? 1 : 0; break;
      case ScalarTask::TakeTimeStep:
        s.next_time_step = s.results[0].real;
        s.knows_next_time_step = true;
        break;
      case ScalarTask::BeginStep: s.halted = begin_step(s) ? 0 : 1; break;
      case ScalarTask::JudgeGuess:
        s.guessed_wrong =
            s.results[scalar_task.argument].integer != 0 || s.first_failure != runtime::kNoFailure;
        s.halted = s.guessed_wrong ? 1 : 0;
        break;
      case ScalarTask::EndStep: end_step(s, scalar_task.argument); break;
      case ScalarTask::Fail: s.fail(s.step_count, scalar_task.argument); break;
      case ScalarTask::MoveArray: s.whole_arrays[scalar_task.argument] = scalar_task.pointer; break;
      default: Dispatch::run_scalar_task(scalar_task.number, s, scalar_task.pointer);
    }
  }
}

}  // namespace paraiso::device
