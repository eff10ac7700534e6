// What skewed tiles cost: threads that wait for each other, entries that leave the caches, and spare rows.
#pragma once

#include <functional>

#include "tuner/workload.hpp"
#include "vvm/plan.hpp"

namespace paraiso::tuner {

class SkewedTiles {
 public:
  /// Each step of a pass trails the one before by `lag` rows and planes.
  SkewedTiles(const Workload& workload, const vvm::Plan& plan, const vvm::Offset& lag);

  /// On average.
  [[nodiscard]] double busy_threads() const;
  /// How much longer it all takes, since threads differ in speed and pass their delays on.
  [[nodiscard]] double wait_factor() const;
  /// How much longer a step takes for starting on each box, which finds nothing fetched.
  [[nodiscard]] double start_factor(double slabs_reread, int rows_at_once) const;
  /// The cells that one step leaves for the next.
  [[nodiscard]] double box_cells() const;
  /// How often a step brings a cell from memory. `misses` gives the share of so many cells that the caches
  /// lose.
  [[nodiscard]] double fetches(const std::function<double(double)>& misses) const;
  /// What a step loses by its spare rows and planes, if a step's loads of one array lie so far apart.
  [[nodiscard]] double spares_factor(const vvm::Offset& spread) const;

 private:
  const Workload& workload_;
  int slab_axis_;
  double steps_;
  double row_;      ///< In cells.
  double height_;   ///< Of a column, in rows. In two dimensions it is 1.
  double columns_;  ///< They follow each other.
  double bands_;    ///< They start together.
  double depth_;    ///< Of a band, in slabs.
  double round_;    ///< The same.
  double row_lag_;  ///< It is 0 where a column spans the grid.
  double slab_lag_;
};

}  // namespace paraiso::tuner
