// A solver's arrays in a GPU's memory.
#pragma once

#include "runtime/gpu/gpu.hpp"

namespace paraiso::device {

inline bool leaves_no_rim(const MarchInfo& fused, const Decomposition& grid) {
  return fused.reads_deep_ghosts && grid.settings().network == nullptr;
}

/// From the box, whose `first` entry is there, to a packed buffer. `strides` are in entries.
[[nodiscard]] Transfer packing_of(const char* first, const std::array<Index, 3>& strides, Index entry_bytes,
                                  const Region& box, char* buffer);
[[nodiscard]] Transfer reversed(Transfer job);

/// Each origin is that of the array's first held entry.
class Storage : public runtime::ArrayList {
 public:
  /// Components start as zero. Throws a Refusal if the arrays do not fit.
  Storage(const Decomposition& grid, cudaStream_t stream);

  /// In entries.
  [[nodiscard]] const std::array<Index, 3>& strides(Pool pool) const {
    return strides_[static_cast<int>(pool)];
  }
  [[nodiscard]] const Placing& placing(int axis) const { return placings_[axis]; }
  /// From one end of an array to the other.
  [[nodiscard]] Index entries(Pool pool) const { return strides(pool)[2] * placings_[2].count; }
  [[nodiscard]] Index entry_bytes(int array) const { return description_.entry_bytes(pool(array)); }
  /// From an origin to this entry, in entries.
  [[nodiscard]] Index offset(Pool pool, const Index* entry) const;

  /// It is right for the held entries that adjoin this one.
  [[nodiscard]] View view(int array, const Index* entry) const;
  /// A transfer from the box to a packed buffer, or back.
  [[nodiscard]] Transfer packing(int array, const Region& box, char* buffer) const;
  [[nodiscard]] Transfer unpacking(int array, const Region& box, char* buffer) const {
    return reversed(packing(array, box, buffer));
  }
  /// Into the box, from the one that starts at `source`.
  [[nodiscard]] Transfer copying(int from, const Index* source, int to, const Region& box) const;
  [[nodiscard]] bool holds(int axis, Index entry) const {
    return placings_[axis].place(entry) < placings_[axis].count;
  }

  /// One spare for each of these arrays, all different.
  [[nodiscard]] std::vector<int> spares_for(const List<int>& arrays);

 private:
  void allocate(int array);
  [[nodiscard]] double allocation_bytes(Pool pool) const;

  const Description& description_;
  std::array<Placing, 3> placings_{};
  Index lead_ = 0;  ///< Entries before the first of a row, so that the rank's own start on a warp's boundary.
  Index pitch_ = 0;  ///< Entries in a row.
  std::array<std::array<Index, 3>, 2> strides_{};
  std::array<std::vector<DeviceMemory>, 2> allocations_;
  std::array<std::vector<int>, 2> spares_;
};

}  // namespace paraiso::device
