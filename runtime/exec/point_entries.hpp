// Where generated code finds points and what they have deposited, on every back end.
#pragma once

#include "runtime/exec/profile_entries.hpp"
#include "runtime/math/arithmetic.hpp"
#include "runtime/math/interpolation.hpp"

namespace paraiso::runtime {

template <class T>
[[gnu::always_inline]] PARAISO_ANYWHERE T* point_array(const SolverState& s, int number, Index step) {
  const PointArray& array = unchanging(s.point_arrays)[number];
  return reinterpret_cast<T*>(unchanging(array.origin) +
                              (step & unchanging(array.slot_mask)) * unchanging(array.slot_bytes));
}

/// Some of the entries of a SparseRows.
struct SparseRun {
  const int* columns;
  int begin;
  int end;

  /// Within one row, the first that is not before column i.
  [[nodiscard, gnu::always_inline]] PARAISO_ANYWHERE int from(Index i) const {
    int low = begin;
    for (int high = end; low < high;) {
      const int middle = low + (high - low) / 2;
      columns[middle] < i ? low = middle + 1 : high = middle;
    }
    return low;
  }
};

/// Those in `count` rows from (j, k) on.
[[gnu::always_inline]] PARAISO_ANYWHERE SparseRun sparse_run(const SolverState& s, int number, Index j,
                                                             Index k, Index count = 1) {
  const SparseRows& rows = unchanging(s.sparse_rows)[number];
  const Index height = unchanging(rows.extents[0]);
  const Index plane = k - unchanging(rows.first[1]);
  if (plane < 0 || plane >= unchanging(rows.extents[1])) return {};
  const auto start = [&](Index row) {
    return unchanging(rows.starts)[plane * height +
                                   math::min(math::max(row - unchanging(rows.first[0]), Index{0}), height)];
  };
  return {unchanging(rows.columns), start(j), start(j + count)};
}

template <class T>
[[gnu::always_inline]] PARAISO_ANYWHERE T deposit_at(const SolverState& s, int sparse, int density,
                                                     Index step, Index i, Index j, Index k) {
  const SparseRun row = sparse_run(s, sparse, j, k);
  const int entry = row.from(i);
  return entry < row.end && row.columns[entry] == i ? point_array<T>(s, density, step)[entry] : 0;
}

template <class T>
PARAISO_ANYWHERE void gather_deposit(const SolverState& s, int sparse, int charge, int density, Index step,
                                     const Region& entries) {
  const SparseRows& rows = s.sparse_rows[sparse];
  const T* charges = point_array<T>(s, charge, step);
  T* values = point_array<T>(s, density, step);
  for (Index entry = entries.begin[0]; entry < entries.end[0]; ++entry) {
    const int first = rows.terms[entry];
    values[entry] = static_cast<T>(math::orderless_sum(rows.terms[entry + 1] - first, [&](Index term) {
      return rows.weights[first + term] * static_cast<double>(charges[rows.sources[first + term]]);
    }));
  }
}

}  // namespace paraiso::runtime
