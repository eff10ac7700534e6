#include "runner/output/file_order.hpp"

#include <cstring>

#include "data/hdf5/hdf5.hpp"
#include "runtime/plan/subdomain.hpp"

namespace paraiso::runner {
namespace {

using vvm::Extents;
using vvm::Scalar;

/// Fewer entries are not worth waking threads for.
constexpr std::int64_t kLeastSharedEntries = std::int64_t{1} << 15;

/// Calls `work` with a zero of the type that stores such a value.
template <class Work>
void with_stored_type(vvm::Type type, const Work& work) {
  switch (type) {
    case vvm::Type::Bool: return work(std::uint8_t{});
    case vvm::Type::Int32: return work(std::int32_t{});
    case vvm::Type::Int64: return work(std::int64_t{});
    case vvm::Type::Float32: return work(float{});
    case vvm::Type::Float64: return work(double{});
  }
}

/// Where a box's entries lie in memory.
struct Frame {
  Extents corner;
  Extents strides;  ///< In bytes.
  char* start = nullptr;

  [[nodiscard]] char* place_of(const Extents& at) const {
    return start + (at[0] - corner[0]) * strides[0] + (at[1] - corner[1]) * strides[1] +
           (at[2] - corner[2]) * strides[2];
  }
};

/// Shown entries that one rank holds.
struct Piece {
  int rank = 0;
  Region box;
  Extents shift{};  ///< To those of the grid that they show.
};

/// The same along one axis.
struct Segment {
  std::int64_t part = 0;
  Span entries;
  std::int64_t shift = 0;
};
using Segments = std::array<std::vector<Segment>, vvm::kMaxAxes>;

class Fetcher {
 public:
  Fetcher(const Solver& solver, const SharedArray& array) : solver_(solver), array_(array) {
    const Extents& split = solver.split();
    const runtime::Subdomain own({solver.problem().cells, split, {}}, solver.comm().rank());
    for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
      const std::int64_t cells = solver.problem().cells[axis];
      for (std::int64_t part = 0; part < split[axis]; ++part)
        all_[axis].push_back({part, {own.own_of(axis, part).begin, own.own_of(axis, part).end}});
      if (solver.program().periodic[axis]) all_[axis].push_back({0, {cells, cells + 1}, -cells});
      if (!solver.program().periodic[axis]) ++all_[axis].back().entries.end;
      // Every rank has all points, so the leader's serve.
      if (solver.program().components[array.components[0]].set != vvm::kNoSet)
        all_[axis] = {{0, {0, array.shown.end[axis]}}};
      std::ranges::copy_if(all_[axis], std::back_inserter(own_[axis]),
                           [&](const Segment& each) { return each.part == own.position(axis); });
    }
  }

  std::string fetch(const std::function<Span(int rank)>& wanted) {
    Communicator& comm = solver_.comm();
    const Span span = wanted(comm.rank());
    std::string bytes(span.size() * entry_bytes_, 0);
    const auto place_in_result = [&](const Region& box) {
      const Extents strides = strides_of(array_.shown);
      std::int64_t place = -span.begin * entry_bytes_;
      for (int axis = 0; axis < vvm::kMaxAxes; ++axis)
        place += (box.begin[axis] - array_.shown.begin[axis]) * strides[axis];
      return Frame{box.begin, strides, bytes.data() + place};
    };
    const std::vector<Piece> pieces = pieces_of(span, all_);
    Parcels received;
    for (const Piece& piece : pieces) {
      if (piece.rank == comm.rank()) add_portions(piece, place_in_result(piece.box));
      if (piece.rank != comm.rank()) received[piece.rank].append(piece.box.size() * entry_bytes_, 0);
    }
    const Parcels sent = pack_for_others(wanted);
    comm.trade(sent, received);
    std::map<int, std::int64_t> taken;
    for (const auto& [rank, box, shift] : pieces) {
      if (rank == comm.rank()) continue;
      copy_rows(box, {box.begin, strides_of(box), &received[rank][taken[rank]]}, place_in_result(box));
      taken[rank] += box.size() * entry_bytes_;
    }
    return bytes;
  }

 private:
  struct Portion {
    Region region;  ///< Of the grid.
    Frame frame;
  };

  /// Level 0 is the fastest in the file.
  [[nodiscard]] int axis_at(int level) const { return array_.x_is_slowest ? 2 - level : level; }

  [[nodiscard]] Extents strides_of(const Region& box) const {
    Extents strides{};
    std::int64_t stride = entry_bytes_;
    for (int level = 0; level < vvm::kMaxAxes; ++level) {
      const int axis = axis_at(level);
      strides[axis] = std::exchange(stride, stride * (box.end[axis] - box.begin[axis]));
    }
    return strides;
  }

  /// Adds the few boxes that make up a span of this one's entries.
  void cover(const Region& box, int level, const Span& span, std::vector<Region>& boxes) const {
    if (span.size() <= 0) return;
    const int axis = axis_at(level);
    const std::int64_t layer = box.size() / (box.end[axis] - box.begin[axis]);
    const auto layers = [&](std::int64_t from, std::int64_t to) {
      Region some = box;
      some.begin[axis] += from;
      some.end[axis] = box.begin[axis] + to;
      return some;
    };
    const std::int64_t first = (span.begin + layer - 1) / layer;
    const std::int64_t last = span.end / layer;
    if (first > last)
      return cover(layers(last, first), level - 1, {span.begin % layer, span.end % layer}, boxes);
    cover(layers(first - 1, first), level - 1, {span.begin - (first - 1) * layer, layer}, boxes);
    if (first < last) boxes.push_back(layers(first, last));
    cover(layers(last, last + 1), level - 1, {0, span.end % layer}, boxes);
  }

  /// Sender and receiver find those between them in the same order.
  [[nodiscard]] std::vector<Piece> pieces_of(const Span& span, const Segments& segments) const {
    std::vector<Region> boxes;
    cover(array_.shown, vvm::kMaxAxes - 1, span, boxes);
    std::vector<Piece> pieces;
    for (const Region& box : boxes) pieces.push_back({0, box});
    for (int axis = vvm::kMaxAxes - 1; axis >= 0; --axis) {
      for (const Piece& whole : std::exchange(pieces, {})) {
        for (const auto& [part, entries, shift] : segments[axis]) {
          Piece piece = whole;
          piece.rank = static_cast<int>(whole.rank * solver_.split()[axis] + part);
          piece.box.begin[axis] = std::max(whole.box.begin[axis], entries.begin);
          piece.box.end[axis] = std::min(whole.box.end[axis], entries.end);
          piece.shift[axis] = shift;
          if (piece.box.begin[axis] < piece.box.end[axis]) pieces.push_back(piece);
        }
      }
    }
    return pieces;
  }

  void add_portions(Piece piece, Frame frame) {
    for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
      for (Extents* place : {&piece.box.begin, &piece.box.end, &frame.corner})
        (*place)[axis] += piece.shift[axis];
    }
    for (const Region& region : piece.box.portions()) portions_.push_back({region, frame});
    entries_ += piece.box.size();
  }

  /// It packs what stays here too.
  Parcels pack_for_others(const std::function<Span(int rank)>& wanted) {
    Parcels sent;
    for (int rank = 0; rank < solver_.comm().size(); ++rank) {
      if (rank == solver_.comm().rank()) continue;
      const std::vector<Piece> pieces = pieces_of(wanted(rank), own_);
      for (const Piece& piece : pieces) sent[rank].append(piece.box.size() * entry_bytes_, 0);
      for (std::int64_t place = 0; const Piece& piece : pieces) {
        add_portions(piece, {piece.box.begin, strides_of(piece.box), &sent[rank][place]});
        place += piece.box.size() * entry_bytes_;
      }
    }
    const auto count = std::ssize(portions_);
    const std::int64_t parts = std::min(entries_ / kLeastSharedEntries + 1, count);
    solver_.share(parts, [&](std::int64_t part) {
      for (std::int64_t each = count * part / parts; each < count * (part + 1) / parts; ++each)
        pack(portions_[each]);
    });
    return sent;
  }

  void pack(Portion portion) const {
    for (const int component : array_.components) {
      const vvm::Component& declared = solver_.program().components[component];
      // A value is repeated along the axes that it lacks.
      const Region own = solver_.own(component);
      Region held = portion.region.within(own);
      Region region = held;
      for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
        if (declared.has_axis(axis)) continue;
        std::tie(held.begin[axis], held.end[axis]) = std::pair(0, 1);
        std::tie(region.begin[axis], region.end[axis]) =
            std::pair(portion.region.begin[axis], portion.region.end[axis]);
      }
      const std::vector<Scalar> values = solver_.get(component, held);
      with_stored_type(declared.type, [&]<class Stored>(Stored) {
        const std::ptrdiff_t step = declared.has_axis(0) ? 1 : 0;
        const std::ptrdiff_t row_step = declared.has_axis(1) ? held.end[0] - held.begin[0] : 0;
        const std::int64_t stride = portion.frame.strides[0];
        for (Extents at = region.begin; region.size() > 0 && at[1] < region.end[1]; ++at[1]) {
          char* row = portion.frame.place_of(at);
          const Scalar* value = values.data() + (at[1] - region.begin[1]) * row_step;
          for (std::int64_t i = 0; i < region.end[0] - region.begin[0]; ++i, value += step) {
            const auto stored = std::is_floating_point_v<Stored> ? static_cast<Stored>(value->real())
                                                                 : static_cast<Stored>(value->integer());
            std::memcpy(row + i * stride, &stored, sizeof stored);
          }
        }
        portion.frame.start += sizeof(Stored);
      });
    }
  }

  void copy_rows(Region box, const Frame& from, const Frame& to) const {
    const int axis = axis_at(0);
    const std::int64_t bytes =
        (std::exchange(box.end[axis], box.begin[axis] + 1) - box.begin[axis]) * entry_bytes_;
    box.for_each([&](const Extents& at) { std::memcpy(to.place_of(at), from.place_of(at), bytes); });
  }

  const Solver& solver_;
  const SharedArray& array_;
  const std::int64_t entry_bytes_ = array_.entry_bytes(solver_.program());
  Segments all_;
  Segments own_;
  std::vector<Portion> portions_;  ///< That wait to be packed.
  std::int64_t entries_ = 0;
};

}  // namespace

std::int64_t SharedArray::entry_bytes(const vvm::Program& program) const {
  std::int64_t bytes = 0;
  for (const int component : components) bytes += data::stored_bytes(program.components[component].type);
  return bytes;
}

std::vector<std::int64_t> SharedArray::shape(int axes) const {
  std::vector<std::int64_t> lengths;
  for (int axis = axes - 1; axis >= 0; --axis) lengths.push_back(shown.end[axis] - shown.begin[axis]);
  if (components.size() > 1) lengths.push_back(std::ssize(components));
  return lengths;
}

std::string fetch_entries(const Solver& solver, const SharedArray& array,
                          const std::function<Span(int rank)>& wanted) {
  return Fetcher(solver, array).fetch(wanted);
}

Scalar unpack(const char*& next, vvm::Type type) {
  Scalar value;
  with_stored_type(type, [&]<class Stored>(Stored stored) {
    std::memcpy(&stored, std::exchange(next, next + sizeof stored), sizeof stored);
    value = std::is_floating_point_v<Stored> ? Scalar::of_real(static_cast<double>(stored))
                                             : Scalar::of_integer(static_cast<std::int64_t>(stored));
  });
  return value;
}

}  // namespace paraiso::runner
