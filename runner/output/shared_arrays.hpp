// Arrays in a file that all ranks write at once.
//
// The leader lays an array out, and the ranks then write plain bytes to their places. Parallel HDF5 would
// make every step collective, so that a full disk on one rank could leave the others waiting, and it needs a
// build to match MPI's.
//
// The ranks first trade entries, so that each has one run of whole pages. An NFS client writes back whole
// pages, and so two nodes that shared one would undo each other's work.
#pragma once

#include "base/open_file.hpp"
#include "data/hdf5/hdf5.hpp"
#include "runner/output/spool.hpp"
#include "runner/solver.hpp"

namespace paraiso::runner {

/// [z, y, x, component], without the axes that the grid lacks, or the last if there is one component.
struct SharedArray {
  std::string name;
  std::vector<int> components;  ///< All of one type and place.
  Region shown;                 ///< Past the end of a periodic axis, it repeats the first entry.

  [[nodiscard]] data::Hdf5::Shape shape(int axes) const;
};

/// The file that the leader has made at `path`, on every rank. Messages call it by the leader's `name`.
[[nodiscard]] std::shared_ptr<base::OpenFile> open_shared(Communicator& comm,
                                                          const std::filesystem::path& path,
                                                          const std::filesystem::path& name);

/// Copies the array, and leaves it to the spool to write it from `start` on. A follower's job also waits for
/// the disk, so that the leader need only see to its own bytes.
void write_shared(const Solver& solver, Spool& spool, const std::shared_ptr<base::OpenFile>& file,
                  const SharedArray& array, std::int64_t start);

}  // namespace paraiso::runner
