// The types of a solver's entries, and arrays of them. Single precision defines PARAISO_SINGLE first.
#pragma once

#include "runtime/gpu/module.hpp"
#include "runtime/math/arithmetic.hpp"
#include "runtime/math/grid.hpp"

#define PARAISO_PRAGMA(text) _Pragma(#text)
#define PARAISO_INDEPENDENT
#ifdef __CUDACC__
#define PARAISO_UNROLL(times) PARAISO_PRAGMA(unroll times)
#define PARAISO_APART __noinline__
#else
#define PARAISO_UNROLL(times)
#define PARAISO_APART [[gnu::noinline]]
#endif

namespace paraiso::device {

#ifdef PARAISO_SINGLE
using Real = float;
#else
using Real = double;
#endif
using Int = std::int32_t;

/// Each point has a thread of its own.
constexpr Index kPointsAtOnce = 1;

template <int kCount, class Work>
PARAISO_ANYWHERE void with_views(const View* views, const Work& work) {
  work(views);
}

/// Entries of type T that lie kStride apart along x.
template <class T, int kStride>
struct Array {
  using Entry = T;
  static constexpr int kPool = std::is_same_v<T, Int> ? 1 : 0;
  static constexpr int kAlongX = kStride;

  PARAISO_ANYWHERE T& operator()(Index i, Index j, Index k) const {
    return reinterpret_cast<T*>(view.origin)[i * kStride + j * view.row + k * view.plane];
  }

  View view;
};

__device__ inline const Real* coordinates(const Solver& solver, int axis, bool at_faces, Index entry) {
  // No kernel changes these, and read in this way they need not be read again after each store.
  const Placing placing = {__ldg(&solver.placings[axis].first), __ldg(&solver.placings[axis].period)};
  return reinterpret_cast<const Real*>(__ldg(&solver.coordinates[axis][at_faces ? 1 : 0])) +
         placing.place(entry);
}

}  // namespace paraiso::device
