#include "tuner/model/skewed_tiles.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/model/cost_model.hpp"

namespace paraiso::tuner {
namespace {

/// The first rows of a column's plane are not fetched ahead, and another core has just written them.
constexpr double kColumnCostInRows = 5.5;
/// For each slab that a round reads again, from further out.
constexpr double kRoundCostInSlabs = 0.3;
/// Rows that are taken together break a plane's one stream into short ones.
constexpr double kBrokenStreamsCost = 1.3;
/// A cautious guess: threads that would wait this much if all were alike take twice as long.
constexpr double kRuinousIdleShare = 0.06;
/// Spare rows are swept like the others, and what ends in them is copied home.
constexpr double kSpareMemoryCost = 0.25;
/// Only a measured gain should cost a larger share of memory.
constexpr double kMostSpareMemory = 0.25;

}  // namespace

SkewedTiles::SkewedTiles(const Workload& workload, const vvm::Plan& plan, const vvm::Offset& lag)
    : workload_(workload),
      slab_axis_(workload.program.axes - 1),
      steps_(static_cast<double>(plan.time_block)),
      row_(static_cast<double>(workload.problem.cells[0])),
      height_(slab_axis_ == 2 ? static_cast<double>(tile_size(workload, plan, 1)) : 1),
      columns_(slab_axis_ == 2 ? std::ceil(static_cast<double>(workload.problem.cells[1]) / height_) : 1),
      slab_lag_(lag[slab_axis_]) {
  // Bands are merged until the wedges at their two ends stay apart.
  const auto slabs = static_cast<double>(workload.problem.cells[slab_axis_]);
  const double most = std::floor(slabs / (steps_ * slab_lag_ + 2 * static_cast<double>(plan.skew)));
  bands_ =
      std::clamp(most, 1.0, std::ceil(slabs / static_cast<double>(tile_size(workload, plan, slab_axis_))));
  depth_ = slabs / bands_;
  round_ = std::min(static_cast<double>(plan.skew), depth_);
  row_lag_ = columns_ > 1 ? lag[1] : 0;
}

double SkewedTiles::busy_threads() const {
  const double threads = workload_.threads;
  const double rounds = (depth_ + steps_ * slab_lag_ / 2) / round_;
  const double turns = std::ceil(columns_ * bands_ / threads);
  // Each column starts a round after the one before it.
  const double delay = std::min(columns_, std::ceil(threads / bands_)) - 1;
  return columns_ * bands_ * rounds / (turns * rounds + delay);
}

double SkewedTiles::wait_factor() const {
  return 1 + std::pow((1 - busy_threads() / workload_.threads) / kRuinousIdleShare, 2);
}

double SkewedTiles::start_factor(double slabs_reread, int rows_at_once) const {
  const double rounds = 1 + kRoundCostInSlabs * slabs_reread / round_;
  if (slab_axis_ != 2) return rounds;
  return rounds * (1 + kColumnCostInRows / height_) * (rows_at_once > 1 ? kBrokenStreamsCost : 1);
}

double SkewedTiles::box_cells() const { return row_ * (height_ + row_lag_) * (round_ + slab_lag_); }

double SkewedTiles::fetches(const std::function<double(double)>& misses) const {
  const double round_cells = row_ * (height_ * round_ + steps_ * (row_lag_ * round_ + slab_lag_ * height_));
  const double from_last_round = std::min(slab_lag_ / round_, 1.0) * misses(round_cells);
  // Each thread's next column starts where another's ended, long before.
  const double from_last_column = row_lag_ / height_ / workload_.threads;
  const double again = std::min(misses(box_cells()) + from_last_round + from_last_column, 1.0);
  return (1 + (steps_ - 1) * again) / steps_ + slab_lag_ / 2 * (bands_ > 1 ? 1 / depth_ : 0);
}

double SkewedTiles::spares_factor(const vvm::Offset& spread) const {
  const double rows = columns_ > 1 ? steps_ * std::max(spread[1], 1) / (columns_ * height_) : 0;
  const double growth = (1 + rows) * (1 + steps_ * spread[slab_axis_] / depth_) - 1;
  return 1 + kSpareMemoryCost * growth + std::pow(growth / kMostSpareMemory, 4);
}

}  // namespace paraiso::tuner
