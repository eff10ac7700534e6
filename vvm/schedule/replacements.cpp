#include <algorithm>

#include "vvm/schedule/kernels/body.hpp"
#include "vvm/schedule/steps.hpp"

namespace paraiso::vvm {
namespace {

/// More results than this would be spilled while they wait for the end of the loop.
constexpr int kMostHeldResults = 8;
/// In instructions. Such a loop is compiled twice, for whole vectors and for the ends of a row.
constexpr std::size_t kLongestEarlyStoringLoop = 400;

bool is_read_after(Routine& routine, std::size_t position, ArrayId array) {
  const int components = static_cast<int>(routine.components.size());
  if (!routine.in_full.empty() && array < components) return true;
  while (++position < routine.tasks.size()) {
    std::optional<Access> first;
    for_each_array(routine.tasks[position], [&](ArrayId& each, Access access) {
      if (each == array && !first) first = access;
    });
    if (first) return *first != Access::Write;
  }
  return std::ranges::find(routine.renaming, array) - routine.renaming.begin() < components;
}

/// For each array that the kernel reads, the lowest offsets at which it does.
std::map<ArrayId, Offset> lowest_reads(const Kernel& kernel) {
  std::map<ArrayId, Offset> lowest;
  for (const RowLoop& row_loop : kernel.row_loops) {
    for (const Instruction& load : row_loop.body) {
      if (load.from.storage != Storage::Array) continue;
      const Offset low = row_loop.box.low + load.offset;
      Offset& known = lowest.try_emplace(load.from.index, low).first->second;
      known = -greatest(-known, -low);
    }
  }
  return lowest;
}

/// The offsets along x at which a loop reads the rows that it overwrites.
std::set<int> reads_of_overwritten(const Kernel& kernel, const Replacement& replacement) {
  std::set<int> offsets;
  for (const Instruction& load : kernel.row_loops.back().body) {
    const Offset gap = load.offset + replacement.drift;
    if (load.from.storage == Storage::Array && load.from.index == replacement.read &&
        gap[1] < kernel.block[1] && gap[2] < kernel.block[2])
      offsets.insert(load.offset[0]);
  }
  return offsets;
}

void add_replacement(Kernel& kernel, Replacement replacement) {
  // Entries to the left of a vector have been overwritten by then.
  std::set<int> offsets = reads_of_overwritten(kernel, replacement);
  for (; !offsets.empty() && *offsets.begin() < 0; offsets = reads_of_overwritten(kernel, replacement))
    ++replacement.drift[1];
  kernel.replacements.push_back(replacement);
  const auto mark = [&](RowLoop& row_loop) {
    for (Output& output : row_loop.outputs) {
      if (output.to.storage == Storage::Array && output.to.index == replacement.written)
        output.waits = !offsets.empty();
    }
  };
  mark(kernel.row_loops.back());
  if (kernel.blocked) mark(*kernel.blocked);
}

std::vector<ArrayId> results_of(const Kernel& kernel) {
  std::vector<ArrayId> arrays;
  for (const Output& output : kernel.row_loops.back().outputs) {
    if (output.to.storage == Storage::Array) arrays.push_back(output.to.index);
  }
  return arrays;
}

int position_of(const RowLoop& loop, ArrayId result) {
  return std::ranges::find_if(loop.outputs,
                              [&](const Output& output) {
                                return output.to.storage == Storage::Array && output.to.index == result;
                              })
      ->value.instruction;
}

/// How many instructions lie between the last use of an array and a result. If that comes later, the result
/// may have to wait in a register, which counts as further than any.
int distance(const RowLoop& loop, ArrayId read, ArrayId result) {
  const auto is_load = [&](int position) {
    return loop.body[position].from.storage == Storage::Array && loop.body[position].from.index == read;
  };
  const auto last = std::find_if(loop.body.rbegin(), loop.body.rend(), [&](const Instruction& user) {
    return std::ranges::any_of(inputs_of(user), is_load);
  });
  const int gap = position_of(loop, result) + 1 - static_cast<int>(loop.body.rend() - last);
  return gap >= 0 ? gap : static_cast<int>(loop.body.size()) - gap;
}

bool replaces_all(const Task& task) {
  const auto* kernel = std::get_if<Kernel>(&task);
  if (kernel == nullptr) return !std::holds_alternative<Copy>(task) && !stands_alone(task);
  return kernel->width == 0 && kernel->replacements.size() == results_of(*kernel).size();
}

}  // namespace

bool stores_early(const RowLoop& loop) {
  const auto is_stored = [](const Output& output) { return output.to.storage == Storage::Array; };
  return std::ranges::count_if(loop.outputs, is_stored) > kMostHeldResults &&
         loop.body.size() <= kLongestEarlyStoringLoop && is_straight(loop.body);
}

void find_replacements(Routine& routine, const std::vector<Type>& arrays, bool drifts) {
  for (std::size_t position = 0; position < routine.tasks.size(); ++position) {
    auto* kernel = std::get_if<Kernel>(&routine.tasks[position]);
    if (kernel == nullptr) continue;
    if (drifts && stores_early(kernel->row_loops.back())) order_by_outputs(kernel->row_loops.back());
    std::map<ArrayId, Offset> reads = lowest_reads(*kernel);
    std::vector<ArrayId> others;
    for (const ArrayId array : results_of(*kernel))
      reads.erase(array) > 0 ? add_replacement(*kernel, {array, array}) : others.push_back(array);
    if (!drifts) continue;
    std::erase_if(reads, [&](const auto& read) { return is_read_after(routine, position, read.first); });
    std::ranges::stable_sort(others, {},
                             [&](ArrayId array) { return position_of(kernel->row_loops.back(), array); });
    for (const ArrayId array : others) {
      const auto read = std::ranges::min_element(reads, {}, [&](const auto& each) {
        return std::pair(arrays[each.first] != arrays[array],
                         distance(kernel->row_loops.back(), each.first, array));
      });
      if (read == reads.end() || arrays[read->first] != arrays[array]) continue;
      add_replacement(*kernel, {array, read->first, {{0, -read->second[1], -read->second[2]}}});
      reads.erase(read);
    }
  }
}

std::set<ArrayId> spared_arrays(Schedule& schedule) {
  const Routine& step = schedule.routine(BlockId::Step);
  std::set<ArrayId> spared;
  if (!step.in_full.empty() || !std::ranges::all_of(step.tasks, replaces_all)) return spared;
  for (auto array = std::ssize(step.components); array < std::ssize(schedule.arrays); ++array)
    spared.insert(static_cast<ArrayId>(array));
  for (Routine& routine : schedule.routines) {
    for (Task& task : &routine == &step ? std::span<Task>() : routine.tasks)
      for_each_array(task, [&](ArrayId& array, Access) { spared.erase(array); });
  }
  return spared;
}

}  // namespace paraiso::vvm
