// The steps by which make_schedule turns a block into a routine, in the order in which they run.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "vvm/schedule/kernels/rarity.hpp"
#include "vvm/schedule/point_work.hpp"
#include "vvm/schedule/profiles.hpp"
#include "vvm/schedule/schedule.hpp"

namespace paraiso::vvm {

/// The step, with work moved from the head of the next step to its tail, where the data is in the cache.
struct RotatedStep {
  /// Its result, if it has one, is the next time step. It finds the x ghosts of `carried` components
  /// filled, and leaves them so.
  Block step;
  Block refill;  ///< Fills those ghosts, for the first step.
  std::vector<bool> carried;
  /// It can fail, so it must not be evaluated for a step that never comes.
  bool time_step_stands_apart = false;
};
[[nodiscard]] RotatedStep rotate_step(const Program& program);

/// The step as it is where no rare condition holds, if some of those read their neighbours' flags, which
/// makes kernels reach further and keep more. Its last result counts the cells where the guess is wrong.
///   before:  g = select(rarely(or(c, c@1)), h, f);  u = sub(g@1, g)
///   after:   u = sub(f@1, f);  result = grid_sum(c)
[[nodiscard]] std::optional<Block> guess_step(const Program& program, const Block& step);

/// A routine whose arrays are each made once, by one task.
struct Draft {
  std::vector<Task> tasks;
  std::vector<Tabulate> profile_writes;
  std::vector<Type> arrays;                 ///< The components' come first.
  std::vector<ArrayId> final_arrays;        ///< For each component, the array that holds it at the end.
  std::map<ArrayId, ArrayId> fill_sources;  ///< For the array of each fill, the array of its operand.

  std::set<std::string> groups;
  bool keeps_start = false;  ///< The components' arrays must end as they began, but for their ghosts.

  ArrayId add_array(Type type) {
    arrays.push_back(stored_type(type));
    return static_cast<ArrayId>(arrays.size()) - 1;
  }
};

/// For the blocks that a block runs.
struct InnerSchedulers {
  /// Schedules the body of a Repeat node, and gives the types of its arrays.
  std::function<Routine(const Node& repeat, std::vector<Type>& arrays)> loop;
  /// The task for a Descend node, with 0 in place of each array.
  std::function<Descent(NodeId descend)> descent;
};

/// Cuts a block into kernels at its bounds, reductions and uniform loops. A costly value that several kernels
/// need is stored by the first.
[[nodiscard]] Draft cut_into_tasks(const Routine& routine, const Plan& plan, int axes,
                                   RoutineProfiles profiles, RoutinePoints points,
                                   const InnerSchedulers& inner);

/// Whether the bound's ghosts follow from its own operand and the parameters alone.
[[nodiscard]] bool is_timeless(const Graph& graph, NodeId bound);

/// Puts work that only one side of some selects needs under a test of whether any lane takes that side.
///   before:  a = sqrt(u);  b = select(c, a, u)
///   after:   a = 0;  if any(c): a = sqrt(u);  b = select(c, a, u)
void skip_branches(const Graph& graph, const Rarity& rarity, RowLoop& row_loop);

/// Moves work from a window's readers into its maker, where fewer values are then stored and loaded.
///   before:  a, b, c -> window;  left = f(a, b, c)@-1
///   after:   f(a, b, c) -> window
/// Work that has `rare_copies` stays where it is.
void hoist_into_makers(const Graph& graph, const std::vector<int>& rare_copies,
                       std::vector<RowLoop>& row_loops);

/// Whether one loop could do the work of both, as far as this load of the maker's window goes.
[[nodiscard]] bool may_jam(const RowLoop& maker, const RowLoop& reader, const Instruction& load);

/// Splits each row loop whose values share no work and go to different readers, so that each part can be
/// jammed into its reader.
void split_by_reader(std::vector<RowLoop>& row_loops);

/// Puts values that are read equally far back in one ring, so that none is held for longer than it must be.
void lay_out_windows(const Graph& graph, Kernel& kernel);

/// Lets each fill work in the array of its operand where that destroys nothing, and else in a copy.
void fill_in_place(const Graph& graph, const std::vector<bool>& carried, Draft& draft);

/// Moves fills along x into the kernel that has just written their rows.
void fold_row_fills(const Graph& graph, Draft& draft);

/// Shares arrays by liveness, adding to `arrays` as needed. Returns the routine's renaming.
[[nodiscard]] std::vector<ArrayId> share_arrays(Draft& draft, std::vector<Type>& arrays);

/// Pairs each result with an array that it may overwrite: the one that it shares, or if `drifts` any that its
/// kernel is the last to read. Row (j, k) can take the place of a row whose readers all lie before it.
///   before:  array 1 = f(array 0 @(0,-1), array 0 @(0,1))
///   after:   the same, and row j of array 1 may replace row j - 1 of array 0
void find_replacements(Routine& routine, const std::vector<Type>& arrays, bool drifts);

/// The arrays that no routine needs, if all that the step writes replaces something.
[[nodiscard]] std::set<ArrayId> spared_arrays(Schedule& schedule);

/// The kernel's row loops, each alone, or with `jams` together with those that work for it alone. Their loads
/// then overlap its arithmetic, and their newest row stays in registers.
[[nodiscard]] std::vector<VectorLoop> vector_loops_of(const Kernel& kernel, bool jams);

/// A processor overlaps only so many instructions, and follows only so many streams. So this cuts a loop by
/// the arrays that it reads, by length and by latency, where few values cross. Each piece has its own rare
/// branches.
void cut_into_pieces(const Graph& graph, const Rarity& rarity, const Cutting& cutting, VectorLoop& loop);

/// Nothing unless each cell's step depends on that cell alone.
[[nodiscard]] std::optional<Kernel> ensemble_kernel(const Routine& step, const Plan& plan);

/// Sums of what is nearly always zero that no kernel needs, and the uniforms that follow from them. They can
/// wait for the last kernel, and should: a reduction ends a pass, and is a meeting of all ranks.
[[nodiscard]] std::vector<bool> find_rare_counts(const Block& block, Components components,
                                                 const Rarity& rarity);

/// A block's kernels are numbered by their phases.
struct Timing {
  std::vector<int> ready;                     ///< By node: the first that could compute it.
  std::vector<std::pair<NodeId, int>> roots;  ///< What each must give.
  std::vector<bool> is_costly;  ///< By node: dearer than a store and a load, and not stored anyway.
};

/// Values that only a later kernel needs, but which the first that can should compute and store. Those are
/// rare flags, and values such as a divergence, for which the later one would need the earlier one's windows.
[[nodiscard]] std::vector<bool> find_early_values(const Graph& graph, const Rarity& rarity,
                                                  const Timing& timing);

}  // namespace paraiso::vvm
