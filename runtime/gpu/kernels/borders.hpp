// Kernels for copies and boundary rules. One launch takes several jobs, one for each row of its blocks.
// They are templates so that each solver has its own.
#pragma once

#include "runtime/cpu/kernels/rule_fills.hpp"
#include "runtime/gpu/kernels/entries.hpp"

namespace paraiso::device {

using runtime::fill_ghosts;   // NOLINT(misc-unused-using-decls): generated rules call these
using runtime::fill_walls;    // NOLINT(misc-unused-using-decls)
using runtime::for_entries;   // NOLINT(misc-unused-using-decls)
using runtime::scan_entries;  // NOLINT(misc-unused-using-decls)

/// Shares the entries of a box among the threads of a row of blocks, and calls `visit(i, j, k)` for each.
template <class Visit>
__device__ void for_own_entries(Index width, Index height, Index depth, const Visit& visit) {
  const Index threads = Index{gridDim.x} * blockDim.x;
  for (Index entry = Index{blockIdx.x} * blockDim.x + threadIdx.x; entry < width * height * depth;
       entry += threads) {
    const Index row = entry / width;
    visit(entry - row * width, row % height, row / height);
  }
}

__device__ inline Index offset_by(const Index* strides, Index i, Index j, Index k) {
  return i * strides[0] + j * strides[1] + k * strides[2];
}

__device__ inline void copy_entries(const Transfer& job) {
  for_own_entries(job.extents[0], job.extents[1], job.extents[2], [&](Index i, Index j, Index k) {
    const char* from = job.from + offset_by(job.from_strides, i, j, k);
    char* to = job.to + offset_by(job.to_strides, i, j, k);
    if (job.entry_bytes == sizeof(Word)) {
      *reinterpret_cast<Word*>(to) = *reinterpret_cast<const Word*>(from);
    } else {
      *reinterpret_cast<unsigned*>(to) = *reinterpret_cast<const unsigned*>(from);
    }
  });
}

/// It acts even once the solver has halted. That changes only ghosts, which are then filled again.
template <class T>
__device__ void wrap(const Wraps& wraps, const WrapJob& job) {
  for_own_entries(job.extents[0], job.extents[1], job.extents[2], [&](Index i, Index j, Index k) {
    const Index offset = offset_by(wraps.strides[job.pool], i, j, k);
    for (int array = 0; array < wraps.origins.count; ++array) {
      T* entries = reinterpret_cast<T*>(wraps.origins.items[array]) + offset;
      if ((job.arrays >> array & 1) != 0) entries[job.to] = entries[job.from];
    }
  });
}

template <class Dispatch>
__global__ void transfer(const Solver* solver, const __grid_constant__ Transfers jobs) {
  if (solver->halted == 0) copy_entries(jobs.items[blockIdx.y]);
}

template <class Dispatch>
__global__ void resample(const Solver* solver, const __grid_constant__ ResampleJob job) {
  if (solver->halted != 0) return;
  const auto read = [&](Index i, Index j, Index k) {
    return reinterpret_cast<const Real*>(
        job.source.origin)[i * job.stride + j * job.source.row + k * job.source.plane];
  };
  const Transfer& box = job.box;
  for_own_entries(box.extents[0], box.extents[1], box.extents[2], [&](Index i, Index j, Index k) {
    *reinterpret_cast<Real*>(box.to + offset_by(box.to_strides, i, j, k)) =
        math::resampled<Real>(job.taps[0][i], job.taps[1][j], job.taps[2][k], read);
  });
}

template <class Dispatch>
__global__ void copy_slices(const Solver* solver) {
  const Slice& slice = solver->slices[blockIdx.y];
  if (slice.is_due) copy_entries(slice.transfer);
}

template <class Dispatch>
__global__ void look_for_non_finite(Solver* solver, const __grid_constant__ Transfer box) {
  bool is_finite = true;
  for_own_entries(box.extents[0], box.extents[1], box.extents[2], [&](Index i, Index j, Index k) {
    is_finite &=
        math::is_finite(*reinterpret_cast<const Real*>(box.from + offset_by(box.from_strides, i, j, k)));
  });
  if (!is_finite) atomicOr(&solver->found_non_finite, 1);
}

/// Each thread takes whole lines along the fill's axis, since rules read only in their own line.
template <class Dispatch>
__global__ void apply_rules(const Solver* solver, const __grid_constant__ RuleJobs jobs,
                            const __grid_constant__ Views views) {
  if (solver->halted != 0) return;
  const RuleJob& job = jobs.items[blockIdx.y];
  const Region& box = job.region;
  const auto lines = [&](int axis) { return axis == job.axis ? 1 : box.end[axis] - box.begin[axis]; };
  for_own_entries(lines(0), lines(1), lines(2), [&](Index i, Index j, Index k) {
    const auto end = [&](int axis, Index entry) {
      return axis == job.axis ? box.end[axis] : box.begin[axis] + entry + 1;
    };
    const Region line = {{box.begin[0] + i, box.begin[1] + j, box.begin[2] + k},
                         {end(0, i), end(1, j), end(2, k)}};
    Dispatch::apply_rules(job.rules, *solver, job.uniforms, views.items + job.first_view, line);
  });
}

}  // namespace paraiso::device
