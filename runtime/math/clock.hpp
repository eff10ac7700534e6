// When a run steps and by how much, shared by the interpreter and generated code.
#pragma once

#include "runtime/math/arithmetic.hpp"

namespace paraiso::math {

/// A remainder below this share of the time step is rounding error, and not a step.
constexpr double kNegligibleStep = 1e-9;

struct NextStep {
  bool due = false;
  double length = 0;
  double end = 0;  ///< The time after the step; if none is due, the time at which the run ends.
};

PARAISO_ANYWHERE bool is_valid_time_step(double time_step) { return time_step > 0 && is_finite(time_step); }

/// With `land`, the last step is shortened so that the run ends exactly at `until`.
PARAISO_ANYWHERE NextStep next_step(double time, double time_step, double until, bool land) {
  const double remainder = until - time;
  const double negligible = kNegligibleStep * time_step;
  if (remainder < negligible) return {false, 0, land && remainder > -negligible ? until : time};
  if (land && remainder <= time_step) return {true, remainder, until};
  return {true, time_step, time + time_step};
}

}  // namespace paraiso::math
