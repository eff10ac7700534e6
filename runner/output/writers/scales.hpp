// The coordinates that go with a run's arrays, for h5py and xarray.
#pragma once

#include "data/hdf5/series_file.hpp"
#include "runner/output/file_order.hpp"
#include "runner/output/json.hpp"
#include "vvm/graph/recording.hpp"

namespace paraiso::runner {

/// Names the scales of each array of a series, and gives their values. The solver must outlive those.
[[nodiscard]] std::vector<data::SeriesFile::Constant> add_scales(
    const Solver& solver, const std::vector<SharedArray>& arrays,
    std::vector<data::SeriesFile::Array>& layout);

/// For run.json: the `dimensions` of each npy output's files by their stem, and the `coordinates` on
/// stretched axes.
[[nodiscard]] Json describe_npy_frames(const Solver& solver, const vvm::Recording& recording);

}  // namespace paraiso::runner
