// What the planners ask of tasks. They know a task only through these answers.
#pragma once

#include <functional>
#include <vector>

#include "runtime/plan/reach.hpp"

namespace paraiso::runtime {

/// The whole arrays that a task touches. One that it changes in place is both read and written.
struct Accesses {
  struct Read {
    int array;
    Reach reach;
  };

  std::vector<Read> reads;
  std::vector<int> writes;
  Margins box{};  ///< What it writes beyond the grid.
};

[[nodiscard]] Accesses accesses_of(const Task& task);

/// A run of a routine's tasks. With several steps, it goes round the routine from `first` to `last`.
struct Stretch {
  struct Item {
    const Task* task;  ///< Null for the renaming between two steps.
    int step;
  };

  const RoutineInfo* routine = nullptr;
  int first = 0;
  int last = 0;
  int steps = 1;

  [[nodiscard]] const Task& first_task() const { return routine->tasks[first]; }
  /// Its work on arrays, in order.
  [[nodiscard]] std::vector<Item> items() const;
  /// In order, over all its steps.
  [[nodiscard]] std::vector<const KernelInfo*> kernels() const;

  bool operator==(const Stretch&) const = default;
};

/// Whether anything reads what the array holds after the stretch.
[[nodiscard]] bool is_live_after(const Description& description, const Stretch& stretch, int array);

[[nodiscard]] bool has_task(const RoutineInfo& routine, Task::Kind kind);

/// Visits the routine, the loops in it, and the step in full if it has one. Its own depth is 0, and that of a
/// loop is one more than that of the routine around it.
void for_each_routine(const RoutineInfo& routine,
                      const std::function<void(const RoutineInfo&, int depth)>& visit, int depth = 0);

/// Gives each array what it has after a routine's renaming, or what it had before it.
template <class T>
void rename_forward(std::vector<T>& by_array, const List<int>& renaming) {
  const std::vector<T> before = by_array;
  for (int array = 0; array < renaming.size(); ++array) by_array[array] = before[renaming[array]];
}

template <class T>
void rename_back(std::vector<T>& by_array, const List<int>& renaming) {
  const std::vector<T> after = by_array;
  for (int array = 0; array < renaming.size(); ++array) by_array[renaming[array]] = after[array];
}

}  // namespace paraiso::runtime
