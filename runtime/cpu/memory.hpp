// A solver's whole arrays, its copies of its tables, and the memory under them.
#pragma once

#include <array>
#include <cstdlib>
#include <map>
#include <memory>
#include <vector>

#include "runtime/cpu/kernels/solver.hpp"
#include "runtime/plan/tiles/skewed_plan.hpp"
#include "runtime/plan/tiles/workspace.hpp"

namespace paraiso::runtime {

/// Zeroed memory that starts on a cache line, on huge pages where the system has them. Vector loads may
/// stray to either side, by up to a cache line's worth of entries that lie `stride` apart.
class Buffer {
 public:
  explicit Buffer(Index bytes = 0, Index stride = sizeof(double));
  [[nodiscard]] char* data() const { return data_; }
  /// What it held is lost if it grows.
  void reserve(Index bytes);

 private:
  std::unique_ptr<void, decltype(&std::free)> allocation_;
  char* data_;
  Index bytes_;
  Index stride_;
};

/// The tables of a View, by axis. That for x stays empty.
using Offsets = std::array<AxisTable<Index>, 3>;

class Arrays : public ArrayList {
 public:
  /// Only the entries that the rank holds get memory, and any other reads as rubbish. Throws a Refusal if
  /// they could never fit. It allocates none yet.
  explicit Arrays(const Decomposition& grid);

  /// It is right for the run of held entries along x that `x` is in or near.
  [[nodiscard]] View view(int array, Index x) const;
  /// From one entry to the next along the axis, in entries.
  [[nodiscard]] Index stride(Pool pool, int axis) const {
    return pools_[static_cast<int>(pool)].strides[axis] / description_.entry_bytes(pool);
  }
  /// Of the arrays of reals, in bytes.
  [[nodiscard]] Index row_stride() const { return pools_[0].row * description_.interleaved[0]; }
  /// Whether every row starts on a cache line, with nothing between its entries.
  [[nodiscard]] bool has_plain_rows(Pool pool) const {
    return description_.entry_stride(pool) == description_.entry_bytes(pool) &&
           pad_ * description_.entry_bytes(pool) % kCacheLine == 0;
  }

  /// Gives memory to the arrays that lack it, and returns those of them that will be used.
  std::vector<int> allocate();

  [[nodiscard]] const Room& room() const { return room_; }
  /// Finds the offsets of some places in an array, which count from its origin of the moment.
  void locate(int array, int axis, const AxisTable<Index>& places, AxisTable<Index>& offsets) const;
  /// From now on, entry j of the array lies where entry j - by did.
  void drift(int array, const std::array<int, 3>& by);

 private:
  struct Geometry {
    Index row = 0;     ///< Bytes from an array to the next one that is interleaved with it by rows.
    Index origin = 0;  ///< Of entry (0, 0, 0) in an allocation.
    Index bytes = 0;
    std::array<Index, 3> strides{};
    Offsets offsets;
    std::vector<char*> allocations;
  };

  struct Drift {
    std::array<Index, 3> places{};
    Offsets offsets;
  };

  /// Rows and planes are found through tables, but along x a run of entries must lie side by side.
  struct Run {
    Index end;
    Index shift;  ///< From an entry's coordinate to its place in the row.
  };

  void lay_out_rows();
  void lay_out(Pool pool);
  [[nodiscard]] Index extent(int axis) const;
  [[nodiscard]] Index offset_of(Pool pool, int axis, Index place) const;
  void require_memory() const;

  const Decomposition& grid_;
  const Description& description_ = grid_.description();
  const Index pad_ = grid_.settings().pad;
  Room room_ = plain_room(grid_);
  std::vector<Run> runs_;
  std::map<const char*, Drift> drifts_;  ///< By origin, since arrays swap names.
  std::array<Geometry, 2> pools_;
  std::vector<Buffer> buffers_;
};

class Tables {
 public:
  explicit Tables(const Description& description);

  [[nodiscard]] const Table* data() const { return tables_.data(); }
  void set(int number, Table table, const double* values);

 private:
  const Description& description_;
  std::vector<Table> tables_;
  std::vector<Buffer> wide_;
  std::vector<Buffer> narrow_;
};

}  // namespace paraiso::runtime
