#include "runtime/plan/deposits.hpp"

#include <numeric>

#include "runtime/math/grid.hpp"
#include "runtime/math/interpolation.hpp"
#include "runtime/plan/decomposition.hpp"

namespace paraiso::runtime {
namespace {

using Cell = std::array<int, 3>;

/// Turns a point's weights along one axis into those of the wanted entries.
class AxisSpreader {
 public:
  using Tap = std::pair<int, double>;  ///< An entry and its weight.

  AxisSpreader(const DepositGrid& grid, const StencilInfo& stencil, int axis)
      : grid_(grid),
        axis_(axis),
        width_(axis < grid.axes ? stencil.width : 1),
        extra_((stencil.staggered >> axis & 1) != 0 && !grid.periodic[axis] ? 1 : 0) {
    for (const Interval& run : grid.wanted[axis]) {
      for (const Interval& ghosts : {Interval{run.begin, 0}, Interval{cells_ + extra_, run.end}}) {
        for (Index ghost = ghosts.within(run).begin; ghost < ghosts.within(run).end; ++ghost)
          ghosts_.emplace_back(folded(ghost), ghost);
      }
    }
  }

  const std::vector<Tap>& taps_of(const Spot& spot) {
    taps_.clear();
    grid_.real_bytes == sizeof(float) ? add_all<float>(spot) : add_all<double>(spot);
    return taps_;
  }

 private:
  [[nodiscard]] Index folded(Index entry) const {
    if (entry >= 0 && entry < cells_ + extra_) return entry;
    return grid_.periodic[axis_] ? math::wrapped(entry, cells_)
                                 : math::mirrored(entry, cells_, extra_, entry > 0);
  }

  template <class T>
  void add_all(const Spot& spot) {
    const auto offset = static_cast<T>(spot.offset[axis_]);
    if (width_ == 1) add(math::weights_at<1>(0, offset));
    if (width_ == 2) add(math::weights_at<2>(spot.cell[axis_], offset));
    if (width_ == 4) add(math::weights_at<4>(spot.cell[axis_], offset));
    if (width_ == 8) add(math::weights_at<8>(spot.cell[axis_], offset));
  }

  template <class T, int kWidth>
  void add(const math::Weights<T, kWidth>& weights) {
    for (int tap = 0; tap < kWidth; ++tap) {
      const Index entry = folded(weights.first + tap);
      const double weight =
          static_cast<double>(weights.of[tap]) * (extra_ == 1 && entry % cells_ == 0 ? 2 : 1);
      if (weight == 0) continue;
      for (const Interval& run : grid_.wanted[axis_]) {
        if (entry >= run.begin && entry < run.end) taps_.emplace_back(entry, weight);
      }
      for (const auto& [inside, ghost] : ghosts_) {
        if (inside == entry) taps_.emplace_back(ghost, weight);
      }
    }
  }

  const DepositGrid& grid_;
  int axis_;
  int width_;
  int extra_;
  Index cells_ = grid_.cells[axis_];
  std::vector<std::pair<Index, Index>> ghosts_;  ///< Each after the entry that it repeats.
  std::vector<Tap> taps_;
};

/// A stable counting sort of `order`. Gives where each key starts, and then the end.
template <class Key>
std::vector<int> sort_by(Index keys, const Key& key, std::vector<int>& order) {
  std::vector<int> starts(keys + 1);
  for (const int each : order) ++starts[key(each) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> next = starts;
  std::vector<int> sorted(order.size());
  for (const int each : order) sorted[next[key(each)]++] = each;
  order = std::move(sorted);
  return starts;
}

}  // namespace

SparseLists sort_by_cell(std::span<const Cell> cells, std::vector<int>& order) {
  SparseLists lists;
  for (int axis = 1; axis < 3 && !cells.empty(); ++axis) {
    const auto [low, high] = std::ranges::minmax(cells, {}, [&](const Cell& cell) { return cell[axis]; });
    lists.rows[axis - 1] = {low[axis], Index{high[axis]} + 1};
  }
  order.resize(cells.size());
  std::iota(order.begin(), order.end(), 0);
  if (!cells.empty()) {
    const auto [low, high] = std::ranges::minmax(cells, {}, [](const Cell& cell) { return cell[0]; });
    sort_by(
        Index{high[0]} - low[0] + 1, [&, first = low[0]](int each) { return cells[each][0] - first; }, order);
  }
  lists.starts = sort_by(
      lists.rows[0].size() * lists.rows[1].size(),
      [&](int each) { return lists.row_of(cells[each][1], cells[each][2]); }, order);
  lists.columns.reserve(order.size());
  for (const int each : order) lists.columns.push_back(cells[each][0]);
  return lists;
}

SparseLists spread_over_entries(const DepositGrid& grid, const StencilInfo& stencil,
                                std::span<const Spot> spots) {
  std::array<AxisSpreader, 3> axes = {{{grid, stencil, 0}, {grid, stencil, 1}, {grid, stencil, 2}}};
  std::vector<Cell> entries;
  std::vector<std::pair<int, double>> terms;
  entries.reserve(spots.size() << grid.axes);
  terms.reserve(entries.capacity());
  for (int point = 0; point < std::ssize(spots); ++point) {
    const auto& along_x = axes[0].taps_of(spots[point]);
    const auto& along_y = axes[1].taps_of(spots[point]);
    for (const auto& [k, z_weight] : axes[2].taps_of(spots[point])) {
      for (const auto& [j, y_weight] : along_y) {
        for (const auto& [i, x_weight] : along_x) {
          entries.push_back({i, j, k});
          terms.emplace_back(point, x_weight * (y_weight * z_weight));
        }
      }
    }
    if (terms.size() > INT32_MAX / 2)
      throw Refusal{PARAISO_NO_MEMORY, "one rank has too many points to deposit; take more ranks"};
  }
  std::vector<int> order;
  const SparseLists by_term = sort_by_cell(entries, order);
  SparseLists lists{by_term.rows};
  lists.sources.reserve(terms.size());
  lists.weights.reserve(terms.size());
  for (std::size_t row = 0; row + 1 < by_term.starts.size(); ++row) {
    lists.starts.push_back(static_cast<int>(lists.columns.size()));
    for (int term = by_term.starts[row]; term < by_term.starts[row + 1]; ++term) {
      if (term == by_term.starts[row] || by_term.columns[term] != by_term.columns[term - 1]) {
        lists.columns.push_back(by_term.columns[term]);
        lists.terms.push_back(term);
      }
      lists.sources.push_back(terms[order[term]].first);
      lists.weights.push_back(terms[order[term]].second);
    }
  }
  lists.starts.push_back(static_cast<int>(lists.columns.size()));
  lists.terms.push_back(static_cast<int>(terms.size()));
  return lists;
}

}  // namespace paraiso::runtime
