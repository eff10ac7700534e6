// What happens to the clock around each step. It runs beside the state, so no host waits for a GPU.
#pragma once

#include "runtime/exec/state.hpp"
#include "runtime/math/clock.hpp"

namespace paraiso::runtime {

enum class ClockTask : int { StopIfOver, TakeTimeStep, BeginStep, JudgeGuess, EndStep };

/// Bits of EndStep's argument.
constexpr int kGivesTimeStep = 1;
constexpr int kTimeStepStandsApart = 2;

PARAISO_ANYWHERE bool is_over(const SolverState& s) {
  return s.time >= math::min(s.until, s.pause) || s.first_failure != kNoFailure;
}

/// False if no step is due, or the host must decide.
PARAISO_ANYWHERE bool begin_step(SolverState& s) {
  if (is_over(s) || !s.knows_next_time_step || !math::is_valid_time_step(s.next_time_step)) return false;
  const math::NextStep next = math::next_step(s.time, s.next_time_step, s.until, s.lands);
  s.has_arrived = !next.due;
  s.starts_of_steps[s.step_count % kTraceSlots] = s.time;
  s.knows_next_time_step = next.due;
  (next.due ? s.end_of_step : s.time) = next.end;
  if (next.due) s.time_step = next.length;
  return next.due;
}

PARAISO_ANYWHERE void end_step(SolverState& s, int flags) {
  if ((flags & kGivesTimeStep) != 0) s.next_time_step = s.results[0].real;
  ++s.step_count;
  // The step took the next time to be this sum.
  s.knows_next_time_step = s.end_of_step == s.time + s.time_step && (flags & kTimeStepStandsApart) == 0;
  s.time = s.end_of_step;
}

/// JudgeGuess's argument is the result that tells of a wrong guess.
PARAISO_ANYWHERE void run_clock_task(SolverState& s, ClockTask task, int argument) {
  switch (task) {
    case ClockTask::StopIfOver: s.halted = is_over(s) ? 1 : 0; break;
    case ClockTask::TakeTimeStep:
      s.next_time_step = s.results[0].real;
      s.knows_next_time_step = true;
      break;
    case ClockTask::BeginStep: s.halted = begin_step(s) ? 0 : 1; break;
    case ClockTask::JudgeGuess:
      // A failure may have come of a wrong guess. If not, the step in full meets it again.
      s.guessed_wrong = s.results[argument].integer != 0 || s.first_failure != kNoFailure;
      s.halted = s.guessed_wrong ? 1 : 0;
      break;
    case ClockTask::EndStep: end_step(s, argument);
  }
}

}  // namespace paraiso::runtime
