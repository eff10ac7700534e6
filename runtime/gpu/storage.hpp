// A solver's arrays in a GPU's memory.
#pragma once

#include "runtime/gpu/gpu.hpp"

namespace paraiso::device {

/// The arrays of the description, and after them the spares that fused marches write to.
class Storage {
 public:
  /// Components start as zero. Throws a Refusal if the arrays do not fit.
  Storage(const runtime::Decomposition& decomposition, Index pad, cudaStream_t stream);

  [[nodiscard]] Pool pool(int array) const { return infos_[array].pool; }
  [[nodiscard]] Index entry_bytes(Pool pool) const {
    return pool == Pool::Real ? description_.real_bytes : 4;
  }
  /// In entries.
  [[nodiscard]] const std::array<Index, 3>& strides(Pool pool) const {
    return strides_[static_cast<int>(pool)];
  }
  [[nodiscard]] const Placing& placing(int axis) const { return placings_[axis]; }
  /// From an origin to this entry, in entries.
  [[nodiscard]] Index offset(Pool pool, const Index* entry) const;

  /// It is right for the held entries that adjoin this one.
  [[nodiscard]] View view(int array, const Index* entry) const;
  /// A transfer from the box to a packed buffer, or back.
  [[nodiscard]] Transfer packing(int array, const Region& box, char* buffer) const;
  [[nodiscard]] Transfer unpacking(int array, const Region& box, const char* buffer) const;
  /// Into the box, from the one that starts at `source`.
  [[nodiscard]] Transfer copying(int from, const Index* source, int to, const Region& box) const;
  [[nodiscard]] bool holds(int axis, Index entry) const {
    return placings_[axis].place(entry) < placings_[axis].count;
  }

  /// One spare for each of these arrays, all different.
  [[nodiscard]] std::vector<int> spares_for(const List<int>& arrays);
  /// Array a becomes what array `renaming[a]` was.
  void rename(const List<int>& renaming);

  std::vector<char*> origins;  ///< Of the first held entry of each array.

 private:
  void add(Pool pool, int position);
  [[nodiscard]] double allocation_bytes(Pool pool) const;

  const Description& description_;
  std::array<Placing, 3> placings_{};
  Index lead_ = 0;  ///< Entries before the first of a row, so that the rank's own start on a warp's boundary.
  Index pitch_ = 0;  ///< Entries in a row.
  std::array<std::array<Index, 3>, 2> strides_{};
  std::vector<runtime::ArrayInfo> infos_;
  std::array<std::vector<DeviceMemory>, 2> allocations_;
  std::array<std::vector<int>, 2> spares_;
  std::array<int, 2> positions_{};
};

}  // namespace paraiso::device
