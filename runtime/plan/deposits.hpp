// Which entries of the grid each point feeds, and by how much. The interpreter shares this.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "runtime/plan/subdomain.hpp"

namespace paraiso::runtime {

struct Spot {
  std::array<int, 3> cell{};
  std::array<double, 3> offset{};
};

/// As a SparseRows has them.
struct SparseLists {
  std::array<Interval, 2> rows;  ///< Along y and z.
  std::vector<int> starts;
  std::vector<int> columns;
  std::vector<int> terms;
  std::vector<int> sources;
  std::vector<double> weights;

  [[nodiscard]] Index row_of(Index j, Index k) const {
    return j - rows[0].begin + rows[0].size() * (k - rows[1].begin);
  }
};

struct DepositGrid {
  int axes;
  int real_bytes;
  std::array<Index, 3> cells;
  Axes periodic;
  std::array<Intervals, 3> wanted;  ///< Beyond the grid, entries wrap or mirror.
};

/// The transpose of sampling between mirrors. An entry on a wall counts twice, as half its box is inside.
[[nodiscard]] SparseLists spread_over_entries(const DepositGrid& grid, const StencilInfo& stencil,
                                              std::span<const Spot> spots);

/// Lists cells by rows, with no terms. `order` gets the position among `cells` of each column.
[[nodiscard]] SparseLists sort_by_cell(std::span<const std::array<int, 3>> cells, std::vector<int>& order);

}  // namespace paraiso::runtime
