// Prints a solver: as explicit vector code with OpenMP, or as CUDA for nvcc and the emulator alike.
#pragma once

#include <string>
#include <vector>

#include "vvm/plan.hpp"

namespace paraiso::backends {

/// The solver's one source file. It holds nothing that is chosen at run time: no grid size or
/// parameter, and of the plan only its code_knobs().
[[nodiscard]] std::string emit_openmp(const vvm::Program& program, const vvm::Plan& plan);

/// Sources that are compiled apart, and linked into one solver.
using Units = std::vector<std::string>;

/// The same solver with its long kernels in units of their own. Those can be compiled side by side, and most
/// serve many plans.
[[nodiscard]] Units emit_openmp_units(const vvm::Program& program, const vvm::Plan& plan);

/// It holds nothing that is chosen at run time, and of the plan only its code_knobs().
[[nodiscard]] std::string emit_cuda(const vvm::Program& program, const vvm::Plan& plan);

constexpr const char* kExternTable = "paraiso_externs";
/// A source that exports the entries of Problem::externs under that name.
[[nodiscard]] std::string emit_extern_table(const vvm::Program& program);

}  // namespace paraiso::backends
