#include "runtime/plan/outline.hpp"

namespace paraiso::runtime {

Job job_of(const Task& task) {
  Job job;
  if (const KernelInfo* kernel = task.kernel) {
    job = {Job::Kind::Kernel,
           {},
           {kernel->writes.begin(), kernel->writes.end()},
           {{}, {kernel->extra[0], kernel->extra[1], kernel->extra[2]}},
           kernel->ends_stage,
           kernel->totals != nullptr};
    for (const ArrayRead& read : kernel->reads) {
      job.reads.push_back({read.array, {}});
      for (const Margins& box : read.reach) job.reads.back().reach.add(box);
    }
  } else if (const FillInfo* fill = task.fill) {
    job = {.kind = Job::Kind::Fill,
           .writes = {fill->arrays[0]},
           .box = fill->box,
           .bound = fill->bound,
           .axis = fill->axis,
           .depth = fill->depth,
           .follows_rows = fill->follows_rows};
    for (const int array : fill->arrays) job.reads.push_back({array, {}});
  } else if (const RepeatInfo* loop = task.repeat) {
    job = {Job::Kind::Loop, {}, {loop->arrays.begin(), loop->arrays.end()}, loop->body->extra};
  } else if (!task.evaluates()) {
    job = {Job::Kind::Copy, {{task.from, {}}}, {task.to}};
  }
  return job;
}

Outline outline_of(const Description& description, const RoutineInfo& routine) {
  Outline outline{.renaming = {routine.renaming.begin(), routine.renaming.end()},
                  .arrays = description.arrays.size(),
                  .extra = routine.extra,
                  .fuses = routine.fuses && description.is_step(routine),
                  .may_fail = routine.may_fail};
  for (const Task& task : routine.tasks) outline.jobs.push_back(job_of(task));
  for (const Task& task : description.refill_routine().tasks) {
    if (description.is_step(routine) && task.fill != nullptr) outline.refills.push_back(job_of(task));
  }
  return outline;
}

}  // namespace paraiso::runtime
