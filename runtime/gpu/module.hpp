// What a GPU's kernels are given, and the tables in which generated code offers them to the host.
#pragma once

#include <cuda_runtime.h>

#include <type_traits>

#include "runtime/exec/state.hpp"
#include "runtime/gpu/tiles.hpp"
#include "runtime/math/resampling.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): device code cannot call the members of std::array
namespace paraiso::device {

using runtime::Description;
using runtime::FillInfo;
using runtime::KernelInfo;
using runtime::List;
using runtime::Margins;
using runtime::Pool;
using runtime::Region;
using runtime::RoutineInfo;
using runtime::Table;
using runtime::Task;

using Word = unsigned long long;  // as CUDA's atomics spell it

constexpr int kBorderThreads = 256;

/// A box of entries to be copied. Strides are in bytes.
struct Transfer {
  const char* from;
  char* to;
  Index extents[3];
  Index from_strides[3];
  Index to_strides[3];
  Index entry_bytes;

  [[nodiscard]] PARAISO_ANYWHERE Index count() const { return extents[0] * extents[1] * extents[2]; }
};

/// A row or plane of a field, copied so that the field can change in place.
struct Slice {
  const void* owner;
  Transfer transfer;
  bool is_due;
};

/// Where an axis's entries are held. Those beyond a periodic seam come just before or after the rank's own.
struct Placing {
  Index first;
  Index period;
  Index count;

  [[nodiscard]] PARAISO_ANYWHERE Index place(Index entry) const {
    return entry - first + (entry < first ? period : 0);
  }
};

/// A failure's cell is kept for each site and each step of a time block, as its place in a wider grid.
constexpr int kFailureSteps = 64;
constexpr Index kFailureMargin = 1024;

/// All that is uniform. It lives on the device, and the host has a copy between calls.
struct Solver : runtime::SolverState {
  std::uintptr_t coordinates[3][2];
  Placing placings[3];
  Slice* slices;
  int slice_count;
  void* totals;  ///< Zero between reductions.
  int found_non_finite;
  Word* failed_cells;

  /// As runtime::Solver's.
  [[nodiscard]] __device__ inline bool allows(Index passes, Index step, int site) const;
  __device__ inline void fail(Index step, int site) const;
  __device__ inline void fail(Index step, int site, Index i, Index j, Index k) const;
};

struct Cell {
  int x, y, z;
};

/// One of the boxes that a march covers.
struct Piece {
  int end_block;
  Cell begin;
  Cell size;
  Cell tile;
  Cell tiles;
  int corner[2];  ///< From the origins of reals and of ints to `begin`, in entries.
};

/// A march finds entries by offsets of 32 bits, since each then costs one instruction.
struct Launch {
  static constexpr int kMostPieces = 8;

  const Solver* solver;
  const char* uniforms;
  Index uniform_stride;
  int blocks;
  int strides[2][3];
  Cell own_begin;
  Cell own_end;
  Cell is_last;  ///< 1 along each axis whose end is this rank's.
  Index zero;    ///< Which no compiler can know.
  Piece pieces[kMostPieces];

  [[nodiscard]] __device__ bool owns(Cell at, Cell extra) const {
    return at.x >= own_begin.x && at.x < own_end.x + is_last.x * extra.x && at.y >= own_begin.y &&
           at.y < own_end.y + is_last.y * extra.y && at.z >= own_begin.z &&
           at.z < own_end.z + is_last.z * extra.z;
  }
};

struct MarchInfo {
  /// `origins` are those of `reads` and then of `writes`.
  cudaError_t (*launch)(const Launch&, char* const* origins, unsigned blocks, int shared_bytes, cudaStream_t);
  /// Asks for its shared memory, and says how many of its blocks a multiprocessor holds.
  cudaError_t (*prepare)(int shared_bytes, int* resident);
  int shared_bytes;
  TileLimits limits;
  List<int> reads;
  List<int> writes;
  int conclusion;  ///< The scalar task that hands over its totals.
  int kernels;     ///< In each of its steps.
  int steps;
  int rim[3];
  bool reads_deep_ghosts;  ///< On one rank, it then leaves no rim.
  const MarchInfo* fused;  ///< That starts with the same kernel.
};

/// Uniform work, for one thread.
struct ScalarTask {
  enum class Kind : int { Generated, Clock, MoveArray };

  Kind kind;
  int number;  ///< Of the generated function, the runtime::ClockTask, or the array.
  Index argument;
  char* pointer;
};

template <class Item, int kMost>
struct Batch {
  static constexpr int kCapacity = kMost;

  Index count;
  Item items[kMost];
};

struct View {
  char* origin;  ///< Of entry (0, 0, 0).
  Index row;     ///< These two are in entries.
  Index plane;
};

/// A fill's rules on one box.
struct RuleJob {
  int rules;
  int axis;  ///< Along which a thread takes whole lines, or -1.
  Index first_view;
  const void* uniforms;
  Region region;
};

/// Some entries of a profile, and the rank's own entries of an array that go into them.
struct CollectJob {
  Index kind;  ///< A runtime::CollectInfo::Kind.
  Index is_int;
  Index axes;       ///< A bit for each that the profile has.
  Index corner[3];  ///< From the first of `source` to the first of `results`.
  Transfer source;  ///< These two have no `to`, and the next no `from`.
  Transfer weights;
  Transfer results;
  void* totals;  ///< One for each result. They are zero between jobs.
};

/// A box of reals, from those of another grid.
struct ResampleJob {
  View source;
  Index stride;               ///< Of both along x, in entries.
  const math::Taps* taps[3];  ///< For each entry of the box.
  Transfer box;               ///< It has no `from`.
};

/// A box of periodic ghosts. Places are in entries from an origin.
struct WrapJob {
  Index to;
  Index from;
  Word arrays;  ///< A bit for each origin.
  int extents[3];
  int pool;
};

using WrapJobs = Batch<WrapJob, 40>;
using Origins = Batch<char*, 64>;

struct Wraps {
  WrapJobs jobs;
  Origins origins;
  Index strides[2][3];
};

using ScalarTasks = Batch<ScalarTask, 72>;
using Transfers = Batch<Transfer, 24>;
using RuleJobs = Batch<RuleJob, 16>;
using Views = Batch<View, 112>;

struct Module {
  int sites;
  int slices;
  bool looks_up_arrays;
  void (*run_scalar_tasks_and_wraps)(Solver*, ScalarTasks, Wraps);
  void (*apply_rules)(const Solver*, RuleJobs, Views);
  void (*transfer)(const Solver*, Transfers);
  void (*copy_slices)(const Solver*);
  void (*look_for_non_finite)(Solver*, Transfer);
  void (*add_to_totals)(const Solver*, CollectJob);  ///< These two are null if nothing is collected.
  void (*store_totals)(const Solver*, CollectJob);
  void (*resample)(const Solver*, ResampleJob);  ///< Null if there are no coarser grids.
};

/// Defined by generated code.
extern const Module kModule;

template <class... Parameters>
cudaError_t launch_kernel(void (*kernel)(Parameters...), dim3 blocks, dim3 threads, int shared_bytes,
                          cudaStream_t stream, const std::type_identity_t<Parameters>&... arguments) {
  void* addresses[] = {const_cast<Parameters*>(&arguments)...};
#ifdef PARAISO_EMULATED_CUDA_RUNTIME_H
  const auto function = kernel;
#else
  const auto* function = reinterpret_cast<const void*>(kernel);  // as CUDA before 12.5 needs it
#endif
  return cudaLaunchKernel(function, blocks, threads, addresses, shared_bytes, stream);
}

}  // namespace paraiso::device
// NOLINTEND(modernize-avoid-c-arrays)
