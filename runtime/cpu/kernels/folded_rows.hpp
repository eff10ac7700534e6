// How a folded loop reads arrays. kLanes rows lie interleaved, so each vector is one entry of each.
#pragma once

#include "runtime/cpu/kernels/arrays.hpp"

namespace paraiso::runtime {

/// The rows of one fold from kFirst on, and then those of the next.
template <class T, int kFirst>
struct StraddlingRows {
  Row<T> low;
  Row<T> high;

  [[nodiscard]] PARAISO_INLINE LanesOf<T> load(Index i) const {
    return slid<kFirst>(low.load(i), high.load(i), kAllLanes);
  }
  PARAISO_INLINE void prefetch(Index i) const { high.prefetch(i); }
};

/// The kLanes rows from j + kOffset on, where j starts a fold.
template <int kOffset, class T>
PARAISO_INLINE auto folded_rows(const Array<T, kLanes>& array, Index i, Index j, Index k) {
  constexpr int kFirst = lane_of(kOffset);
  const auto fold = [&](Index first) { return Row<T>{array.row(i, first, k).origin}; };
  if constexpr (kFirst == 0) {
    return fold(j + kOffset);
  } else {
    return StraddlingRows<T, kFirst>{fold(j + (kOffset - kFirst)), fold(j + (kOffset - kFirst + kLanes))};
  }
}

}  // namespace paraiso::runtime
