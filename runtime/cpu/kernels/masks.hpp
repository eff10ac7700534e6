// The lanes that count, for loops, branches and assertions. The others may hold anything.
#pragma once

#include "runtime/cpu/kernels/arrays.hpp"

#define PARAISO_RARELY(condition) __builtin_expect_with_probability(condition, true, 0.0001)

namespace paraiso::runtime {

/// The lanes from `begin` up to `end`. Either may be out of range.
PARAISO_INLINE Bools lanes_between(Index begin, Index end) {
  return math::less_equal(splat(static_cast<Int>(begin)), counting(0)) &
         math::less(counting(0), splat(static_cast<Int>(end)));
}

/// The user's function might crash on what the other lanes hold. The compiler can vectorise the first loop.
template <auto kFunction, class... Arguments>
[[gnu::noinline]] Reals call_where(Bools lanes, Arguments... arguments) {
  Reals results{};
  if (!any(math::negation(lanes))) {
    for (int lane = 0; lane < kLanes; ++lane)
      results[lane] = static_cast<Real>(kFunction(arguments[lane]...));
    return results;
  }
  for (int lane = 0; lane < kLanes; ++lane) {
    if (lanes[lane] != 0) results[lane] = static_cast<Real>(kFunction(arguments[lane]...));
  }
  return results;
}

[[gnu::noinline, gnu::cold]] inline void fail_in_first(Bools lanes, const Solver& solver, Index step,
                                                       int site, Index i, Index j, Index k, int axis) {
  int lane = 0;
  while (lanes[lane] == 0) ++lane;
  solver.fail(step, site, axis == 0 ? i + lane : i, axis == 1 ? j + lane : j, k);
}

/// Lane 0 is cell (i, j, k), and the others follow along kAxis.
template <int kAxis>
PARAISO_INLINE void fail_where(Bools lanes, const Solver& solver, Index step, int site, Index i, Index j,
                               Index k) {
  if (any(lanes)) [[unlikely]] {
    fail_in_first(lanes, solver, step, site, i, j, k, kAxis);
  }
}

}  // namespace paraiso::runtime
