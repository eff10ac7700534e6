// The starting values of fields. Files are indexed [x, y, z, component...].
#pragma once

#include <map>
#include <string>
#include <vector>

#include "data/array.hpp"
#include "runner/solver.hpp"

namespace paraiso::runner {

/// What a rank needs of a field's `from` file, in the shape of the field.
struct StartingValues {
  int field = 0;
  data::Array array;
  Region held;        ///< The cells whose entries the array has.
  std::string doubt;  ///< Where it holds NaN or infinity, if the recipe may yet replace that.
};

/// Reads these cells of every `from` file, and any faces just beyond them. Throws InputError if a file does
/// not fit its field.
[[nodiscard]] std::vector<StartingValues> read_starting_values(const vvm::Program& program,
                                                               const vvm::Problem& problem,
                                                               const Region& cells);
/// The same for what the solver's rank holds.
[[nodiscard]] std::vector<StartingValues> read_starting_values(const Solver& solver);

/// On the leader, the first doubt about each file, to be told if the run fails. All ranks must ask.
[[nodiscard]] std::vector<std::string> doubts_about(const Solver& solver,
                                                    const std::vector<StartingValues>& starting_values);

/// By field, a checksum of the values in its file. All ranks must ask, and the solver's fields are set to
/// them.
[[nodiscard]] std::map<std::string, std::string> checksums_of(
    Solver& solver, const std::vector<StartingValues>& starting_values);

/// Sets the starting values, and runs `initial`. On a larger grid than theirs, it repeats them.
void initialize(Solver& solver, const std::vector<StartingValues>& starting_values);

}  // namespace paraiso::runner
