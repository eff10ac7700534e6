// Kernels that reduce an array along some axes, or into bins. Their blocks are one warp each.
#pragma once

#include "runtime/gpu/kernels/borders.hpp"
#include "runtime/gpu/kernels/totals.hpp"

namespace paraiso::device {

using CollectKind = runtime::CollectInfo::Kind;
using GreatestTotal = Greatest<double>::Total;

__device__ inline double entry_as_double(const Transfer& box, bool is_int, Index i, Index j, Index k) {
  const char* entry = box.from + offset_by(box.from_strides, i, j, k);
  return is_int ? static_cast<double>(*reinterpret_cast<const Int*>(entry))
                : static_cast<double>(*reinterpret_cast<const Real*>(entry));
}

/// Each row of blocks takes one result at a time.
template <class Accumulator>
__device__ void accumulate(const CollectJob& job, double sign) {
  const Index* extents = job.results.extents;
  for (Index result = blockIdx.y; result < job.results.count(); result += gridDim.y) {
    const auto keeps = [&](int axis) { return (job.axes >> axis & 1) != 0; };
    const Index i = keeps(0) ? job.corner[0] + result % extents[0] : 0;
    const Index j = keeps(1) ? job.corner[1] + result / extents[0] % extents[1] : 0;
    const Index k = keeps(2) ? job.corner[2] + result / extents[0] / extents[1] : 0;
    const Index* own = job.source.extents;
    if (i < 0 || i >= own[0] || j < 0 || j >= own[1] || k < 0 || k >= own[2]) continue;
    Accumulator accumulator(static_cast<typename Accumulator::Total*>(job.totals)[result]);
    for_own_entries(
        keeps(0) ? 1 : own[0], keeps(1) ? 1 : own[1], keeps(2) ? 1 : own[2], [&](Index a, Index b, Index c) {
          accumulator.add(sign * entry_as_double(job.source, job.is_int != 0, i + a, j + b, k + c));
        });
    accumulator.finish();
  }
}

template <class Dispatch>
__global__ void add_to_totals(const Solver* solver, const __grid_constant__ CollectJob job) {
  const auto kind = static_cast<CollectKind>(job.kind);
  if (solver->halted != 0) return;
  if (kind == CollectKind::Sum) return accumulate<Sum<Real>>(job, 1);
  if (kind != CollectKind::Histogram)
    return accumulate<Greatest<double>>(job, kind == CollectKind::Least ? -1 : 1);
  for_own_entries(
      job.source.extents[0], job.source.extents[1], job.source.extents[2], [&](Index i, Index j, Index k) {
        const auto bin = static_cast<Index>(entry_as_double(job.source, true, i, j, k));
        if (bin >= 0 && bin < job.results.count())
          spill(static_cast<math::ExactSum*>(job.totals)[bin], entry_as_double(job.weights, false, i, j, k));
      });
}

template <class Dispatch>
__global__ void store_totals(const Solver* solver, const __grid_constant__ CollectJob job) {
  const auto kind = static_cast<CollectKind>(job.kind);
  if (solver->halted != 0) return;
  const Transfer& box = job.results;
  for_own_entries(box.extents[0], box.extents[1], box.extents[2], [&](Index i, Index j, Index k) {
    const Index result = i + box.extents[0] * (j + box.extents[1] * k);
    const double value =
        kind == CollectKind::Sum || kind == CollectKind::Histogram
            ? take(static_cast<math::ExactSum*>(job.totals)[result])
            : (kind == CollectKind::Least ? -1 : 1) * take(static_cast<GreatestTotal*>(job.totals)[result]) +
                  0.0;
    char* to = box.to + offset_by(box.to_strides, i, j, k);
    if (job.is_int != 0) {
      *reinterpret_cast<Int*>(to) = static_cast<Int>(static_cast<Index>(value));
    } else if (box.entry_bytes == sizeof(float)) {
      *reinterpret_cast<float*>(to) = static_cast<float>(value);
    } else {
      *reinterpret_cast<double*>(to) = value;
    }
  });
}

}  // namespace paraiso::device
