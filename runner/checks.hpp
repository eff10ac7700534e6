// Questions about a solver's state, and its faults in the recipe's words. All ranks make the same calls.
#pragma once

#include <functional>
#include <optional>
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

/// Names the first entry that is NaN or infinite: `the field 'rho' is NaN at cell (3), x = 0.35`.
[[nodiscard]] std::optional<std::string> find_non_finite(const Solver& solver);
/// `at cell (3), x = 0.35`
[[nodiscard]] std::string place_of(const Solver& solver, const vvm::Extents& cell,
                                   const vvm::Offset& staggered, vvm::SetId set);

/// A hash of the clock and the bits of every field, the same on any number of ranks. All NaNs count as one.
[[nodiscard]] std::uint64_t checksum(Solver& solver);
/// This rank's share of such a hash for one stored component. Checkpoints hold it, so it cannot change.
[[nodiscard]] std::uint64_t checksum_of_component(const Solver& solver, int component, std::uint64_t salt);
/// What one entry adds to that.
[[nodiscard]] std::uint64_t checksum_of_entry(vvm::Scalar value, bool is_real, std::int64_t position,
                                              std::uint64_t salt);

}  // namespace paraiso::runner
