// Uniform work, which one thread does, and the recording of failures, which any may.
#pragma once

#include "runtime/exec/clock_tasks.hpp"
#include "runtime/gpu/kernels/borders.hpp"

namespace paraiso::device {

__device__ inline void keep_least_rank(Index& first_failure, Index step, int site) {
  atomicMin(reinterpret_cast<Word*>(&first_failure), static_cast<Word>(runtime::failure_rank(step, site)));
}

__device__ inline bool Solver::allows(Index passes, Index step, int site) const {
  constexpr Index kPassesBetweenLooks = 64;  // each look waits for memory
  return passes < max_passes &&
         (passes % kPassesBetweenLooks != 0 ||
          runtime::failure_rank(step, site) < *static_cast<volatile Index*>(&first_failure));
}

__device__ inline void Solver::fail(Index step, int site) const {
  keep_least_rank(first_failure, step, site);
  atomicMin(&failed_cells[site * kFailureSteps + step % kFailureSteps], Word{0});
}

__device__ inline void Solver::fail(Index step, int site, Index i, Index j, Index k) const {
  const auto width = [&](int axis) { return cells[axis] + 2 * kFailureMargin; };
  const auto place = [&](int axis, Index entry) {
    return math::clamped(entry + kFailureMargin, width(axis), 0);
  };
  keep_least_rank(first_failure, step, site);
  atomicMin(&failed_cells[site * kFailureSteps + step % kFailureSteps],
            static_cast<Word>(1 + place(0, i) + width(0) * (place(1, j) + width(1) * place(2, k))));
}

template <class Dispatch>
PARAISO_APART __device__ void run_scalar_tasks(Solver& s, const ScalarTasks& scalar_tasks) {
  for (int each = 0; each < s.slice_count; ++each) s.slices[each].is_due = false;
  for (int each = 0; each < scalar_tasks.count && s.halted == 0; ++each) {
    const ScalarTask task = scalar_tasks.items[each];
    switch (task.kind) {
      case ScalarTask::Kind::Generated: Dispatch::run_scalar_task(task.number, s, task.pointer); break;
      case ScalarTask::Kind::Clock:
        run_clock_task(s, static_cast<runtime::ClockTask>(task.number), static_cast<int>(task.argument));
        break;
      case ScalarTask::Kind::MoveArray: s.whole_arrays[task.number] = task.pointer;
    }
  }
}

/// Neither reads what the other writes, so they share a launch. The first row of blocks is the scalar tasks'.
template <class Dispatch>
__global__ void __launch_bounds__(kBorderThreads, 4)
    run_scalar_tasks_and_wraps(Solver* solver, const __grid_constant__ ScalarTasks scalar_tasks,
                               const __grid_constant__ Wraps wraps) {
  if (blockIdx.y > 0) {
    const WrapJob& job = wraps.jobs.items[blockIdx.y - 1];
    return job.pool == 0 ? wrap<Real>(wraps, job) : wrap<Int>(wraps, job);
  }
  if (blockIdx.x == 0 && threadIdx.x == 0 && scalar_tasks.count > 0)
    run_scalar_tasks<Dispatch>(*solver, scalar_tasks);
}

}  // namespace paraiso::device
