// How a field appears in a file, and its starting values. Files are indexed [x, y, z, component...].
#pragma once

#include <map>
#include <string>
#include <vector>

#include "data/array.hpp"
#include "runner/solver.hpp"
#include "vvm/graph/program.hpp"

namespace paraiso::runner {

/// What a rank needs of a field's `from` file, in the shape of the field.
struct StartingValues {
  int field = 0;
  data::Array array;
  Region held;        ///< The cells whose entries the array has.
  std::string doubt;  ///< Where it holds NaN or infinity, if the recipe may yet replace that.
};

/// Reads these cells of every `from` file, and faces just beyond. Throws InputError if one does not fit.
/// Each rank reads its own part of a .npy file. Other formats must be read whole, which only the leader does.
[[nodiscard]] std::vector<StartingValues> read_starting_values(const vvm::Program& program,
                                                               const vvm::Problem& problem,
                                                               const Region& cells,
                                                               Communicator& comm = solo());
/// The same for what the solver's rank holds.
[[nodiscard]] std::vector<StartingValues> read_starting_values(const Solver& solver);

/// On the leader, the first doubt about each file, to be told if the run fails. All ranks must ask.
[[nodiscard]] std::vector<std::string> doubts_about(const Solver& solver,
                                                    const std::vector<StartingValues>& starting_values);

/// By field, a checksum of the values in its file. All ranks ask, and the solver's fields are set too.
[[nodiscard]] std::map<std::string, std::string> checksums_of(
    Solver& solver, const std::vector<StartingValues>& starting_values);

/// Sets the starting values, and runs `initial`. On a larger grid than theirs, it repeats them.
/// The time is by default the problem's start.
void initialize(Solver& solver, const std::vector<StartingValues>& starting_values,
                std::optional<double> time = {});

using Shape = std::vector<std::int64_t>;

[[nodiscard]] inline const vvm::Component& first_of(const vvm::Program& program, const vvm::Field& field) {
  return program.components[field.components[0]];
}

/// Staggered components differ in extent, and each axis takes the largest. One that the field lacks has 1.
[[nodiscard]] vvm::Extents grid_part(const vvm::Program& program, const vvm::Problem& problem,
                                     const vvm::Field& field);

/// [x, y, z, component...], without the axes that it lacks.
[[nodiscard]] Shape file_shape(const vvm::Program& program, const vvm::Problem& problem,
                               const vvm::Field& field);

/// Of one of its components: `rho`, `stress[0][1]`, `psi.re`.
[[nodiscard]] std::string label_of(const vvm::Field& field, std::size_t slot);

/// Of all the diagnostics' numbers, in order.
[[nodiscard]] std::vector<std::string> diagnostic_labels(const vvm::Program& program);

/// With the fewest digits that give it back. A bool is 0 or 1.
[[nodiscard]] std::string number_text(vvm::Scalar value, vvm::Type type);

}  // namespace paraiso::runner
