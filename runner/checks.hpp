// Says what is wrong with a solver's state, in the recipe's words where it has some. All ranks make the same
// calls.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <utility>

#include "runner/solver.hpp"

namespace paraiso::runner {

/// Throws RunError at the first false assertion of `check`.
void run_checks(Solver& solver);
/// The same, and then at the first entry of a field that is not finite.
void require_sound(Solver& solver);
/// After a bad time step: the same, and then for the `time_step` entry at fault.
void blame_time_step(Solver& solver);
/// The same after a step that was too short to change the time.
[[noreturn]] void blame_stall(Solver& solver);

/// Says each `note` of `check` once.
class Notes {
 public:
  explicit Notes(std::function<void(const std::string&)> say) : say_(std::move(say)) {}

  void say_due(Solver& solver);

 private:
  std::function<void(const std::string&)> say_;
  std::set<std::string> said_;
};

}  // namespace paraiso::runner
