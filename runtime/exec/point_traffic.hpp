// Sends points to the ranks that own their cells, and copies of them to the ranks that they feed.
#pragma once

#include <map>

#include "runtime/exec/point_memory.hpp"

namespace paraiso::runtime {

using PointCell = std::array<int, 3>;
/// By rank, places among this rank's points.
using Addressees = std::map<int, std::vector<int>>;

/// Which of this rank's points go to each other rank, and how many come from each.
class PointRoutes {
 public:
  /// To the owners of their cells. All ranks must call this.
  static PointRoutes to_owners(const Decomposition& grid, std::span<const PointCell> cells);
  /// To each other rank that holds an entry within `reach` of their cells, which are this rank's own.
  static PointRoutes to_holders(const Decomposition& grid, std::span<const PointCell> cells, int reach);

  [[nodiscard]] bool is_idle() const { return sent_.empty() && received_.empty(); }
  [[nodiscard]] const Addressees& sent() const { return sent_; }
  /// Appends to each column the entries that come, in one message from each rank.
  void trade(std::span<Column> columns) const;

 private:
  /// No point goes further than so many ranks along each axis.
  PointRoutes(const Decomposition& grid, Addressees sent, const std::array<Index, 3>& furthest);

  const paraiso_network* network_;
  Addressees sent_;
  std::map<int, Index> received_;
};

/// Gives all ranks each entry, which one of them has and the others have as +0.
void merge_entries(const paraiso_network* network, Column& values);

}  // namespace paraiso::runtime
