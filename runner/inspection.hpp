// Questions about all of a solver's fields, on any number of ranks.
#pragma once

#include <optional>
#include <string>

#include "runner/solver.hpp"

namespace paraiso::runner {

/// Names the first entry that is NaN or infinite: `the field 'rho' is NaN at cell (3), x = 0.35`.
[[nodiscard]] std::optional<std::string> find_non_finite(const Solver& solver);
/// `at cell (3), x = 0.35`
[[nodiscard]] std::string place_of(const Solver& solver, const vvm::Extents& cell,
                                   const vvm::Offset& staggered);

/// A hash of the clock and the bits of every field, the same on any number of ranks. All NaNs count as one.
[[nodiscard]] std::uint64_t checksum(Solver& solver);
/// This rank's share of such a hash for one component, as it is stored. Checkpoints hold it, so it cannot
/// change.
[[nodiscard]] std::uint64_t checksum_of_component(const Solver& solver, int component, std::uint64_t salt);

}  // namespace paraiso::runner
