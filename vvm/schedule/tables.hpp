// A schedule as the runtime sees it. Back ends print these tables, and the tuner plans with them.
#pragma once

#include <algorithm>
#include <vector>

#include "runtime/plan/run_plan.hpp"
#include "vvm/schedule/schedule.hpp"

namespace paraiso::vvm {

/// Gives the schedule its `description`, and each routine, kernel and fill its `info`.
void lower_to_tables(const Program& program, Layout layout, Schedule& schedule);

/// Throws InternalError if the schedule could read what nothing has made, or beyond what arrays hold.
void verify(const Program& program, const Schedule& schedule);

// Uniform work that a schedule leaves implied.
struct StartRoutine {};
struct EnterLoop {
  const Repeat& repeat;
};
struct EnterLevel {
  const Descent& descent;
};
struct HandOver {};

/// Visits what each of the tasks in the routine's table stands for, in order.
template <class AnyRoutine, class Visit>
void for_each_table_task(AnyRoutine& routine, const Visit& visit) {
  const bool hands_over =
      !routine.block.results.empty() || std::ranges::any_of(routine.block.writes, [&](const Write& write) {
        return routine.components[write.component].uniform;
      });
  if (!routine.tasks.empty()) visit(StartRoutine{});
  for (auto& task : routine.tasks) {
    if (const auto* repeat = std::get_if<Repeat>(&task)) visit(EnterLoop{*repeat});
    if (const auto* descent = std::get_if<Descent>(&task)) visit(EnterLevel{*descent});
    std::visit(visit, task);
    if (auto* kernel = std::get_if<Kernel>(&task)) std::ranges::for_each(kernel->row_fills, visit);
  }
  if (hands_over) visit(HandOver{});
  std::ranges::for_each(routine.profile_writes, visit);
}

/// How many arrays of the pool share an allocation.
[[nodiscard]] int interleaving(const Program& program, Layout layout, runtime::Pool pool);

/// Where a kernel finds an array among its views: those that it reads come first.
[[nodiscard]] int port_of(const Kernel& kernel, ArrayId array, Access access);

[[nodiscard]] inline Box box_of(const runtime::Margins& margins) {
  return {{std::to_array(margins.low)}, {std::to_array(margins.high)}};
}

/// What a solver is created with, but for its network.
[[nodiscard]] paraiso_settings settings_of(const Plan& plan, const Problem& problem, int threads);

/// Kernels that go over memory together.
struct Pass {
  const Routine* routine;
  runtime::Stretch stretch;
  std::vector<const Kernel*> kernels;  ///< Of one step.
};

/// Those of the routine and of the loops in it, in order, as the runtime cuts them.
[[nodiscard]] std::vector<Pass> passes_of(const Schedule& schedule, const Routine& routine, const Plan& plan);

}  // namespace paraiso::vvm
