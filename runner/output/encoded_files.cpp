// Files such as csv and png, where a rank's place depends on what those before it write.
#include <numeric>

#include "runner/output/shared_files.hpp"

namespace paraiso::runner {
namespace {

/// Fewer entries are not worth another writer.
constexpr std::int64_t kLeastEntriesPerWriter = std::int64_t{1} << 16;
constexpr std::int64_t kLeastWrite = std::int64_t{1} << 20;

std::int64_t next_page(std::int64_t place) { return (place + kFilePage - 1) / kFilePage * kFilePage; }

/// One rank's bytes on their way to the file, in whole pages. Those before its first page are another's.
class Stream {
 public:
  Stream(std::shared_ptr<SharedFile> file, std::int64_t start) : file_(std::move(file)), place_(start) {}

  void append(std::string_view bytes) {
    const std::int64_t skipped = std::min(next_page(place_) - place_, std::ssize(bytes));
    place_ += skipped;
    held_ += bytes.substr(skipped);
    if (std::ssize(held_) >= kLeastWrite)
      write((place_ + std::ssize(held_)) / kLeastWrite * kLeastWrite - place_);
  }

  void finish(bool syncs) {
    if (!held_.empty()) write(std::ssize(held_));
    if (syncs) file_->opened().sync();
  }

  std::uint64_t tally = 0;

 private:
  void write(std::int64_t count) {
    file_->opened().write(place_, std::string_view(held_).substr(0, count));
    held_.erase(0, count);
    place_ += count;
  }

  std::shared_ptr<SharedFile> file_;
  std::int64_t place_;
  std::string held_;
};

/// One round's units on one rank.
struct Batch {
  Span units;
  Span entries;
  std::int64_t entry_bytes = 0;
  std::string bytes;

  [[nodiscard]] Encoding::Unit encode(const Encoding& encoding, std::int64_t unit) const {
    return encoding.encode(unit, &bytes[(encoding.entries_of(unit).begin - entries.begin) * entry_bytes]);
  }
};

class EncodedWriter {
 public:
  EncodedWriter(const Solver& solver, const SharedArray& array, const Encoding& encoding)
      : solver_(solver), array_(array), encoding_(std::make_shared<Encoding>(encoding)) {}

  void write(Spool& spool, const std::shared_ptr<SharedFile>& file) {
    const Place place = writers_ > 1 ? find_place() : Place{};
    const auto stream = std::make_shared<Stream>(file, place.start);
    stream->tally = place.others_tally;
    if (comm_.leads()) spool.add([stream, encoding = encoding_] { stream->append(encoding->head); });
    for_each_batch([&](Batch batch) {
      const auto size = std::ssize(batch.bytes);
      spool.add(
          [stream, encoding = encoding_, batch = std::move(batch)] {
            for (std::int64_t unit = batch.units.begin; unit < batch.units.end; ++unit) {
              const auto [bytes, tally] = batch.encode(*encoding, unit);
              stream->append(bytes);
              stream->tally += tally;
            }
          },
          size);
    });
    if (comm_.rank() >= writers_) return;
    spool.add([stream, encoding = encoding_, place, is_last = is_last(), syncs = !comm_.leads()] {
      stream->append(is_last ? encoding->tail(stream->tally) : place.rest_of_page);
      stream->finish(syncs);
    });
  }

 private:
  struct Place {
    std::int64_t start = 0;
    std::uint64_t others_tally = 0;
    std::string rest_of_page;  ///< What later ranks have in this one's last.
  };

  [[nodiscard]] bool is_last() const { return comm_.rank() == writers_ - 1; }

  [[nodiscard]] Span units_of(int rank, std::int64_t round) const {
    if (rank >= writers_) return {};
    const std::int64_t first = encoding_->units * rank / writers_;
    const std::int64_t last = encoding_->units * (rank + 1) / writers_;
    return {std::min(first + round * round_units_, last), std::min(first + (round + 1) * round_units_, last)};
  }

  [[nodiscard]] Span entries_of(const Span& units) const {
    if (units.size() == 0) return {};
    const Span first = encoding_->entries_of(units.begin);
    const Span last = encoding_->entries_of(units.end - 1);
    return {std::min(first.begin, last.begin), std::max(first.end, last.end)};
  }

  void for_each_batch(const std::function<void(Batch)>& take) const {
    for (std::int64_t round = 0; round * round_units_ * writers_ < encoding_->units; ++round) {
      const Span units = units_of(comm_.rank(), round);
      std::string bytes =
          fetch_entries(solver_, array_, [&](int rank) { return entries_of(units_of(rank, round)); });
      if (units.size() > 0) take({units, entries_of(units), entry_bytes_, std::move(bytes)});
    }
  }

  [[nodiscard]] Place find_place() const {
    std::string opening;
    std::int64_t length = 0;
    std::uint64_t tally = 0;
    const auto count = [&](std::string_view bytes) {
      opening += bytes.substr(0, kFilePage - opening.size());
      length += std::ssize(bytes);
    };
    if (comm_.leads()) count(encoding_->head);
    for_each_batch([&](const Batch& batch) {
      std::vector<Encoding::Unit> units(batch.units.size());
      solver_.share(batch.units.size(), [&](std::int64_t each) {
        units[each] = batch.encode(*encoding_, batch.units.begin + each);
      });
      for (const Encoding::Unit& unit : units) {
        count(unit.bytes);
        tally += unit.tally;
      }
    });
    const std::uint64_t all_tallies = comm_.sum(tally);
    if (is_last()) count(encoding_->tail(all_tallies));
    std::vector<std::int64_t> starts = comm_.list(length);
    starts.push_back(0);
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::int64_t{0});
    return {starts[comm_.rank()], all_tallies - tally, trade_openings(starts, opening)};
  }

  /// A page belongs to the rank that has its first byte.
  [[nodiscard]] std::string trade_openings(const std::vector<std::int64_t>& starts,
                                           const std::string& opening) const {
    Parcels sent;
    Parcels received;
    for (int rank = 1; rank < writers_; ++rank) {
      const std::int64_t count = std::min(next_page(starts[rank]), starts[rank + 1]) - starts[rank];
      const auto owner = static_cast<int>(
          std::ranges::upper_bound(starts, starts[rank] / kFilePage * kFilePage) - starts.begin() - 1);
      if (count > 0 && rank == comm_.rank()) sent[owner] = opening.substr(0, count);
      if (count > 0 && owner == comm_.rank()) received[rank].resize(count);
    }
    comm_.trade(sent, received);
    std::string rest;
    for (const auto& [rank, bytes] : received) rest += bytes;
    return rest;
  }

  const Solver& solver_;
  const SharedArray& array_;
  std::shared_ptr<const Encoding> encoding_;
  Communicator& comm_ = solver_.comm();
  const std::int64_t entry_bytes_ = array_.entry_bytes(solver_.program());
  const std::int64_t writers_ =
      std::clamp<std::int64_t>(array_.shown.size() / kLeastEntriesPerWriter, 1,
                               std::min<std::int64_t>(comm_.size(), encoding_->units));
  const std::int64_t round_units_ =
      std::max<std::int64_t>(kRoundBytes / (encoding_->entries_of(0).size() * entry_bytes_), 1);
};

}  // namespace

void write_encoded(const Solver& solver, Spool& spool, const std::shared_ptr<SharedFile>& file,
                   const SharedArray& array, const Encoding& encoding) {
  EncodedWriter(solver, array, encoding).write(spool, file);
}

}  // namespace paraiso::runner
