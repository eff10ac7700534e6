#include "runtime/gpu/passes.hpp"

#include <utility>

#include "runtime/plan/outline.hpp"

namespace paraiso::device {
namespace {

using Thickness = std::array<Index, 3>;

/// Along an axis with no rim, it has no end.
Region interior_of(const runtime::Subdomain& part, const Thickness& rim) {
  Region box{};
  for (int axis = 0; axis < 3; ++axis) {
    box.begin[axis] = rim[axis] == 0 ? INT64_MIN : rim[axis];
    box.end[axis] = rim[axis] == 0 ? INT64_MAX : part.split().cells[axis] - rim[axis];
  }
  return box;
}

std::vector<Pass::RimTask> rim_tasks_of(const RoutineInfo& routine, const runtime::Move& move, int steps) {
  std::vector<Pass::RimTask> rim_tasks;
  for (int step = 0; step < steps; ++step) {
    if (step > 0) rim_tasks.push_back({nullptr, step});
    const int last = step + 1 == steps ? move.last : routine.tasks.size() - 1;
    for (int index = step == 0 ? move.first : 0; index <= last; ++index) {
      if (!routine.tasks[index].evaluates()) rim_tasks.push_back({&routine.tasks[index], step});
    }
  }
  return rim_tasks;
}

/// A solver that has narrowed its plan, or cut a time block short, has no fused march for the pass.
const MarchInfo* fused_march_for(const RoutineInfo& routine, const runtime::Move& move, int steps) {
  const MarchInfo* fused = routine.tasks[move.first].kernel->march->fused;
  const auto kernels = std::count_if(&routine.tasks[move.first], &routine.tasks[move.last] + 1,
                                     [](const Task& task) { return task.kernel != nullptr; });
  return fused != nullptr && fused->kernels == kernels && fused->steps == steps ? fused : nullptr;
}

void work_back(const runtime::Decomposition& decomposition, const RoutineInfo& routine, const Margins& least,
               Thickness rim, Pass& pass) {
  const runtime::Subdomain& part = decomposition.subdomain();
  std::vector<Margins> needs(decomposition.description().arrays.size());
  for (auto rim_task = pass.rim_tasks.rbegin(); rim_task != pass.rim_tasks.rend(); ++rim_task) {
    if (rim_task->task == nullptr) {
      const std::vector<Margins> after = needs;
      for (int array = 0; array < routine.renaming.size(); ++array)
        needs[routine.renaming[array]] = after[array];
      continue;
    }
    const runtime::Job job = job_of(*rim_task->task);
    Margins region = least;
    for (const int array : job.writes) region = joined(region, std::exchange(needs[array], {}));
    const bool is_kernel = job.kind == runtime::Job::Kind::Kernel;
    rim_task->boxes = border_boxes(part, is_kernel ? job.box : decomposition.description().margins, region,
                                   runtime::Zone::All);
    if (pass.fused != nullptr && job.kind != runtime::Job::Kind::Fill)
      rim_task->boxes = outside(rim_task->boxes, interior_of(part, rim));

    Margins reach{};
    for (const runtime::Job::Read& read : job.reads) {
      needs[read.array] = joined(needs[read.array], added(region, read.reach.hull()));
      reach = joined(reach, read.reach.hull());
    }
    for (int axis = 0; axis < 3; ++axis) rim[axis] += std::max(-reach.low[axis], reach.high[axis]);
    if (job.kind == runtime::Job::Kind::Fill) rim[job.axis] = std::max<Index>(rim[job.axis], job.depth + 1);
  }
}

}  // namespace

Pass plan_pass(const runtime::Decomposition& decomposition, const RoutineInfo& routine,
               const runtime::Move& move, int steps) {
  const runtime::Subdomain& part = decomposition.subdomain();
  const Margins& margins = decomposition.description().margins;
  Pass pass{.fused = fused_march_for(routine, move, steps), .rim_tasks = rim_tasks_of(routine, move, steps)};
  Thickness rim{};
  if (pass.fused != nullptr) {
    std::copy_n(pass.fused->rim, 3, rim.begin());
    pass.interior = inside(border_boxes(part, {}, move.region, runtime::Zone::All), interior_of(part, rim));
    pass.rim = outside(border_boxes(part, margins, move.region, runtime::Zone::All), interior_of(part, rim));
    if (pass.interior.empty()) pass.fused = nullptr;
  }
  work_back(decomposition, routine, move.region, rim, pass);
  // Several plain kernels would overwrite what the later part of the first must read.
  for (int axis = 0; axis < 3 && move.overlaps && (pass.fused != nullptr || pass.rim_tasks.size() == 1);
       ++axis) {
    const runtime::Interval inner = part.inner(axis, move.reach);
    const runtime::Interval all =
        inner.is_empty() ? inner : inner.with_ends(margins, axis, part.split().cells[axis]);
    pass.early.begin[axis] = all.begin;
    pass.early.end[axis] = all.end;
  }
  return pass;
}

}  // namespace paraiso::device
