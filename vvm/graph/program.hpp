// What a recipe expands to: a Program, which fixes the code, and a Problem, which holds the numbers
// that are chosen at run time.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vvm/graph/graph.hpp"

namespace paraiso::vvm {

/// One scalar of a field.
struct Component {
  std::string name;  ///< `rho`, `mom[1]`
  Type type = Type::Float64;
  bool uniform = false;
  bool fixed = false;
  Offset extra;             ///< 1 along each axis on which it has n + 1 entries.
  Offset staggered;         ///< 1 along each axis on which it sits half a cell below the centres.
  bool derived = false;     ///< It is no part of the state, and only holds a value that is to be written out.
  bool counter = false;     ///< A uniform running total, which no step reads.
  AxisSet axes = kAllAxes;  ///< A profile has fewer than the grid, and every rank holds all of it.
  SetId set = kNoSet;       ///< It has an entry for each of these points, as if they lay along x.
  bool traced = false;      ///< It holds what the probes read, which only the traces show.

  [[nodiscard]] bool is_profile() const { return axes != kAllAxes; }
  [[nodiscard]] bool has_array() const { return !uniform && !is_profile() && set == kNoSet; }
  [[nodiscard]] bool has_axis(int axis) const {
    return !uniform && vvm::has_axis(set == kNoSet ? axes : 1, axis);
  }
};

/// What a block's Field nodes and writes number: the program's, or a loop body's.
using Components = const std::vector<Component>&;

struct Field {
  std::string name;
  std::vector<int> shape;       ///< Empty for a scalar.
  std::vector<int> components;  ///< For each entry of `shape`, last subscript fastest. Symmetric ones repeat.
  bool is_complex = false;      ///< If so, its last subscript chooses the real or the imaginary part.
  bool is_divergence_free = false;
};

struct Parameter {
  std::string name;  ///< `gamma`, `wind[0]`
  Type type = Type::Float64;
};

/// A read-only array. Its shape and entries belong to the Problem.
struct Table {
  std::string name;
  bool is_real = true;
  int rank = 1;
};
constexpr int kMaxTableRank = 8;

/// It has a point for each row of a table, or else as many as an int parameter says.
struct PointSet {
  std::string name;
  int table = -1;
  int parameter = -1;
};

/// A pure function of doubles, in the user's C.
struct Extern {
  std::string name;
  int arguments = 0;
  std::string location;  ///< FILE:LINE:COLUMN
};

/// That C, as `toolchain/linked_code.hpp` reads it. It is empty if a library's caller is to supply it.
struct LinkedCode {
  std::string includes;      ///< Of the system's headers.
  std::string declarations;  ///< Each function and variable follows the macro PARAISO_LINKED.
};

/// An `assert` or a `while`: a place where a run can fail. They are numbered in the order in which they act.
struct Site {
  std::string location;  ///< FILE:LINE:COLUMN
  std::string text;      ///< Of an `assert`.
  bool is_loop = false;
  Offset staggered;          ///< Of the condition of an `assert`.
  std::vector<int> shown;    ///< For each `{}` in the text, a position in the results of BlockId::Check.
  bool shows_value = false;  ///< Outside that block, the failure itself holds the value for one `{}`.
  SetId set = kNoSet;        ///< If it fails at a point, whose number is then the x of the cell.
};

/// Something for a run to say once. Its numbers are positions in the results of BlockId::Notes.
struct Note {
  std::string text;
  int is_due = 0;
  std::vector<int> shown;
};

struct Write {
  int component = 0;
  Value value;
  Offset extra;  ///< The component's.
  Box ghosts;    ///< Entries beyond the grid that a schedule keeps for the next block.
};

/// A piece of straight-line work. Its writes all take effect at its end; its results are uniform.
struct Block {
  Graph graph;
  std::vector<Write> writes;
  std::vector<Value> results;
  std::vector<Value> checks;
};

/// One pass of a loop that repeats whole-grid work, as a block with fields of its own. Those are the loop's
/// variables, with its condition first, and then the fixed values that it reads from outside. The work on a
/// coarser grid is such a block too (`levels.hpp`).
struct LoopBody {
  std::vector<Component> components;
  Block block;
  int site = 0;
  bool is_level = false;
  bool interpolates = false;  ///< Whether a level's results come up by interpolation, and not as means.
};

/// Results of a block, as the user knows them: a number, or a list of them.
struct Reading {
  std::string name;
  std::vector<int> shape;    ///< Empty for a scalar.
  std::vector<int> results;  ///< Positions in Block::results, last subscript fastest.
  bool is_count = false;     ///< Whether it is a counter, just as it stands.
};

struct Expectation {
  std::string text;
  std::string location;  ///< FILE:LINE:COLUMN
  int result = 0;        ///< Position of the bool in Block::results.
  /// The uniform operands of its comparisons, named by their source text, to print if it fails.
  std::vector<Reading> sides;
};

enum class BlockId : std::uint8_t {
  Initial,
  Step,      ///< The only block in which Op::TimeStep is this step's; elsewhere it is the last one's.
  TimeStep,  ///< One f64 result: the least `time_step` entry, or NaN if any is NaN.
  Settle,    ///< Puts entries on walls through their rules, before fields are written out.
  Continue,  ///< One bool result if the recipe has `run.while`, else none.
  Diagnostics,
  Expect,
  Output,  ///< Fills the derived components that outputs show.
  Probes,  ///< The same for probes.
  /// Only for a library. From the present parameters: what the recipe makes of each parameter, and then of
  /// the cell count, low end and high end of each axis, and of the run's `start`, `until` and `steps`.
  Defaults,
  Check,      ///< The assertions of `check`. Its f64 results are what they show at `Program::asked_cell`.
  Notes,      ///< The notes of `check`.
  TimeSteps,  ///< Each `time_step` entry as an f64 result, if there are several.
  Unsettle,   ///< Follows Settle once the fields are read, and undoes it if later steps could tell.
  Refresh,    ///< Not for a plain run: works the fields with `equals` out again, after anything has been set.
};
constexpr std::array<std::string_view, 15> kBlockNames = {
    "initial", "step",     "time_step", "settle", "continue",   "diagnostics", "expect", "output",
    "probes",  "defaults", "check",     "notes",  "time_steps", "unsettle",    "refresh"};
constexpr int kBlockCount = kBlockNames.size();

/// Where entries lie, as profiles of one graph. Only parameters and tables can change them.
struct Geometry {
  Graph graph;
  /// For each stretched axis, the coordinates of its cells and of its faces.
  std::array<std::optional<std::array<Value, 2>>, kMaxAxes> stretched;
  /// Under a metric, the three components of each node's position in space.
  std::vector<Value> cartesian;
  /// Only for a start from another run: the volumes of cells, and then the areas of each axis's faces.
  std::vector<Value> measures;

  [[nodiscard]] bool is_stretched() const { return stretched[0] || stretched[1] || stretched[2]; }
  [[nodiscard]] bool is_plain() const { return cartesian.empty() && !is_stretched(); }
};

struct Program {
  std::string name;
  std::string description;
  int axes = 1;
  std::array<bool, kMaxAxes> periodic{};
  Type real = Type::Float64;  ///< Of grid values.
  bool strict = false;
  bool keeps_subnormals = false;    ///< On a processor too, as a GPU always does.
  bool shortens_last_step = false;  ///< Whether a run lands exactly on `until`.
  std::vector<Parameter> parameters;
  std::vector<Component> components;
  std::vector<Field> fields;
  std::vector<Table> tables;
  std::vector<PointSet> sets;
  std::vector<Extern> externs;
  LinkedCode linked;
  /// Whether each step begins by reading the probes. `simplify` clears it if that cannot be done.
  bool probes_in_step = false;
  std::vector<Site> sites;
  std::array<Block, kBlockCount> blocks;
  std::vector<LoopBody> loops;  ///< Each comes before any whose body repeats it.
  Geometry geometry;
  std::vector<Reading> diagnostics;
  std::vector<Expectation> expectations;
  std::vector<Note> notes;
  std::vector<std::string> time_steps;  ///< Where each `time_step` entry is written.
  /// If any site shows values, the first of a derived uniform int for each axis. While they hold a cell's
  /// indices plus 1, and not 0, BlockId::Check asserts nothing.
  int asked_cell = 0;

  Block& block(BlockId id) { return blocks[static_cast<int>(id)]; }
  [[nodiscard]] const Block& block(BlockId id) const { return blocks[static_cast<int>(id)]; }
};

/// Numbers the components of the program, and then those of each loop's body.
inline int first_component_of(const Program& program, int loop) {
  std::size_t first = program.components.size();
  for (int earlier = 0; earlier < loop; ++earlier) first += program.loops[earlier].components.size();
  return static_cast<int>(first);
}

using Extents = std::array<std::int64_t, kMaxAxes>;

struct FieldSource {
  int field = 0;
  std::filesystem::path file;
};

struct TableData {
  std::vector<std::int64_t> shape;
  std::vector<double> values;  ///< First subscript fastest.
};

/// A lookup has three indices, so the third runs over all of a table's further subscripts.
inline Extents folded_extents(const std::vector<std::int64_t>& shape) {
  Extents extents = {1, 1, 1};
  for (std::size_t k = 0; k < shape.size(); ++k) extents[std::min<std::size_t>(k, kMaxAxes - 1)] *= shape[k];
  return extents;
}

constexpr std::int64_t kDefaultMaxPasses = 1'000'000;

struct Problem {
  Extents cells = {1, 1, 1};
  std::array<double, kMaxAxes> low = {0, 0, 0};
  std::array<double, kMaxAxes> high = {1, 1, 1};
  std::vector<Scalar> parameters;
  std::vector<FieldSource> sources;
  std::vector<std::shared_ptr<const TableData>> tables;
  std::int64_t seed = 0;
  std::int64_t max_passes = kDefaultMaxPasses;               ///< Of one run of a `while` loop.
  std::vector<double (*)(const double* arguments)> externs;  ///< For the interpreter.
  double start = 0;
  std::optional<std::int64_t> steps;
  std::optional<double> until;

  [[nodiscard]] std::int64_t cell_count() const { return cells[0] * cells[1] * cells[2]; }
};

/// A false `assert`, or a loop that took too many passes.
struct Failure {
  int site = 0;
  std::int64_t step_count = 0;
  std::optional<Extents> cell;  ///< None if the condition is uniform.
  double value = 0;             ///< That its text shows, if Site::shows_value.
};

/// How many entries a value has along each axis.
constexpr Extents entries(const Extents& cells, const Offset& extra) {
  return {cells[0] + extra[0], cells[1] + extra[1], cells[2] + extra[2]};
}

/// Those of the grid that it has.
inline std::vector<int> axes_of(const Program& program, const Component& component) {
  std::vector<int> axes;
  for (int axis = 0; axis < program.axes; ++axis) {
    if (component.has_axis(axis)) axes.push_back(axis);
  }
  return axes;
}

/// As in "x, z".
inline std::string axis_names(const std::vector<int>& axes) {
  std::string text;
  for (const int axis : axes) text.append(text.empty() ? "" : ", ").append(kAxisNames[axis]);
  return text;
}

/// How many points it has, and then ones. With no set, the cells.
inline Extents extents_of(const Program& program, const Problem& problem, SetId set) {
  if (set == kNoSet) return problem.cells;
  const PointSet& points = program.sets[set - 1];
  return {points.table >= 0 ? problem.tables[points.table]->shape[0]
                            : problem.parameters[points.parameter].integer(),
          1, 1};
}

inline Extents entries(const Program& program, const Problem& problem, const Component& component) {
  Extents counts = entries(extents_of(program, problem, component.set), component.extra);
  for (int axis = 0; axis < kMaxAxes; ++axis) counts[axis] = component.has_axis(axis) ? counts[axis] : 1;
  return counts;
}

}  // namespace paraiso::vvm
