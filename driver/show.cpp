#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "driver/setup.hpp"
#include "vvm/print.hpp"
#include "vvm/rewrites/rewrites.hpp"
#include "vvm/schedule/marches/march.hpp"

namespace paraiso::driver {
namespace {

std::string rewrites_text(vvm::Program program) {
  std::string before = to_text(program);
  std::string text = "# as written\n" + before;
  for (const vvm::Rewrite& rewrite : rewrites_for(program)) {
    program = rewritten(std::move(program), rewrite);
    const std::string after = to_text(program);
    text += fmt::format("# after {}{}", rewrite.name, after == before ? ": no change\n" : "\n" + after);
    before = after;
  }
  return text;
}

std::string marches_text(const Setup& setup, const vvm::Schedule& schedule, const vvm::Plan& plan) {
  std::string text = fmt::format("on the {}:\n", setup.target().gpu.name);
  for_step_marches(setup.program(), schedule, plan,
                   [&](const vvm::Routine& routine, const vvm::Marches& marches) {
                     for (const std::vector<vvm::March>* kind : {&marches.fused, &marches.plain}) {
                       for (const vvm::March& march : *kind)
                         text += fmt::format("  kernel{} of {}: {}\n", march.first_kernel->number,
                                             routine.name, to_text(march, setup.program().axes));
                     }
                   });
  return text;
}

std::string plan_text(const Setup& setup, const ChosenPlan& chosen) {
  const vvm::Program& program = setup.program();
  const vvm::Schedule schedule = make_schedule(program, chosen.plan);
  const tuner::Traffic traffic = tuner::traffic_of(program, schedule, chosen.plan, setup.problem().cells);
  const tuner::Estimate estimate = tuner::estimate(setup.workload(), schedule, chosen.plan, traffic);
  std::string text =
      fmt::format("plan ({}): {}\nestimated speed: {} cell updates a second\n", chosen.origin,
                  to_text(chosen.plan, program.axes), base::in_words(estimate.cell_updates_per_second));
  for (int first = 1; const tuner::KernelEstimate& each : estimate.kernels) {
    text += fmt::format("  kernel{}{} takes {:.0f}% of a step, and is limited by {}\n", first,
                        each.kernels > 1 ? fmt::format(", fused with {} more,", each.kernels - 1) : "",
                        100 * each.seconds_per_cell * estimate.cell_updates_per_second, each.limit);
    first += each.kernels;
  }
  if (chosen.plan.on_gpu()) text += marches_text(setup, schedule, chosen.plan);
  if (chosen.plan.ranks() > 1) {
    text += fmt::format(
        "per rank and step: {:.3g} exchanges, of {:.3g} messages and {} in all; {:.3g} collectives; {:.1f}% "
        "more cells than its own\n",
        traffic.exchanges, traffic.messages, base::bytes_text(traffic.bytes), traffic.collectives,
        100 * (traffic.redundancy - 1));
  }
  if (!schedule.groups.empty())
    text += fmt::format("groups for place.NAME: {}\n", fmt::join(schedule.groups, ", "));
  const vvm::Plan blocked{.stages = INT32_MAX, .time_block = 2};
  if (const auto reason = why_illegal(program, schedule, blocked)) text += *reason + "\n";
  return text + to_text(program, schedule);
}

}  // namespace

std::string show(const Options& options, const std::string& stage) {
  const Setup setup(options, {.follows_tuning = true});
  const vvm::Program& program = setup.program();
  if (stage == "vvm") return to_text(program);
  if (stage == "rewrites") return rewrites_text(setup.as_written().program);
  if (stage == "dot") {
    const bool steps = !program.block(vvm::BlockId::Step).writes.empty();
    return to_dot(program, steps ? vvm::BlockId::Step : vvm::BlockId::Initial);
  }
  if (stage != "plan" && stage != "passes" && stage != "code")
    throw InputError(
        fmt::format("--stage is one of vvm, rewrites, dot, plan, passes, code, not '{}'", stage));
  if (setup.interprets())
    throw InputError(fmt::format("the reference back end interprets the graph, and has no {}", stage));
  const ChosenPlan chosen = setup.choose_plan();
  if (stage == "code") return setup.target().info().emit(program, chosen.plan);
  return stage == "passes" ? passes_text(setup, chosen.plan) : plan_text(setup, chosen);
}

}  // namespace paraiso::driver
