#include "runner/output/shared_files.hpp"

#include <fmt/format.h>

namespace paraiso::runner {
namespace {

/// The usual stripe of a parallel file system.
constexpr std::int64_t kStripe = std::int64_t{1} << 20;

/// Which bytes of an array each rank writes. The ragged ends are the leader's, as is all else in their pages.
class Shares {
 public:
  Shares(const Span& all, int ranks)
      : all_(all), ranks_(ranks), block_(all.size() / ranks >= 4 * kStripe ? kStripe : kFilePage) {
    const std::int64_t last_page = all.end / kFilePage * kFilePage;
    if (start_of(1) < last_page) tail_ = last_page;
    for (int rank = 0; rank < ranks; ++rank) {
      const std::int64_t length = start_of(rank + 1) - start_of(rank) / block_ * block_;
      rounds_ = std::max(rounds_, (length + kRoundBytes - 1) / kRoundBytes);
    }
  }

  [[nodiscard]] std::int64_t rounds() const { return rounds_ + (tail_ < all_.end ? 1 : 0); }

  [[nodiscard]] Span of(int rank, std::int64_t round) const {
    if (round == rounds_) return {rank == 0 ? tail_ : all_.end, all_.end};
    const Span whole = {start_of(rank), start_of(rank + 1)};
    const auto at = [&](std::int64_t rounds) {
      return std::clamp(whole.begin / block_ * block_ + rounds * kRoundBytes, whole.begin, whole.end);
    };
    return {at(round), at(round + 1)};
  }

  [[nodiscard]] std::int64_t start_of(int rank) const {
    if (rank == 0) return all_.begin;
    if (rank == ranks_) return tail_;
    const std::int64_t even = all_.begin + std::max<std::int64_t>(all_.size() / ranks_ * rank, 1);
    const std::int64_t start = (even + block_ - 1) / block_ * block_;
    return start < all_.end / kFilePage * kFilePage ? start : tail_;
  }

 private:
  Span all_;
  int ranks_;
  std::int64_t block_;
  std::int64_t tail_ = all_.end;  ///< Where the last follower stops.
  std::int64_t rounds_ = 0;
};

}  // namespace

SharedFile::SharedFile(Communicator& comm, const std::filesystem::path& path,
                       const std::filesystem::path& name) {
  const std::string both = comm.decide([&] {
    base::OpenFile(path, base::OpenFile::Mode::Create).close();
    return absolute(path).string() + '\0' + name.string();
  });
  path_ = both.substr(0, both.find('\0'));
  name_ = both.substr(both.find('\0') + 1);
}

base::OpenFile& SharedFile::opened() {
  if (file_) return *file_;
  if (!exists(path_))
    throw EnvironmentError(fmt::format(
        "cannot write {}: its draft has been removed, or the folder is not on a disk that all ranks share",
        name_.string()));
  file_.emplace(path_, base::OpenFile::Mode::Change).set_path(name_);
  return *file_;
}

void write_shared(const Solver& solver, Spool& spool, const std::shared_ptr<SharedFile>& file,
                  const SharedArray& array, std::int64_t start, const std::string& head) {
  const Communicator& comm = solver.comm();
  const std::int64_t entry_bytes = array.entry_bytes(solver.program());
  const std::int64_t first = start + std::ssize(head);
  const Shares shares({start, first + array.shown.size() * entry_bytes}, comm.size());
  for (std::int64_t round = 0; round < shares.rounds(); ++round) {
    const auto entries_of = [&](int rank) {
      const Span bytes = shares.of(rank, round);
      if (bytes.size() == 0) return Span{};
      return Span{std::max<std::int64_t>(bytes.begin - first, 0) / entry_bytes,
                  (bytes.end - first + entry_bytes - 1) / entry_bytes};
    };
    const Span own = shares.of(comm.rank(), round);
    if (own.size() > 0) spool.wait_for_room(own.size());
    std::string bytes = fetch_entries(solver, array, entries_of);
    if (own.size() == 0) continue;
    if (own.begin < first) bytes.insert(0, head);
    const std::int64_t skipped = own.begin < first ? 0 : (own.begin - first) % entry_bytes;
    const bool syncs = !comm.leads() && own.end == shares.start_of(comm.rank() + 1);
    spool.add(
        [file, own, skipped, syncs, bytes = std::move(bytes)] {
          file->opened().write(own.begin, std::string_view(bytes).substr(skipped, own.size()));
          if (syncs) file->opened().sync();
        },
        own.size());
  }
}

}  // namespace paraiso::runner
