// Fits a solver's settings to its grid: this rank's part, what it must hold, and how deep its passes can be.
#pragma once

#include "runtime/plan/run_plan.hpp"
#include "runtime/plan/subdomain.hpp"

namespace paraiso::runtime {

/// A part of the grid is thinner than the narrowest halo.
struct TooThin {
  int axis;
  int least;
};

class Decomposition {
 public:
  /// Throws TooThin, or a Refusal of the settings.
  Decomposition(const Description& description, const paraiso_settings& settings);

  [[nodiscard]] const Description& description() const { return description_; }
  [[nodiscard]] const Subdomain& subdomain() const { return part_; }
  /// How many steps one pass may take.
  [[nodiscard]] int time_block() const { return time_block_; }
  /// The entries along each axis that any routine may touch.
  [[nodiscard]] const std::array<Intervals, 3>& held() const { return held_; }

  /// `repeats` is for the step and the loops in it. `steps` is as in Choices.
  [[nodiscard]] RunPlan plan_of(const RoutineInfo& routine, bool repeats, int steps) const;

  /// Uniform values have a slot for each step of a time block, and then for each depth of loops or refills.
  [[nodiscard]] int uniform_slots() const { return time_block_ + loop_depth_; }
  [[nodiscard]] Index uniform_stride() const { return uniform_stride_; }
  /// Parameters, uniform fields and results.
  [[nodiscard]] int scalar_count() const;

 private:
  [[nodiscard]] Choices choices_for(bool repeats, int steps) const;
  [[nodiscard]] std::array<Intervals, 3> held_entries() const;
  [[nodiscard]] std::array<Intervals, 3> narrow_to_fit();
  void measure(const RoutineInfo& routine, bool in_step, Margins& depth) const;

  const Description& description_;
  paraiso_settings settings_;
  Subdomain part_;
  int stages_;
  int time_block_;
  std::array<Intervals, 3> held_;
  int loop_depth_ = 1;
  Index uniform_stride_ = 0;
};

}  // namespace paraiso::runtime
