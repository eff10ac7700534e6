#include <numeric>
#include <set>
#include <utility>

#include "vvm/schedule/steps.hpp"

namespace paraiso::vvm {
namespace {

constexpr int kAfterTheEnd = -1;

/// For each array, the tasks that read it.
std::vector<std::set<int>> find_readers(Draft& draft) {
  std::vector<std::set<int>> readers(draft.arrays.size());
  for (int index = 0; index < std::ssize(draft.tasks); ++index) {
    for_each_array(draft.tasks[index], [&](ArrayId& array, Access access) {
      if (access == Access::Read || access == Access::LookUp) readers[array].insert(index);
      if (access == Access::Update) readers[draft.fill_sources.at(array)].insert(index);
    });
  }
  for (const ArrayId array : draft.final_arrays) readers[array].insert(kAfterTheEnd);
  for (std::size_t array = 0; draft.keeps_start && array < draft.final_arrays.size(); ++array)
    readers[array].insert(kAfterTheEnd);
  return readers;
}

struct Contents {
  Offset filled;        ///< 1 along each axis whose ghosts hold values that somebody may read.
  bool lent = false;    ///< Whether a fill already works in this array.
  bool shared = false;  ///< Whether an earlier value in the same memory has other readers.
};

}  // namespace

void fill_in_place(const Graph& graph, const std::vector<bool>& carried, Draft& draft) {
  const std::vector<std::set<int>> readers = find_readers(draft);
  std::vector<Contents> contents(draft.arrays.size());
  for (std::size_t component = 0; component < carried.size(); ++component) {
    contents[component].filled[0] = carried[component] ? 1 : 0;
  }
  std::vector<ArrayId> memory(draft.arrays.size());
  std::iota(memory.begin(), memory.end(), 0);

  for (Task& task : std::exchange(draft.tasks, {})) {
    if (const auto* fill = std::get_if<Fill>(&task)) {
      const Node& bound = graph[fill->bound];
      const ArrayId source = draft.fill_sources.at(fill->array);
      Contents& before = contents[source];
      const bool shared = before.shared || readers[source].size() > 1;
      // A wall changes entries inside the grid; the others change only the ghosts of their axis.
      const bool in_place = !before.lent && (bound.op == Op::Wall ? !shared : before.filled[bound.axis] == 0);
      contents[fill->array] = {.filled = before.filled, .shared = in_place && shared};
      if (bound.op != Op::Wall) contents[fill->array].filled[bound.axis] = 1;
      if (in_place) {
        before.lent = true;
        memory[fill->array] = memory[source];
      } else {
        draft.tasks.emplace_back(Copy{memory[source], fill->array});
      }
    }
    for_each_array(task, [&](ArrayId& array, Access) { array = memory[array]; });
    draft.tasks.push_back(std::move(task));
  }

  // Two components may end with one value, but each needs memory of its own.
  std::set<ArrayId> taken;
  for (const bool keeps_own : {true, false}) {
    for (ArrayId component = 0; component < std::ssize(draft.final_arrays); ++component) {
      ArrayId& array = draft.final_arrays[component];
      if (array >= std::ssize(memory) || (memory[array] == component) != keeps_own) continue;
      array = memory[array];
      if (taken.insert(array).second) continue;
      const ArrayId copy = draft.add_array(draft.arrays[array]);
      draft.tasks.emplace_back(Copy{std::exchange(array, copy), copy});
    }
  }
}

}  // namespace paraiso::vvm
