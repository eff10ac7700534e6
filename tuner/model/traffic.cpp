#include "tuner/model/traffic.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/plan/messages.hpp"
#include "vvm/schedule/tables.hpp"

namespace paraiso::tuner {
namespace {

double cells_around(const runtime::Subdomain& subdomain, const runtime::Margins& region) {
  double cells = 1;
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
    std::int64_t length = 0;
    for (const runtime::Interval& each : subdomain.around(axis, region)) length += each.size();
    cells *= static_cast<double>(length);
  }
  return cells;
}

}  // namespace

int middle_rank(const vvm::Extents& split) {
  return static_cast<int>(split[0] / 2 + split[0] * (split[1] / 2 + split[1] * (split[2] / 2)));
}

Traffic traffic_of(const vvm::Program& program, const vvm::Schedule& schedule, const vvm::Plan& plan,
                   const vvm::Extents& cells) {
  if (plan.ranks() == 1) return {};
  const runtime::Description& description = *schedule.description;
  const paraiso_settings settings = settings_of(plan, {.cells = cells}, 1);
  const runtime::Subdomain subdomain({cells, plan.split, program.periodic}, middle_rank(plan.split));
  Traffic traffic;
  double passes = 0;
  double cells_computed = 0;
  const auto add = [&](const runtime::RoutineInfo& routine, const runtime::Action& action, double times) {
    if (action.kind == runtime::Action::Kind::Exchange) {
      const runtime::Messages received(description, subdomain, action.halos, false);
      traffic.exchanges += times;
      traffic.messages += times * static_cast<double>(received.parcels.size());
      traffic.bytes += times * static_cast<double>(received.bytes);
    } else if (action.kind == runtime::Action::Kind::Collect) {
      traffic.collectives += times;
    } else if (action.kind == runtime::Action::Kind::Pass) {
      ++passes;
      cells_computed += cells_around(subdomain, action.region);
      traffic.collectives +=
          times * ((action.stretch.kernels().back()->reduces ? 1 : 0) + (routine.may_fail ? 1 : 0));
    }
  };
  for (const runtime::RoutineInfo& outer : description.routines) {
    bool is_seldom = false;  // the step in full comes last, and only the parts' thickness depends on it
    for_each_routine(outer, [&](const runtime::RoutineInfo& routine, int /*depth*/) {
      is_seldom = is_seldom || &routine == outer.in_full;
      const int steps = block_steps(description, routine, plan.time_block);
      const runtime::RunPlan run_plan = plan_runs(description, settings, routine, steps);
      for (int axis = 0; axis < vvm::kMaxAxes; ++axis)
        traffic.least_part[axis] =
            std::max<std::int64_t>(traffic.least_part[axis], run_plan.least_part[axis]);
      if (!routine.in_step || is_seldom) return;
      for (const std::vector<runtime::Action>& run : run_plan.runs) {
        for (const runtime::Action& action : run)
          add(routine, action, 1.0 / static_cast<double>(run_plan.runs.size()) / std::max(steps, 1));
      }
    });
  }
  if (passes > 0) traffic.redundancy = cells_computed / passes / cells_around(subdomain, {});
  return traffic;
}

std::optional<std::string> misfit(const vvm::Plan& plan, const vvm::Extents& least_part,
                                  const vvm::Extents& cells) {
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
    const std::int64_t thinnest = cells[axis] / plan.split[axis];
    if (plan.split[axis] == 1 || thinnest >= least_part[axis]) continue;
    return fmt::format(
        "along {}, {} cells on {} ranks leave a part of {}, but with halo={} each needs a width of at least "
        "{}",
        vvm::kAxisNames[axis], cells[axis], plan.split[axis], thinnest, plan.halo, least_part[axis]);
  }
  return std::nullopt;
}

}  // namespace paraiso::tuner
