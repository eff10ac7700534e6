// Uniform work, which one thread does, and the recording of failures, which any may.
#pragma once

#include "backends/device/kernels/entries.hpp"
#include "vvm/math/clock.hpp"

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
  if ((flags & Chore::kGivesTimeStep) != 0) s.next_time_step = s.results[0].real;
  ++s.step_count;
  // The step took the next time to be this sum.
  s.knows_next_time_step = s.end_of_step == s.time + s.time_step && (flags & Chore::kStandsApart) == 0;
  s.time = s.end_of_step;
}

template <class Dispatch>
__global__ void __launch_bounds__(1) do_chores(Solver* solver, const __grid_constant__ Chores chores) {
  Solver& s = *solver;
  for (int each = 0; each < s.slice_count; ++each) s.slices[each].is_due = false;
  for (int each = 0; each < chores.count && s.halted == 0; ++each) {
    const Chore chore = chores.items[each];
    switch (chore.number) {
      case Chore::StopIfOver: s.halted = is_over(s) ? 1 : 0; break;
      case Chore::TakeTimeStep:
        s.next_time_step = s.results[0].real;
        s.knows_next_time_step = true;
        break;
      case Chore::BeginStep: s.halted = begin_step(s) ? 0 : 1; break;
      case Chore::JudgeGuess:
        s.guessed_wrong = s.results[chore.argument].integer != 0 || s.first_failure != runtime::kNoFailure;
        s.halted = s.guessed_wrong ? 1 : 0;
        break;
      case Chore::EndStep: end_step(s, chore.argument); break;
      case Chore::Fail: s.fail(s.step_count, chore.argument); break;
      case Chore::MoveArray: s.whole_arrays[chore.argument] = chore.pointer; break;
      default: Dispatch::do_chore(chore.number, s, chore.pointer);
    }
  }
}

}  // namespace paraiso::device
