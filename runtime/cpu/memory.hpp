// A solver's whole arrays, and the memory under them.
#pragma once

#include <array>
#include <cstdlib>
#include <memory>
#include <vector>

#include "runtime/exec/engine.hpp"

namespace paraiso::runtime {

constexpr Index kPage = 4096;
constexpr Index kHugePage = Index{2} << 20;

inline Index entry_bytes(Pool pool) { return pool == Pool::Real ? kDescription.real_bytes : 4; }

/// Bytes from one entry of a row to the next.
inline Index entry_stride(Pool pool) {
  const Index sharers =
      kDescription.layout == Layout::Aos ? kDescription.interleaved[static_cast<int>(pool)] : 1;
  return sharers * entry_bytes(pool);
}

/// Adds a cache line to a stride that would map neighbouring rows or planes to a few cache sets.
constexpr Index skewed(Index bytes) { return bytes % (kPage / 4) == 0 ? bytes + kCacheLine : bytes; }

/// Zeroed memory that starts on a cache line, on huge pages where the system has them. Vector loads may
/// stray a little to either side.
class Buffer {
 public:
  explicit Buffer(Index bytes = 0);
  [[nodiscard]] char* data() const { return data_; }
  /// What it held is lost if it grows.
  void reserve(Index bytes);

 private:
  std::unique_ptr<void, decltype(&std::free)> allocation_;
  char* data_;
  Index bytes_;
};

inline Interval with_margins(const Solver& solver, int axis) {
  return {kDescription.margins.low[axis], solver.cells[axis] + kDescription.margins.high[axis]};
}

/// What a table must cover for work that stays within `used`: a little more, since kernels look up rows that
/// they only prefetch; and at an end of the axis all of it, since a fill may read anywhere.
inline Interval table_entries(const Solver& solver, int axis, const Interval& used) {
  const Index slack = 256 + kDescription.margins.high[axis] - kDescription.margins.low[axis];
  const Interval wanted = {used.begin - slack, used.end + slack};
  return wanted.begin > 0 && wanted.end < solver.cells[axis] ? wanted : with_margins(solver, axis);
}

/// A value for each of a run of entries along one axis.
template <class T>
class AxisTable {
 public:
  AxisTable() = default;
  AxisTable(const Interval& entries, T value) : first_(entries.begin), values_(entries.size(), value) {}

  T& operator[](Index entry) { return values_[entry - first_]; }
  [[nodiscard]] const T* origin() const { return values_.data() - first_; }

 private:
  Index first_ = 0;
  std::vector<T> values_;
};

/// The arrays of the description, and after them the spares that fused passes write to.
class Arrays {
 public:
  /// Only the `held` entries along each axis get memory, and any other reads as rubbish. Throws OutOfMemory
  /// if they could never fit. It allocates none yet.
  Arrays(const Solver& solver, Index pad, const std::array<Intervals, 3>& held);

  [[nodiscard]] int size() const { return static_cast<int>(infos_.size()); }
  [[nodiscard]] Pool pool(int array) const { return infos_[array].pool; }
  [[nodiscard]] bool is_used(int array) const { return infos_[array].position >= 0; }
  /// It is right for the run of held entries along x that `x` is in or near.
  [[nodiscard]] View view(int array, Index x) const;
  [[nodiscard]] char* const* origins() const { return origins_.data(); }
  /// From one entry to the next along the axis, in entries.
  [[nodiscard]] Index stride(Pool pool, int axis) const {
    return pools_[static_cast<int>(pool)].strides[axis] / entry_bytes(pool);
  }
  /// Of the arrays of reals, in bytes.
  [[nodiscard]] Index row_stride() const { return pools_[0].row * kDescription.interleaved[0]; }
  /// Whether every row starts on a cache line, with nothing between its entries.
  [[nodiscard]] bool has_plain_rows(Pool pool) const {
    return entry_stride(pool) == entry_bytes(pool) && pad_ * entry_bytes(pool) % kCacheLine == 0;
  }

  int add_spare(Pool pool);
  /// Gives memory to the arrays that lack it, and returns them.
  std::vector<int> allocate();
  /// Array a becomes what array `renaming[a]` was.
  void rename(const int* renaming, int count);

 private:
  struct Geometry {
    Index row = 0;     ///< Bytes from an array to the next one that is interleaved with it by rows.
    Index origin = 0;  ///< Of entry (0, 0, 0) in an allocation.
    Index bytes = 0;
    std::array<Index, 3> strides{};
    AxisTable<Index> rows;
    AxisTable<Index> planes;
    std::vector<char*> allocations;
    int positions = 0;
  };

  /// Rows and planes are found through tables, but along x a run of entries must lie side by side.
  struct Run {
    Index end;
    Index shift;  ///< From an entry's coordinate to its place in the row.
  };

  void lay_out_rows();
  void lay_out(Pool pool);
  [[nodiscard]] Index extent(int axis) const;
  void require_memory() const;

  const Solver& solver_;
  Index pad_;
  std::array<Intervals, 3> held_;
  std::vector<Run> runs_;
  std::vector<ArrayInfo> infos_;
  std::array<Geometry, 2> pools_;
  std::vector<char*> origins_;
  std::vector<char*> renamed_;
  std::vector<Buffer> buffers_;
};

}  // namespace paraiso::runtime
