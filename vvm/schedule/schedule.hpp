// A schedule: how a program runs under a plan, as plain data. Only a GPU's marches are decided later.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "runtime/plan/description.hpp"
#include "vvm/graph/program.hpp"
#include "vvm/plan.hpp"

namespace paraiso::vvm {

/// A full-grid array. When a block's routine starts and ends, array c holds component c.
using ArrayId = int;

/// An earlier instruction of the same body, or else a uniform node.
struct Operand {
  int instruction = -1;
  NodeId uniform = -1;
};

/// A value is Carried from one piece of a loop to a later one.
enum class Storage : std::uint8_t { None, Array, Window, Reduction, Check, Carried, Profile, Points };

struct Location {
  Storage storage = Storage::None;
  /// The array, the row loop that makes the value, the node that reduces or checks, the slot, the profile or
  /// the point array. A deposit is loaded as a profile is, from a point array.
  int index = 0;
  int row = 0;       ///< Which of that row loop's values, or a deposit's SparseRows.
  AxisSet axes = 0;  ///< These two are a profile's.
  bool has_slots = false;
};

/// A `while` loop in a body is: a Start for each variable, an Open, the work of a pass, an Update for each
/// variable, and a Close. A branch is: a Blank for each value that it gives, its tests, an If, its work, an
/// Assign for each value, and an EndIf.
enum class Role : std::uint8_t {
  Plain,
  Start,      ///< From the first value. The first Start of a loop is its condition.
  Open,       ///< Of the Loop node. Its operand is the condition.
  Update,     ///< Its operands are the variable and its next value. All take effect at the Close.
  Close,      ///< Its operand is the Open.
  Blank,      ///< A variable, which stays zero if the branch is skipped.
  WhereTrue,  ///< A test of its operand.
  WhereFalse,
  If,      ///< The branch is taken if any of its tests passes.
  Assign,  ///< Its operands are the variable and its value.
  EndIf,
};

constexpr ArrayId kNoArray = -1;

/// Gives one entry of a node: by a load, or, with Storage::None, by the node's own operation.
struct Instruction {
  NodeId node = 0;
  Location from;
  Offset offset;  ///< From the row loop's position to the entry that is loaded or computed.
  std::array<Operand, kMaxOperands> operands{};
  Role role = Role::Plain;
  ArrayId source = kNoArray;  ///< What a Lookup or Slice reads, if that is an array.
  int collected = -1;         ///< The same, if it is a profile.
  Box needed;            ///< Of an Open, a test or a Call: the entries that count. Others can hold anything.
  bool is_rare = false;  ///< It is part of a branch that is hardly ever taken, from the If on.
};

using Body = std::vector<Instruction>;

struct Output {
  Operand value;
  Location to;
  Offset offset;       ///< Not zero only in a loop that covers several rows.
  bool waits = false;  ///< It may overwrite what its own loop reads, so it is stored after every load.
};

/// A ring of rows. It holds the values of a kernel that are read so far back.
struct Window {
  int values = 0;
  int rows_back = 0;
  int planes_back = 0;
  bool is_skewed = false;
};

struct WindowPlace {
  int window = 0;
  int position = 0;
};

/// One loop along a row. All those of a kernel visit row (j, k) in turn before any goes on to the next.
/// One runs ahead of its readers by computing at an offset, so it reads windows only at rows
/// that have been visited, and its box ends where the tile does in y and z.
struct RowLoop {
  std::string name;
  Box box;  ///< Relative to the tile.
  Body body;
  std::vector<Output> outputs;
  std::vector<WindowPlace> kept;  ///< Where each value is that it keeps for later loops.
  /// Its vectors may start where the kernel's widest loop does, and not at a multiple of their length, so
  /// that the few entries beyond both ends of a row cost one vector and not two.
  bool is_skewed = false;
};

/// What a processor runs for a row loop, or for several that are jammed into one.
struct VectorLoop {
  /// Of the kernel's row loops. On the rows before the last one's box, the others run alone.
  std::vector<int> members;
  RowLoop whole;
  bool is_blocked = false;
  std::vector<RowLoop> pieces;  ///< None if it is not cut.
  int slots = 0;                ///< For the values that they carry.
  int strip = 0;                ///< With 0, each piece runs one vector behind the piece before.

  [[nodiscard]] std::span<const RowLoop> bodies() const {
    return pieces.empty() ? std::span(&whole, 1) : pieces;
  }
};

/// Applies a wrap, wall or ghost node to an array, in place.
struct Fill {
  NodeId bound = 0;
  ArrayId array = 0;
  Box box;
  std::array<Body, 2> rule_bodies;  ///< Low side, high side. A wrap has none.
  std::array<Operand, 2> rules;
  int depth = 0;              ///< How many entries in from a wall its rules read.
  bool timeless = false;      ///< Its rules depend on its own array and the parameters alone.
  bool follows_rows = false;  ///< It is one of a kernel's `row_fills`.
  const runtime::FillInfo* info = nullptr;
};

/// Skewed tiles may write row (j, k) of one array over row (j, k) - drift of another.
struct Replacement {
  ArrayId written = 0;
  ArrayId read = 0;
  Offset drift;
};

/// One sweep over the grid. A solver may run several in one pass over memory.
struct Kernel {
  bool ends_stage = true;  ///< If not, it only stores a group of values for a later kernel of its stage.
  Offset extra;            ///< It covers n + extra entries along each axis.
  std::vector<RowLoop> row_loops;  ///< Only the last writes arrays and reduces.
  /// For a kernel of one loop, the same on `block` rows and planes at once, so that they share loads.
  std::optional<RowLoop> blocked;
  Offset block = {{1, 1, 1}};   ///< Along x, how many vectors each loop has in flight.
  bool is_folded = false;       ///< In its blocked loop, the lanes of a vector lie along y.
  bool shuffles = false;        ///< Neighbours along x come out of aligned vectors, if a loop reads several.
  bool looks_ahead = false;     ///< Its loops fetch the rows that later ones will be the first to touch.
  bool repeats = false;         ///< Each vector takes all the steps of a time block before it is stored.
  std::vector<Fill> row_fills;  ///< Fills along x, made while each finished row is still in the cache.
  int number = 0;               ///< From 1, over a block's routine and the loops in it.
  std::vector<Replacement> replacements;
  std::vector<Window> windows;
  int width = 0;  ///< The longest row that they are laid out for, or 0 for whatever a tile has.
  std::vector<VectorLoop> vector_loops;  ///< In the order in which they run. A GPU has none.
  const runtime::KernelInfo* info = nullptr;

  /// The vector loops that do nearly all of its rows.
  [[nodiscard]] std::span<const VectorLoop> main_loops() const {
    return std::span(vector_loops).subspan(blocked && !vector_loops.empty() ? 1 : 0);
  }
  /// As knobs have it, such as `2.flux`. Loops of one name in one kernel share their knobs.
  [[nodiscard]] std::string name_of(const VectorLoop& loop) const {
    return std::to_string(number) + "." + row_loops[loop.members.back()].name;
  }
};

struct Copy {
  ArrayId from = 0;
  ArrayId to = 0;
};

/// Computes uniform nodes, in order. Reductions are not among them: kernels give those.
struct Evaluate {
  Body body;
};

struct Routine;

/// Runs a loop's body for as long as the body's first component is true.
struct Repeat {
  NodeId node = 0;
  /// Which array stands for each of the body's. Those of its grid components hold their starting values, and
  /// the rest are scratch. Once the schedule is made, the body's tasks use these numbers too.
  std::vector<ArrayId> arrays;
  std::vector<Routine> body;  ///< Just one.
};

/// Computes profiles that have the same axes, an entry at a time.
struct Tabulate {
  AxisSet axes = 0;
  Box box;
  bool is_timeless = false;
  bool writes_fields = false;
  Body body;
  std::vector<Output> outputs;
};

/// Fills a profile from the arrays of its node's operands.
struct Collect {
  NodeId node = 0;
  std::vector<ArrayId> arrays;
  int profile = 0;
};

/// A Scan or a Slide. The `values` are a scan's next ones, or how far a slide goes.
struct Lines {
  NodeId node = 0;
  Body body;
  std::vector<Operand> values;
  std::vector<ArrayId> results;  ///< A scan finds its first values in them.
  ArrayId slid = kNoArray;
};

/// Runs a level on the next coarser grid.
struct Descent {
  NodeId node = 0;
  int level = 0;                   ///< Among the schedule's.
  int first_argument = 0;          ///< Counting as Routine::first_component does.
  std::vector<ArrayId> arguments;  ///< With kNoArray for a uniform one.
  std::vector<ArrayId> results;
};

/// Scalar work for each point of a set.
struct PointWork {
  using Kind = runtime::PointWorkInfo::Kind;
  /// It stands alone, is done with the uniform work, can join a pass as a kernel does, or ends its routine.
  enum class Turn : std::uint8_t { Alone, Ahead, InPass, Last };

  Kind kind = Kind::Write;
  Turn turn = Turn::Alone;
  SetId set = kNoSet;
  bool rests = false;
  Body body;
  std::vector<Output> outputs;  ///< To point arrays, or checks.
  std::vector<int> operands;    ///< The arrays among those that are deposited or reduced.
  int profile = 0;              ///< That a reduction fills.

  NodeId spot = -1;                            ///< Of a sample or a deposit.
  std::array<Operand, kMaxAxes> cell, offset;  ///< These two are in `body`.
  Body taps;                                   ///< What a sample computes at each entry that it reads.
  std::vector<Output> samples;                 ///< From `taps`, to point arrays.
  int sparse = 0;
  std::vector<int> densities;
};

using Task = std::variant<Evaluate, Kernel, Fill, Copy, Repeat, Tabulate, Collect, Lines, Descent, PointWork>;

/// Whether it needs all earlier work done on the whole grid.
[[nodiscard]] inline bool stands_alone(const Task& task) {
  if (const auto* work = std::get_if<PointWork>(&task)) return work->turn == PointWork::Turn::Alone;
  return std::holds_alternative<Repeat>(task) || std::holds_alternative<Collect>(task) ||
         std::holds_alternative<Lines>(task) || std::holds_alternative<Descent>(task);
}

struct Routine {
  std::string name;
  Block block;
  std::vector<Task> tasks;
  std::vector<Tabulate> profile_writes;  ///< They come last, after the uniform fields have been written.
  /// At the end, array a becomes what array `renaming[a]` was. So `old = u` moves no data.
  std::vector<ArrayId> renaming;
  std::vector<Component> components;  ///< That the block reads and writes.
  int first_component = 0;            ///< Counting the program's, and then those of each loop.
  /// Of a loop or a level: the array that stands for each of its own. Those of its components come first.
  std::vector<ArrayId> own_arrays;
  std::vector<int> point_arrays;  ///< For each component, or -1.
  bool is_level_of_step = false;
  bool interpolates = false;  ///< As a level's LoopBody has it.
  /// For a step that shifts nothing: all of it as one kernel, which works in place and can take many steps
  /// while its values stay in registers.
  std::optional<Kernel> ensemble;
  /// If it has one, this step only guesses that no rare condition holds, and leaves the components' arrays as
  /// they were. Its last result is not 0 if the guess was wrong, and that routine must then take the step.
  std::vector<Routine> in_full;
  const runtime::RoutineInfo* info = nullptr;
};

struct Schedule {
  /// One for each BlockId, and then the one that restores the ghosts that a step leaves for the next.
  std::vector<Routine> routines;
  std::vector<Routine> levels;  ///< Each comes after any other that it runs.
  /// Whether each step must be preceded by the time step's routine. If not, either the time step is constant
  /// or the step's result is the next one.
  bool time_step_stands_apart = false;
  std::vector<Type> arrays;  ///< Bools are held as Int32. The entries of uniform components are unused.
  std::vector<runtime::ProfileInfo> profiles;  ///< Those of fields come first.
  std::vector<runtime::PointArrayInfo> point_arrays;
  int sparse_count = 0;
  std::set<ArrayId> spared;      ///< Those that get no memory, because the step works in place.
  std::set<std::string> groups;  ///< Of the step.
  Box margin;                    ///< The entries that every array must have.
  /// The schedule as the runtime sees it, but for the generated functions. It owns each `info`.
  std::shared_ptr<const runtime::Description> description;

  [[nodiscard]] const Routine& routine(BlockId id) const { return routines[static_cast<int>(id)]; }
};

/// Not with a `while`, or with a branch that is not rare.
[[nodiscard]] bool is_cuttable(const Body& body);
[[nodiscard]] bool has_loop(const Body& body);
/// The same, outside rare branches.
[[nodiscard]] bool usually_loops(const Body& body);
[[nodiscard]] bool has_branch(const Body& body);
[[nodiscard]] inline bool is_straight(const Body& body) { return !has_loop(body) && !has_branch(body); }
/// Whether each of its results is stored as soon as it is known, and not at the end of a turn.
[[nodiscard]] bool stores_early(const RowLoop& loop);
/// Those of the If at `position`.
[[nodiscard]] std::span<const Instruction> tests_of(const Body& body, int position);
/// The most entries that any of its components has.
[[nodiscard]] Box extra_of(const Routine& routine);

/// Why each of a routine's kernels must end on the whole grid before the next starts, if that is so.
[[nodiscard]] std::optional<std::string_view> barrier_in(const Routine& routine);

/// Visits the kernels of a routine and of the loops in it, in order, each with its own routine.
void for_each_kernel(const Routine& routine, const std::function<void(const Routine&, const Kernel&)>& visit);

/// What a step's schedule leaves to the knobs.
struct PlanLimits {
  int stages = 0;
  int fusable_stages = 0;  ///< The most in a row that no reduction separates.
  bool reduces = false;
  bool blocks_rows = false;  ///< Whether it has a kernel that `unroll` can block along y and z.
  int longest_loop = 0;      ///< In instructions, of the row loops that can be cut.
  int longest_uncuttable = 0;
  int branches = 0;  ///< That may be skipped. The step in full is one.
  bool has_windows = false;
  std::set<std::string> loops;  ///< As knobs name them.
  bool chains = false;  ///< Whether a `while` or an ensemble's steps make each vector wait for itself.
};
[[nodiscard]] PlanLimits limits_of(const Schedule& schedule);

/// Whether rows start on cache lines and hold one array alone, as stores past the cache need.
[[nodiscard]] bool has_plain_rows(const Program& program, const Plan& plan);

/// The most shared memory that any GPU gives a block, less some room for uniform values.
constexpr int kMostSharedBytes = 223 << 10;

/// Why the plan cannot apply to the program, if it cannot. `schedule` is the plan's own.
[[nodiscard]] std::optional<std::string> why_illegal(const Program& program, const Schedule& schedule,
                                                     const Plan& plan, int shared_bytes = kMostSharedBytes);

/// Whether it has `at` on a grid value, which finds entries by their strides.
[[nodiscard]] bool looks_up_grid(const Program& program);

/// The axes along which anything slides.
[[nodiscard]] AxisSet slid_axes(const Program& program);
/// Why the program needs a single rank, if it does.
[[nodiscard]] std::optional<std::string> why_single_rank(const Program& program);

/// `program` has been simplified.
[[nodiscard]] Schedule make_schedule(const Program& program, const Plan& plan);

/// Gives each kernel its vector loops, in place of any that it has. It is the last step of `make_schedule`,
/// and the only one that `cutting` and `loop_knobs` affect.
void arrange_vector_loops(Schedule& schedule, const Plan& plan);

[[nodiscard]] constexpr Type stored_type(Type type) { return type == Type::Bool ? Type::Int32 : type; }

enum class Access : std::uint8_t { Read, LookUp, Write, Update };

/// Visits each mention of an array in a task, to note or rename it. It does not enter a Repeat's body.
void for_each_array(Task& task, const std::function<void(ArrayId&, Access)>& visit);

}  // namespace paraiso::vvm
