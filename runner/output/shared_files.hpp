// Files that all ranks write at once. All make these calls, and leave the writing to their spools.
//
// The leader lays a file out, and the ranks then write plain bytes to their places. Parallel HDF5 would make
// every step collective, so that a full disk on one rank could leave the others waiting, and it needs a build
// to match MPI's.
//
// The ranks first trade entries, so that each has one run of whole pages. An NFS client writes back whole
// pages, and so two nodes that shared one would undo each other's work. A follower also waits for the disk,
// so that the leader need only see to its own bytes.
#pragma once

#include "base/open_file.hpp"
#include "runner/output/file_order.hpp"
#include "runner/output/spool.hpp"

namespace paraiso::runner {

/// The largest page of the machines that clusters have.
constexpr std::int64_t kFilePage = std::int64_t{1} << 16;
/// An array is copied in rounds of about this size on each rank, so that a large one needs little memory.
constexpr std::int64_t kRoundBytes = std::int64_t{8} << 20;

/// It is opened when first used, since thousands may wait for a slow disk.
class SharedFile {
 public:
  /// The leader makes it, if need be. Messages call it by the leader's `name`.
  SharedFile(Communicator& comm, const std::filesystem::path& path, const std::filesystem::path& name);

  base::OpenFile& opened();

 private:
  std::filesystem::path path_;
  std::filesystem::path name_;
  std::optional<base::OpenFile> file_;
};

/// Copies the array, to be written from `start` on, after the leader's `head`.
void write_shared(const Solver& solver, Spool& spool, const std::shared_ptr<SharedFile>& file,
                  const SharedArray& array, std::int64_t start, const std::string& head = "");

/// A file of units whose lengths depend on their entries. The functions must outlast the solver's next step.
struct Encoding {
  struct Unit {
    std::string bytes;
    std::uint64_t tally = 0;  ///< What it adds to a checksum.
  };

  std::string head;
  std::int64_t units = 0;
  /// Those of successive units lie side by side.
  std::function<Span(std::int64_t unit)> entries_of;
  std::function<Unit(std::int64_t unit, const char* entries)> encode;
  /// From the sum of the tallies.
  std::function<std::string(std::uint64_t)> tail = [](std::uint64_t) { return ""; };
};

/// If several ranks write, each encodes its units twice, since it must first learn where they go.
void write_encoded(const Solver& solver, Spool& spool, const std::shared_ptr<SharedFile>& file,
                   const SharedArray& array, const Encoding& encoding);

}  // namespace paraiso::runner
