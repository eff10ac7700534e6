#include "runtime/plan/tasks.hpp"

#include <algorithm>

namespace paraiso::runtime {

Accesses accesses_of(const Task& task) {
  Accesses accesses;
  const auto add_reads = [&](const List<ArrayRead>& reads) {
    for (const ArrayRead& read : reads) {
      accesses.reads.push_back({read.array, {}});
      for (const Margins& box : read.reach) accesses.reads.back().reach.add(box);
    }
  };
  switch (task.kind) {
    case Task::Kind::Evaluate: break;
    case Task::Kind::Points: add_reads(task.points->reads); break;
    case Task::Kind::Kernel:
      add_reads(task.kernel->reads);
      accesses.writes = {task.kernel->writes.begin(), task.kernel->writes.end()};
      std::copy_n(task.kernel->extra, 3, accesses.box.high);
      break;
    case Task::Kind::Fill:
      for (const int array : task.fill->arrays) accesses.reads.push_back({array, {}});
      accesses.writes = {task.fill->arrays[0]};
      accesses.box = task.fill->box;
      break;
    case Task::Kind::Copy: return {{{task.from, {}}}, {task.to}};
    case Task::Kind::Collect:
      accesses.reads.push_back({task.collect->array, {}});
      if (task.collect->weights >= 0) accesses.reads.push_back({task.collect->weights, {}});
      break;
    case Task::Kind::Lines: {
      const List<int>& arrays = task.lines->work.arrays;
      const bool is_scan = task.lines->work.axis >= 0;
      for (int each = is_scan ? 0 : task.lines->results; each < arrays.size(); ++each)
        accesses.reads.push_back({arrays[each], {}});
      accesses.writes = {arrays.begin(), arrays.begin() + task.lines->results};
      std::copy_n(task.lines->extra, 3, accesses.box.high);
      break;
    }
    case Task::Kind::Descent:
      for (const int array : task.descent->arguments) accesses.reads.push_back({array, {}});
      accesses.writes = {task.descent->results.begin(), task.descent->results.end()};
      break;
    case Task::Kind::Repeat:
      for (const int array : task.repeat->body->kept) accesses.reads.push_back({array, {}});
      accesses.writes = {task.repeat->body->own.begin(), task.repeat->body->own.end()};
      accesses.box = task.repeat->body->extra;
  }
  return accesses;
}

std::vector<Stretch::Item> Stretch::items() const {
  std::vector<Item> all;
  for (int step = 0; step < steps; ++step) {
    if (step > 0) all.push_back({nullptr, step});
    const int end = step + 1 == steps ? last + 1 : routine->tasks.size();
    for (int position = step == 0 ? first : 0; position < end; ++position) {
      const Task& task = routine->tasks[position];
      if (task.kind != Task::Kind::Evaluate) all.push_back({&task, step});
    }
  }
  return all;
}

std::vector<const KernelInfo*> Stretch::kernels() const {
  std::vector<const KernelInfo*> all;
  for (const Item& item : items()) {
    if (item.task != nullptr && item.task->kind == Task::Kind::Kernel) all.push_back(item.task->kernel);
  }
  return all;
}

bool is_live_after(const Description& description, const Stretch& stretch, int array) {
  const RoutineInfo& routine = *stretch.routine;
  if (routine.in_full != nullptr && array < description.components.size()) return true;
  if (routine.own.size() > 0 && !routine.own.contains(array)) return array < description.arrays.size();
  for (int position = stretch.last + 1; position < routine.tasks.size(); ++position) {
    const Accesses later = accesses_of(routine.tasks[position]);
    if (std::ranges::count(later.reads, array, &Accesses::Read::array) > 0) return true;
    if (std::ranges::count(later.writes, array) > 0) return false;
  }
  return routine.kept.contains(routine.renaming.position_of(array));
}

bool has_task(const RoutineInfo& routine, Task::Kind kind) {
  return std::ranges::count(routine.tasks, kind, &Task::kind) > 0;
}

void for_each_routine(const RoutineInfo& routine, const std::function<void(const RoutineInfo&, int)>& visit,
                      int depth) {
  visit(routine, depth);
  for (const Task& task : routine.tasks) {
    if (task.kind == Task::Kind::Repeat) for_each_routine(*task.repeat->body, visit, depth + 1);
  }
  if (routine.in_full != nullptr) for_each_routine(*routine.in_full, visit, depth);
}

}  // namespace paraiso::runtime
