// The work of a pass, as operations on values that are made once, and the arrays in which those live.
#pragma once

#include <array>
#include <vector>

#include "runtime/plan/array_list.hpp"
#include "runtime/plan/decomposition.hpp"

namespace paraiso::runtime {

constexpr int kNone = -1;

/// The contents of an array between one kernel or copy that writes it and the next. Those that the arrays
/// start with come first, by array.
struct Version {
  Pool pool = Pool::Real;
  int home = kNone;  ///< Its whole array, by the names at the start of the pass. If none, it lives in slabs.
  int last_op = kNone;
  Margins valid{};
  int follows = kNone;         ///< In a skewed pass, the version that had its home before.
  std::array<int, 3> drift{};  ///< Its entry j lies where entry j - drift did when the pass began.
};

struct Input {
  int version = 0;
  int after = kNone;  ///< The last op to change it before this one.
};

/// A kernel, a fill, or else a copy. A fill changes its first input in place.
struct Op {
  const KernelInfo* kernel = nullptr;
  const FillInfo* fill = nullptr;
  int step = 0;
  std::vector<Input> inputs;
  std::vector<int> outputs;
  bool direct = false;  ///< It gives results of the pass, so each tile runs it on exactly its own entries.
  Margins box{};        ///< Where it can act.

  [[nodiscard]] bool may_fail() const { return kernel != nullptr && kernel->may_fail; }
  /// Whether each tile runs it on its own entries, even if nothing reads them.
  [[nodiscard]] bool covers_tile() const { return direct || may_fail(); }
  /// How far it reads an input beyond where it acts. For a fill, that holds only across its axis.
  [[nodiscard]] Margins footprint(std::size_t input) const {
    return kernel != nullptr ? kernel->reads[static_cast<int>(input)].footprint : Margins{};
  }
};

struct Dataflow {
  std::vector<Version> versions;
  std::vector<Op> ops;
  std::vector<int> ends;      ///< For each array, its version at the end, or none if nothing reads that.
  std::vector<int> renaming;  ///< Of the arrays, at the end.

  [[nodiscard]] bool is_initial(int version) const { return version < std::ssize(ends); }
  /// Appends an op that copies the version, and returns the copy.
  int add_copy(int source);
};

/// Only the initial versions have homes yet.
[[nodiscard]] Dataflow trace(const Description& description, const Stretch& stretch, const ArrayList& arrays);

/// For tiles that overlap: results go to arrays that the pass does not read, and the rest lives in slabs.
/// Both of these add spares to `arrays` where a version has nowhere else to go.
void give_fresh_homes(Dataflow& flow, bool tiles_span_rows, ArrayList& arrays);

/// For skewed tiles: each version takes the array of one that is done with, in place if its kernel allows.
void pass_homes_on(Dataflow& flow, const Decomposition& grid, const RoutineInfo& routine, ArrayList& arrays);

/// How far in from a wall a fill's rules read, at the low or the high end of its axis.
inline Interval rule_sources(const Decomposition& grid, const FillInfo& fill, bool high) {
  const Index entries = grid.cells(fill.axis) + fill.extra;
  return (high ? Interval{entries - fill.depth, entries} : Interval{0, fill.depth}).within({0, entries});
}

/// The entries at one end of its axis that a fill changes.
inline Interval filled_entries(const Decomposition& grid, const FillInfo& fill, bool high) {
  const Index cells = grid.cells(fill.axis);
  if (fill.bound == Bound::Wall) return high ? Interval{cells, cells + 1} : Interval{0, 1};
  const Interval box = grid.whole_axis(fill.box, fill.axis);
  return high ? Interval{cells + fill.extra, box.end} : Interval{box.begin, 0};
}

}  // namespace paraiso::runtime
