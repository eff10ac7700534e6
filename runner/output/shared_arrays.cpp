#include "runner/output/shared_arrays.hpp"

#include <cstring>

namespace paraiso::runner {
namespace {

template <class Stored>
void pack(const std::vector<vvm::Scalar>& values, char* place, std::size_t stride) {
  for (const vvm::Scalar value : values) {
    const auto stored = std::is_floating_point_v<Stored> ? static_cast<Stored>(value.real())
                                                         : static_cast<Stored>(value.integer());
    std::memcpy(std::exchange(place, place + stride), &stored, sizeof stored);
  }
}

constexpr std::array kPackers = {pack<std::uint8_t>, pack<std::int32_t>, pack<std::int64_t>, pack<float>,
                                 pack<double>};  // by vvm::Type

/// The largest page of the machines that clusters have.
constexpr std::int64_t kPage = std::int64_t{1} << 16;
/// An array is copied in rounds, so that a large one needs little memory.
constexpr std::int64_t kRoundPerRank = std::int64_t{8} << 20;
constexpr std::int64_t kLargestRound = std::int64_t{512} << 20;

/// A run of bytes in the file.
struct Run {
  std::int64_t start = 0;
  std::int64_t end = 0;
};

/// One round's bytes, on their way to the ranks that write them.
class Round {
 public:
  /// The ragged ends are the leader's, as is all else that shares their pages.
  Round(Communicator& comm, const Run& all) : comm_(comm), all_(all), messages_(comm.size()) {
    const std::int64_t first = std::min((all.start + kPage - 1) / kPage * kPage, all.end);
    const std::int64_t last = std::max(all.end / kPage * kPage, first);
    const std::int64_t share = ((last - first) / kPage + comm.size() - 1) / comm.size() * kPage;
    add_part(0, std::min(first + share, last));
    for (int rank = 1; parts_.back().run.end < last; ++rank)
      add_part(rank, std::min(parts_.back().run.end + share, last));
    add_part(0, all.end);
  }

  [[nodiscard]] bool meets(const Run& run) const { return run.start < all_.end && run.end > all_.start; }

  void put(std::int64_t start, std::string_view bytes) {
    const std::int64_t end = start + std::ssize(bytes);
    for (auto part = part_at(start); part != parts_.end() && part->run.start < end; ++part) {
      const Run run{std::max(start, part->run.start), std::min(end, part->run.end)};
      if (run.start >= run.end) continue;
      const std::string_view piece = bytes.substr(run.start - start, run.end - run.start);
      if (part->rank == comm_.rank()) {
        piece.copy(&part->bytes[run.start - part->run.start], piece.size());
      } else {
        messages_[part->rank].append(reinterpret_cast<const char*>(&run), sizeof run).append(piece);
      }
    }
  }

  void write(Spool& spool, const std::shared_ptr<base::OpenFile>& file) {
    const std::string received = comm_.exchange(std::move(messages_));
    for (std::string_view rest = received; !rest.empty();) {
      Run run;
      std::memcpy(&run, rest.data(), sizeof run);
      put(run.start, rest.substr(sizeof run, run.end - run.start));
      rest.remove_prefix(sizeof run + run.end - run.start);
    }
    for (Part& part : parts_) {
      const auto size = std::ssize(part.bytes);
      if (size == 0) continue;
      spool.add(
          [file, part = std::move(part)] {
            file->write(part.run.start, part.bytes);
            if (part.rank != 0) file->sync();
          },
          size);
    }
  }

 private:
  struct Part {
    int rank = 0;
    Run run;
    std::string bytes;  ///< On that rank.
  };

  void add_part(int rank, std::int64_t end) {
    const std::int64_t start = parts_.empty() ? all_.start : parts_.back().run.end;
    parts_.push_back({rank, {start, end}, std::string(rank == comm_.rank() ? end - start : 0, 0)});
  }

  std::vector<Part>::iterator part_at(std::int64_t place) {
    return std::ranges::upper_bound(parts_, place, {}, [](const Part& part) { return part.run.end; });
  }

  Communicator& comm_;
  Run all_;
  std::vector<Part> parts_;
  std::vector<std::string> messages_;
};

/// Puts this rank's entries where they fall in `window`, whose first is at `start`.
void put_window(const Solver& solver, const SharedArray& array, const Region& window, std::int64_t start,
                Round& round) {
  const vvm::Type type = solver.program().components[array.components[0]].type;
  const std::int64_t entry_bytes = data::stored_bytes(type) * std::ssize(array.components);
  const auto place_of = [&](const vvm::Extents& entry) {
    return start + window.position(entry) * entry_bytes;
  };
  std::string bytes;
  for (const Region& region : solver.own(array.components[0]).within(window).portions()) {
    if (!round.meets({place_of(region.begin), place_of({region.end[0], region.end[1] - 1, region.begin[2]})}))
      continue;
    bytes.resize(region.size() * entry_bytes);
    for (std::size_t slot = 0; slot < array.components.size(); ++slot)
      kPackers[static_cast<int>(type)](solver.get(array.components[slot], region),
                                       &bytes[slot * data::stored_bytes(type)], entry_bytes);
    const std::int64_t width = region.end[0] - region.begin[0];
    const std::int64_t run = width == window.end[0] - window.begin[0] ? region.size() : width;
    for (vvm::Extents at = region.begin; at[1] < region.end[1]; at[1] += run / width)
      round.put(place_of(at),
                std::string_view(bytes).substr(region.position(at) * entry_bytes, run * entry_bytes));
  }
}

/// The shown entries, and the same a period back along each set of axes whose ends they go past.
std::vector<Region> windows_of(const Solver& solver, const SharedArray& array) {
  std::vector<Region> windows = {array.shown};
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
    const std::int64_t period = solver.entries(array.components[0])[axis];
    for (std::size_t each = array.shown.end[axis] > period ? windows.size() : 0; each-- > 0;) {
      Region moved = windows[each];
      moved.begin[axis] -= period;
      moved.end[axis] -= period;
      windows.push_back(moved);
    }
  }
  return windows;
}

}  // namespace

data::Hdf5::Shape SharedArray::shape(int axes) const {
  data::Hdf5::Shape lengths;
  for (int axis = axes - 1; axis >= 0; --axis) lengths.push_back(shown.end[axis] - shown.begin[axis]);
  if (components.size() > 1) lengths.push_back(std::ssize(components));
  return lengths;
}

std::shared_ptr<base::OpenFile> open_shared(Communicator& comm, const std::filesystem::path& path,
                                            const std::filesystem::path& name) {
  auto file = std::make_shared<base::OpenFile>(comm.decide([&] { return absolute(path).string(); }),
                                               base::OpenFile::Mode::Change);
  file->set_path(comm.broadcast(name));
  return file;
}

void write_shared(const Solver& solver, Spool& spool, const std::shared_ptr<base::OpenFile>& file,
                  const SharedArray& array, std::int64_t start) {
  Communicator& comm = solver.comm();
  const vvm::Component& declared = solver.program().components[array.components[0]];
  const std::int64_t end =
      start + array.shown.size() * std::ssize(array.components) * data::stored_bytes(declared.type);
  const std::int64_t length = std::min(kRoundPerRank * comm.size(), kLargestRound);
  for (Run run{start, start}; run.end < end;) {
    run = {run.end, std::min(run.end / kPage * kPage + length, end)};
    Round round(comm, run);
    for (const Region& window :
         declared.uniform && !comm.leads() ? std::vector<Region>() : windows_of(solver, array))
      put_window(solver, array, window, start, round);
    round.write(spool, file);
  }
}

}  // namespace paraiso::runner
