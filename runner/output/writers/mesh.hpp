// The points and cells of a stretched or curved grid, as VTKHDF holds an unstructured one.
#pragma once

#include "data/hdf5/series_file.hpp"
#include "runner/solver.hpp"

namespace paraiso::runner {

/// The program and the problem must outlive it.
[[nodiscard]] std::vector<data::SeriesFile::Constant> mesh_of(const vvm::Program& program,
                                                              const vvm::Problem& problem,
                                                              const Region& cells);

}  // namespace paraiso::runner
