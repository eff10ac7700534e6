// Fields to files that the leader writes, a little at a time. All ranks call these, with any path.
#pragma once

#include <map>

#include "runner/output/folder.hpp"
#include "runner/solver.hpp"
#include "vvm/graph/recording.hpp"

namespace paraiso::runner {

/// [x, y, z, component...], without the axes that are sliced.
void write_npy(const Solver& solver, const vvm::Field& field, const std::filesystem::path& path,
               const vvm::Recording::Output& output = {});

/// A row for each cell, x slowest, with its coordinates and all of the output's values.
void write_csv(const Solver& solver, const std::filesystem::path& path, const vvm::Recording::Output& output);

/// One component through the colour map, or three as a colour.
void write_picture(const Solver& solver, std::span<const int> components, const std::filesystem::path& path,
                   const vvm::Recording::Output& output, std::map<std::string, std::string> notes);

/// Writes each field as FOLDER/NAME.npy.
void save_fields(Solver& solver, const std::filesystem::path& folder, const Notify& notify);

}  // namespace paraiso::runner
