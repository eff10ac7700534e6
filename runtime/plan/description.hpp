// The tables in which generated code describes its schedule to the runtime.
#pragma once

#include <cstdint>
#include <new>

#include "runtime/interface.h"

namespace paraiso::device {
struct MarchInfo;
}

// NOLINTBEGIN(modernize-avoid-c-arrays): <array> and <span> would slow the compiling of every solver
namespace paraiso::runtime {

// What generated code for the processor is given.
struct Solver;
struct Tile;
struct View;

using Index = std::int64_t;
using Region = paraiso_box;

constexpr Index kCacheLine = 64;

template <class T>
class List {
 public:
  constexpr List() = default;
  template <int kSize>
  constexpr List(const T (&items)[kSize]) : items_(items), size_(kSize) {}
  constexpr List(const T* items, int size) : items_(items), size_(size) {}

  [[nodiscard]] const T* begin() const { return items_; }
  [[nodiscard]] const T* end() const { return items_ + size_; }
  [[nodiscard]] int size() const { return size_; }
  const T& operator[](int position) const { return items_[position]; }
  /// Of the first item that is equal to it, or else the size.
  [[nodiscard]] int position_of(const T& item) const {
    int position = 0;
    while (position < size_ && items_[position] != item) ++position;
    return position;
  }
  [[nodiscard]] bool contains(const T& item) const { return position_of(item) < size_; }

 private:
  const T* items_ = nullptr;
  int size_ = 0;
};

/// The entries from `low` to `n - 1 + high` along each axis.
struct Margins {
  int low[3];
  int high[3];

  bool operator==(const Margins&) const = default;
};

struct WindowShape {
  int values;
  int rows_back;
  int planes_back;
};

struct ArrayRead {
  int array;
  Margins footprint;    ///< Beyond the box that the kernel computes.
  Margins offsets;      ///< From the row that the sweep has reached.
  List<Margins> reach;  ///< The parts of the footprint on which its results depend.
};

/// Lets a kernel write row (j, k) of a result over row (j, k) - drift of an array that nothing reads later.
struct Replacement {
  int read;  ///< Which of its reads, or -1.
  int drift[3];
};

/// How to handle a kernel's accumulators, of which each thread has a set.
struct TotalsInfo {
  Index bytes;
  void (*start)(void* totals);
  void (*merge)(void* into, const void* from);
  void (*conclude)(const void* totals, void* uniforms);
};

template <class Totals, class Uniforms>
constexpr TotalsInfo kTotalsOf = {
    sizeof(Totals), [](void* totals) { new (totals) Totals; },
    [](void* into, const void* from) {
      static_cast<Totals*>(into)->merge(*static_cast<const Totals*>(from));
    },
    [](const void* totals, void* uniforms) {
      static_cast<const Totals*>(totals)->conclude(*static_cast<Uniforms*>(uniforms));
    }};

struct KernelInfo {
  int phase;      ///< To which paraiso_time_parts adds a pass that starts with it.
  int extra[3];   ///< It covers n + extra entries along each axis.
  int block[3];   ///< The rows and planes that one row loop covers.
  Margins reach;  ///< Of its row loops, beyond the tile.
  bool ends_stage;
  bool reduces;
  bool may_fail;   ///< If so, it must see each of a tile's own cells, and no entry that holds rubbish.
  int first_loop;  ///< The number that the loop timers give its first row loop, or -1.
  int loop_count;
  Index width;  ///< If not 0, its code has the pitch for rows of this length, and takes no longer ones.
  List<WindowShape> windows;
  List<ArrayRead> reads;
  List<int> writes;
  List<Replacement> replacements;  ///< One for each write.
  /// Visits the planes (rows, with fewer than three axes) from `begin` up to `end`.
  void (*sweep)(const Solver&, const void* uniforms, const Tile&, Index begin, Index end);
  const device::MarchInfo* march;  ///< On a GPU, in place of `sweep`.
  const TotalsInfo* totals;        ///< If it reduces.
  bool samples;                    ///< It visits only the points in each cell, and must see each cell once.
};

/// Bytes from one value to the next in a window's row, for a tile of this width. It avoids multiples of many
/// lines, which would put equal entries in the same cache set.
constexpr Index window_pitch(const KernelInfo& kernel, Index real_bytes, Index width) {
  const auto lines = [&](Index entries) { return (entries * real_bytes + kCacheLine - 1) / kCacheLine; };
  const Index count =
      lines(-kernel.reach.low[0]) + lines((kernel.width > 0 ? kernel.width : width) + kernel.reach.high[0]);
  return (count % 8 == 0 ? count + 1 : count) * kCacheLine;
}

enum class Bound : int { Wrap, Wall, Ghost };

struct FillInfo {
  Bound bound;
  int axis;
  int extra;
  int depth;  ///< Its rules read no more than this many entries in from a wall.
  Margins box;
  bool timeless;      ///< On the same array, it would always give the same.
  bool follows_rows;  ///< It may act on each row as soon as the kernel before it has written it.
  List<int> arrays;   ///< Its own, and then any others that its rules read.
  /// Along its axis, it acts on what the region holds of the ghosts or of the entries on the walls.
  void (*run)(const Solver&, const void* uniforms, const View*, const Region&);
  int rules;  ///< On a GPU, the number of its rules in place of `run`.
};

struct RoutineInfo;

struct RepeatInfo {
  const RoutineInfo* body;
  int condition;  ///< Which of the uniform fields.
  int site;
};

/// Generated scalar code that acts on a box.
struct BoxWork {
  int axis;  ///< Along which one thread must take whole lines, or -1.
  List<int> arrays;
  void (*run)(const Solver&, const void* uniforms, const View*, const Region&);
  int rules;  ///< On a GPU, its number in place of `run`.
};

/// Computes the entries of some profiles.
struct TabulateInfo {
  int axes;  ///< A bit for each that they have.
  Margins box;
  bool is_timeless;    ///< It gives the same until a parameter, a table or a fixed field is set.
  bool writes_fields;  ///< If not, a rank needs only the entries that it holds of arrays.
  BoxWork work;
};

/// Reduces an array into a profile, which all ranks get.
struct CollectInfo {
  enum class Kind : int { Sum, Least, Greatest, Histogram };
  Kind kind;
  int array;
  int weights;  ///< Of a histogram, whose `array` holds the bins.
  int profile;
};

/// A scan or a slide, on the entries inside the grid.
struct LinesInfo {
  int extra[3];
  int results;  ///< How many of the work's first arrays it writes. A scan finds its first values in them.
  bool starts_high;
  BoxWork work;
};

/// A routine for the coarser grids, each of which has arrays of its own under the same numbers.
struct LevelInfo {
  const RoutineInfo* routine;
  List<int> arguments;
  List<int> results;
  bool interpolates;  ///< If so, the results have their first ghosts at walls.
};

/// Takes arrays down to the next coarser grid, runs a routine there, and brings its results up.
struct DescentInfo {
  int level;  ///< Which LevelInfo.
  List<int> arguments;
  List<int> results;
};

/// The entries that a point reads or feeds. The last two have a bit for each axis.
struct StencilInfo {
  int width;
  int staggered;
  int extrapolated;
};

/// Generated scalar code for each point of a set, and what the runtime does with its results.
struct PointWorkInfo {
  enum class Kind : int { Locate, Sample, Deposit, Sum, Least, Greatest, Write };

  Kind kind;
  int set;
  bool rests;             ///< Its points lie where they did, until anything is set.
  BoxWork work;           ///< The x of its region counts this rank's points.
  List<ArrayRead> reads;  ///< For each of the work's arrays, from a point's cell.
  List<int> operands;  ///< The point arrays that it has filled with charges, or with bins and what they sum.
  int profile;         ///< That a reduction fills.

  StencilInfo stencil;  ///< These four are a deposit's.
  int sparse;           ///< Which SparseRows.
  List<int> densities;  ///< For each operand, the point array with a value for each of those entries.
  BoxWork gathering;    ///< The x of its region counts those.
};

struct Task {
  enum class Kind : int { Evaluate, Kernel, Fill, Copy, Repeat, Collect, Lines, Descent, Points };

  Kind kind;
  void (*evaluate)(Solver&, void* uniforms);
  int scalar_task;  ///< On a GPU, uniform work has a number in place of a function.
  const KernelInfo* kernel;
  const FillInfo* fill;
  const RepeatInfo* repeat;
  int from;  ///< These two are the arrays of a copy.
  int to;
  const TabulateInfo* tabulate;  ///< Uniform work may be this, in place of a function.
  const CollectInfo* collect;
  const LinesInfo* lines;
  const DescentInfo* descent;
  /// As uniform work, it comes ahead of its pass, but a write comes last. As a kernel, it can join a pass.
  const PointWorkInfo* points;

  /// Whether it needs all earlier work done on the whole grid, and so ends a pass.
  [[nodiscard]] bool stands_alone() const { return kind >= Kind::Repeat; }
};

struct RoutineInfo {
  List<Task> tasks;
  List<int> renaming;  ///< At the end, array a becomes what array `renaming[a]` was.
  List<int> kept;      ///< The arrays that hold its components, after that.
  List<int> own;       ///< Of a loop or a level: all the arrays that it uses. It must leave the others alone.
  int result_count;
  bool changes_fields;
  bool in_step;   ///< It is the step, the step in full, or a loop or a level that they run.
  bool fuses;     ///< Whether a pass may take more than one of its kernels.
  bool may_fail;  ///< In a kernel or a fill.
  Margins extra;  ///< The most that any of its components has.
  /// If not null, its one kernel takes `SolverState::steps_at_once` steps in place.
  const RoutineInfo* ensemble;
  /// If not null, this step only guesses that no rare condition holds, and keeps the components' arrays until
  /// its renaming. Its last result is not 0 if the guess was wrong, and that routine must then take the step.
  const RoutineInfo* in_full;
  Index uniform_bytes;
};

/// Arrays of reals, and arrays of ints and bools. Those of one pool have equal strides, so they can swap.
enum class Pool : int { Real, Int };

enum class Layout : int { Soa, Aos, Aosoa, Folded };

struct ComponentInfo {
  bool uniform;
  bool is_real;
  int extra[3];
  int profile = -1;  ///< That holds it, if no array does.
  int points = -1;   ///< The same for a point array.
};

/// A small table, of which each rank has a whole copy.
struct ProfileInfo {
  enum class Kind : int { Plain, Layers, Bins };
  Kind kind;
  Pool pool;  ///< Bins are doubles in either precision.
  int axes;   ///< A bit for each that it has.
  int extra[3];
  bool has_slots;  ///< One copy for each step of a time block.
  int count;       ///< Of bins.
  int wall_axis;
  bool is_at_high_wall;
};

struct ArrayInfo {
  Pool pool;
  int position;    ///< In its pool, where neighbours are interleaved. Negative for an array that is unused.
  bool is_spared;  ///< Only the step uses it, and not if that works in place.
};

struct TableInfo {
  Pool pool;
  int rank;
};

/// One of the two says how many points it has.
struct PointSetInfo {
  int table;
  int parameter;
};

/// Set s has the first arrays from s * kArraysOfSet on: its points' numbers, and along each axis their cells
/// and then their offsets from those.
constexpr int kArraysOfSet = 7;
/// The steps for which the engine keeps what probes have read.
constexpr int kTraceSlots = 64;

struct PointArrayInfo {
  enum class Kind : int { Field, Temporary, Scratch, Density, Trace };

  Kind kind;  ///< The first two move with their points.
  int set;
  Pool pool;
  bool has_slots;  ///< One copy for each step of a time block, or kTraceSlots of a trace.
};

struct Description {
  int axes;
  int real_bytes;
  bool flush_subnormals;
  Layout layout;
  int interleaved[2];  ///< Arrays per allocation, by pool.
  int fold;            ///< Rows that are interleaved entry by entry.
  Margins margins;
  bool periodic[3];
  bool slides[3];  ///< Ranks cannot share such an axis.
  int parameter_count;
  int phase_count;          ///< For paraiso_time_parts.
  int loop_count;           ///< For the loop timers.
  int uniform_field_count;  ///< One for each component, and for each of the loops' bodies'.
  List<ComponentInfo> components;
  List<TableInfo> tables;
  List<ArrayInfo> arrays;
  List<ProfileInfo> profiles;
  /// One for each block, and last the one that fills the ghosts that a step expects from the step before.
  List<RoutineInfo> routines;
  List<LevelInfo> levels;
  bool evens_spacings;  ///< Whether lengths of the domain tell the shape of a cell, for coarser grids.
  int initial_block;
  int step_block;
  int time_step_block;
  bool time_step_stands_apart;  ///< Whether its block must run before every step.
  List<PointSetInfo> point_sets;
  List<PointArrayInfo> point_arrays;
  int sparse_count;  ///< The first of them list each set's points.
  int probes_block;
  bool probes_in_step;  ///< Whether each step begins by reading them.

  [[nodiscard]] const RoutineInfo& step_routine() const { return routines[step_block]; }
  [[nodiscard]] bool is_step(const RoutineInfo& routine) const {
    return &routine == &step_routine() || &routine == step_routine().in_full;
  }
  [[nodiscard]] const RoutineInfo& refill_routine() const { return routines[routines.size() - 1]; }

  /// The profile that holds a component, or -1 if an array does, or if `array` is no component's.
  [[nodiscard]] int profile_of(int array) const {
    return array < components.size() ? components[array].profile : -1;
  }
  [[nodiscard]] Index entry_bytes(Pool pool) const { return pool == Pool::Real ? real_bytes : 4; }
  /// Bytes from one entry of a row to the next.
  [[nodiscard]] Index entry_stride(Pool pool) const {
    return (layout == Layout::Aos ? interleaved[static_cast<int>(pool)] : fold) * entry_bytes(pool);
  }
  [[nodiscard]] Index widest_stride() const {
    return entry_stride(entry_stride(Pool::Real) < entry_stride(Pool::Int) ? Pool::Int : Pool::Real);
  }
  [[nodiscard]] Index reals_per_line() const { return kCacheLine / real_bytes; }
  /// The axis along which tiles are swept, a slab at a time: a plane in three dimensions, and else a row.
  [[nodiscard]] int slab_axis() const { return axes == 3 ? 2 : 1; }
};

/// Defined by generated code, and read only where a solver is created.
extern const Description kDescription;

}  // namespace paraiso::runtime

namespace paraiso::device {
extern const runtime::Description kDescription;
}
// NOLINTEND(modernize-avoid-c-arrays)
