// All that is uniform in a solver, on every back end. Generated code includes this, so it is small.
#pragma once

#include "runtime/math/anywhere.hpp"
#include "runtime/plan/description.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): <array> would slow the compiling of every solver
namespace paraiso::runtime {

struct Table {
  const double* wide;
  const void* narrow;  ///< The same entries, as grid values.
  Index shape[8];
  Index extents[3];  ///< The third covers all further subscripts.

  [[nodiscard]] Index count() const { return extents[0] * extents[1] * extents[2]; }
};

struct Profile {
  char* origin;
  Index extents[3];
  Index strides[3];  ///< In entries. The first that is not 0 is 1, but for layers.
  Index slot_bytes;
};

struct PointArray {
  char* origin;
  Index slot_mask;
  Index slot_bytes;
};

/// A few entries of the grid, in order of k, j and i.
struct SparseRows {
  const int* starts;  ///< Of each row among the `columns`, and then their end.
  const int* columns;
  Index first[2];  ///< These two are the rows and planes that `starts` covers.
  Index extents[2];
  /// Of a deposit: where each entry's terms start, and each term's point and weight.
  const int* terms;
  const int* sources;
  const double* weights;
};

/// Failures are ordered by step, and then by site.
constexpr int kSiteBits = 22;
constexpr Index kNoFailure = INT64_MAX;
PARAISO_ANYWHERE Index failure_rank(Index step_count, int site) { return (step_count << kSiteBits) + site; }

/// Its pointers are to the engine's memory, which may be a GPU's.
struct SolverState {
  Index cells[3];
  double low[3];
  double high[3];
  Index seed;
  Index max_passes;
  paraiso_scalar* parameters;
  paraiso_scalar* uniform_fields;  ///< By component.
  paraiso_scalar* results;
  const Table* tables;
  const Profile* profiles;
  const PointArray* point_arrays;
  const SparseRows* sparse_rows;
  Index slot_mask;      ///< Of a step count, the bits that choose a profile's slot.
  char** whole_arrays;  ///< Entry (0, 0, 0) of each, for lookups.
  Index strides[2][3];  ///< Of whole arrays of reals and of ints, in entries.

  double time;
  double time_step;
  Index step_count;
  Index steps_at_once;  ///< Of an ensemble.
  double next_time_step;
  double end_of_step;
  double starts_of_steps[kTraceSlots];
  double until;
  double pause;
  bool lands;
  bool knows_next_time_step;
  bool has_arrived;  ///< What is left until `until` is too little for a step.
  bool guessed_wrong;
  /// Steps are queued before it is known whether they are due. Once one is not, queued work does nothing.
  int halted;
  mutable Index first_failure;  ///< Its rank.
  double shown;                 ///< By the text of that failure, if it shows a value.
};

/// Comes just before the failure of a uniform assertion.
PARAISO_ANYWHERE void show(SolverState& state, Index step_count, int site, double value) {
  if (failure_rank(step_count, site) < state.first_failure) state.shown = value;
}

}  // namespace paraiso::runtime
// NOLINTEND(modernize-avoid-c-arrays)
