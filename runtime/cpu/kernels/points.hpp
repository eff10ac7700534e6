// How kernels read deposits, and find the points in a tile.
#pragma once

#include "runtime/cpu/kernels/arrays.hpp"
#include "runtime/cpu/kernels/lanes.hpp"
#include "runtime/exec/point_entries.hpp"

// Before a loop over points that the compiler may turn into vector code.
#define PARAISO_INDEPENDENT _Pragma("omp simd")

namespace paraiso::runtime {

constexpr Index kPointsAtOnce = 64;

/// Calls `work` with the views. Mostly they have the same tables, and a second copy of its code then finds
/// each row once for all.
template <int kCount, class Work>
PARAISO_INLINE void with_views(const View* views, const Work& work) {
  if constexpr (kCount > 1) {
    View alike[kCount];  // NOLINT(modernize-avoid-c-arrays): <array> would slow the compiling of every solver
    bool are_alike = true;
#pragma GCC unroll 16
    for (int each = 0; each < kCount; ++each) {
      alike[each] = {views[each].origin, views[0].rows, views[0].planes};
      are_alike = are_alike && views[each].rows == views[0].rows && views[each].planes == views[0].planes;
    }
    if (are_alike) return work(alike);
  }
  work(views);
}

struct NoDeposit {
  [[nodiscard]] PARAISO_INLINE static Reals load(Index) { return Reals{}; }
};

/// One row of a deposit.
class DepositRow {
 public:
  PARAISO_INLINE DepositRow(const Solver& s, int sparse, int density, Index step, Index j, Index k)
      : row_(sparse_run(s, sparse, j, k)), values_(point_array<Real>(s, density, step)) {}

  [[nodiscard]] PARAISO_INLINE bool is_empty() const { return row_.begin == row_.end; }
  [[nodiscard]] PARAISO_INLINE Reals load(Index i) const {
    Reals lanes{};
    if (is_empty()) [[likely]]
      return lanes;
    for (int entry = row_.from(i); entry < row_.end && row_.columns[entry] < i + kLanes; ++entry)
      lanes = math::select(math::equal(counting(i), splat(Int{row_.columns[entry]})), splat(values_[entry]),
                           lanes);
    return lanes;
  }

 private:
  SparseRun row_;
  const Real* values_;
};

/// The same for the rows that share vectors in a folded loop.
class FoldedDeposit {
 public:
  PARAISO_INLINE FoldedDeposit(const Solver& s, int sparse, int density, Index step, Index j, Index k)
      : solver_(s), sparse_(sparse), density_(density), step_(step), j_(j), k_(k) {
    const SparseRun rows = sparse_run(s, sparse, j, k, kLanes);
    is_empty_ = rows.begin == rows.end;
  }

  [[nodiscard]] PARAISO_INLINE bool is_empty() const { return is_empty_; }
  [[nodiscard]] PARAISO_INLINE Reals load(Index i) const {
    Reals lanes{};
    if (is_empty_) [[likely]]
      return lanes;
#pragma GCC unroll 1
    for (int lane = 0; lane < kLanes; ++lane) {
      lanes =
          math::select(math::equal(counting(0), splat(Int{lane})),
                       splat(deposit_at<Real>(solver_, sparse_, density_, step_, i, j_ + lane, k_)), lanes);
    }
    return lanes;
  }

 private:
  const Solver& solver_;
  int sparse_;
  int density_;
  Index step_;
  Index j_;
  Index k_;
  bool is_empty_;
};

/// Runs `work` on the points of a set whose cells lie in some slabs of the tile.
template <int kAxes, void (*kWork)(const Solver&, const void*, const View*, const Region&), int kSet>
void sweep_points(const Solver& s, const void* uniforms, const Tile& tile, Index begin, Index end) {
  const Index j_begin = kAxes == 3 ? tile.region.begin[1] : begin;
  const Index j_end = kAxes == 3 ? tile.region.end[1] : end;
  for (Index k = kAxes == 3 ? begin : 0; k < (kAxes == 3 ? end : 1); ++k) {
    const SparseRun plane = sparse_run(s, kSet, j_begin, k, j_end - j_begin);
    for (Index j = j_begin; j < j_end && plane.begin < plane.end; ++j) {
      const SparseRun row = sparse_run(s, kSet, j, k);
      if (row.begin < row.end)
        kWork(s, uniforms, tile.views,
              {{row.from(tile.region.begin[0]), 0, 0}, {row.from(tile.region.end[0]), 1, 1}});
    }
  }
}

}  // namespace paraiso::runtime
