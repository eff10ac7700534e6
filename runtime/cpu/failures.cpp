#include "runtime/cpu/kernels/solver.hpp"
#include "runtime/exec/failure_order.hpp"

namespace paraiso::runtime {
namespace {

void keep_first(const Solver& solver, const paraiso_failure& failure) {
  const Index rank = failure_rank(failure.step_count, failure.site);
  if (rank > __atomic_load_n(&solver.first_failure, __ATOMIC_RELAXED)) return;
#pragma omp critical
  if (RankedFailure{rank, failure}.precedes({solver.first_failure, solver.failure})) {
    solver.failure = failure;
    __atomic_store_n(&solver.first_failure, rank, __ATOMIC_RELAXED);
  }
}

}  // namespace

void Solver::fail(Index step, int site) const { keep_first(*this, {site, 0, {}, step}); }

void Solver::fail(Index step, int site, Index i, Index j, Index k) const {
  keep_first(*this, {site, 1, {i, j, k}, step});
}

}  // namespace paraiso::runtime
