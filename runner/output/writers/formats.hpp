// Fields to files of their own. All ranks make these calls.
#pragma once

#include <map>

#include "runner/output/folder.hpp"
#include "runner/output/shared_files.hpp"
#include "vvm/graph/recording.hpp"

namespace paraiso::runner {

/// Where a file's bytes go.
struct Sink {
  Spool& spool;
  std::shared_ptr<SharedFile> file;
};

/// Calls `write` for a draft, which the leader's spool publishes in its folder once all have written.
void write_whole_file(Communicator& comm, Spool& spool, Folder* folder, const std::string& name,
                      const std::function<void(const Sink&)>& write);

/// [x, y, z, component...], without the axes that are sliced.
void write_npy(const Solver& solver, const vvm::Field& field, const Sink& sink,
               const vvm::Recording::Output& output = {});

/// Those of an output that has a `set`: CSV with a row for each, or VTK's XML for polygonal data.
void write_points(const Solver& solver, const Sink& sink, const vvm::Recording::Output& output);

/// A row for each cell, x slowest, with its coordinates and all of the output's values. Axes that
/// all profiles lack are left out.
void write_csv(const Solver& solver, const Sink& sink, const vvm::Recording::Output& output);

/// One component through the colour map, or three as a colour.
void write_picture(const Solver& solver, const std::vector<int>& components, const Sink& sink,
                   const vvm::Recording::Output& output, std::map<std::string, std::string> notes);

/// Writes each field as FOLDER/NAME.npy.
void save_fields(Solver& solver, const std::filesystem::path& folder, const Notify& notify);

}  // namespace paraiso::runner
