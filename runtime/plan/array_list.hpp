// A solver's whole arrays by number: those of its description, then the spares for fused passes.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "runtime/plan/intervals.hpp"

namespace paraiso::runtime {

class ArrayList {
 public:
  explicit ArrayList(const Description& description)
      : infos_(description.arrays.begin(), description.arrays.end()) {
    for (const auto& [pool, position, is_spared] : infos_) {
      int& count = positions_[static_cast<int>(pool)];
      count = std::max<int>(count, round_up(position + 1, description.interleaved[static_cast<int>(pool)]));
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(infos_.size()); }
  [[nodiscard]] Pool pool(int array) const { return infos_[array].pool; }
  /// In its pool. It is negative for an array that is unused.
  [[nodiscard]] int position(int array) const { return infos_[array].position; }
  [[nodiscard]] int positions(Pool pool) const { return positions_[static_cast<int>(pool)]; }

  int add_spare(Pool pool) {
    infos_.push_back({pool, positions_[static_cast<int>(pool)]++});
    return size() - 1;
  }

  /// Array a becomes what array `renaming[a]` was. It allocates nothing, since each pass calls it.
  void rename(const List<int>& renaming) {
    before_ = origins;
    for (int array = 0; array < renaming.size(); ++array) origins[array] = before_[renaming[array]];
  }

  /// Undoes all renaming since `origins` was `earlier`. Spares that are newer get the memory that is left.
  void restore(const std::vector<char*>& earlier) {
    for (auto place = origins.begin(); char* const origin : earlier) {
      std::iter_swap(place, std::find(place, origins.end(), origin));
      ++place;
    }
  }

  std::vector<char*> origins;  ///< Of those that have been given memory.

 private:
  std::vector<ArrayInfo> infos_;
  std::array<int, 2> positions_{};
  std::vector<char*> before_;
};

}  // namespace paraiso::runtime
