// Lays a solver's profiles out in one block of memory, and says which of their entries a task covers.
#pragma once

#include <vector>

#include "runtime/plan/boxes.hpp"
#include "runtime/plan/decomposition.hpp"

namespace paraiso::runtime {

/// The most entries that are collected at a time. Each may need an exact sum.
constexpr Index kMostCollected = Index{1} << 14;

class ProfileLayout {
 public:
  struct Place {
    Index origin;                  ///< Bytes from the start of the block to entry (0, 0, 0).
    std::array<Index, 3> strides;  ///< In entries, and 0 along an axis that it lacks.
    Index entry_bytes;
    Index slot_bytes;
    Region entries;  ///< Those inside the grid, at their coordinates there.

    /// From the start of the block.
    [[nodiscard]] Index offset_of(const Index* entry) const {
      return origin + (entry[0] * strides[0] + entry[1] * strides[1] + entry[2] * strides[2]) * entry_bytes;
    }
  };

  explicit ProfileLayout(const Decomposition& grid);

  [[nodiscard]] Index bytes() const { return bytes_; }
  [[nodiscard]] Index slots() const { return slots_; }
  [[nodiscard]] const Place& operator[](int profile) const { return places_[profile]; }

 private:
  [[nodiscard]] Place place_for(const ProfileInfo& info);

  const Decomposition& grid_;
  Index slots_;
  Index bytes_ = 0;
  std::vector<Place> places_;
};

/// What this rank computes of them.
[[nodiscard]] Boxes tabulated_boxes(const Decomposition& grid, const TabulateInfo& info);

/// Merges the same `count` totals of all ranks.
template <class Total>
void combine_totals(const paraiso_network& network, Total* totals, Index count) {
  thread_local Index present_count = 0;  // a network gives `merge` no context
  present_count = count;
  network.combine(network.context, totals, count * Index{sizeof(Total)}, [](void* into, const void* from) {
    for (Index each = 0; each < present_count; ++each)
      static_cast<Total*>(into)[each].merge(static_cast<const Total*>(from)[each]);
  });
}

}  // namespace paraiso::runtime
