// Arrays from HDF5 and NetCDF-4 files, Paraiso's own series and checkpoints among them.
#pragma once

#include "data/array.hpp"

namespace paraiso::data {

/// `name` is a dataset's path, or a value of one of Paraiso's files. It may be empty if the file has only one
/// array. For a field, dimensions that the file names are put in the order x, y, z and made to rise, and the
/// last time is taken.
[[nodiscard]] Array read_hdf5(const std::filesystem::path& file, const std::string& name,
                              const Selection& selection);

/// In one frame of a series or a checkpoint. It is 0 if the file lacks the value.
[[nodiscard]] std::int64_t entries_of_value(const std::filesystem::path& file, const std::string& name);

}  // namespace paraiso::data
