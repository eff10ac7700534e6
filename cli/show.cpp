#include <fmt/format.h>

#include "backends/emit.hpp"
#include "base/errors.hpp"
#include "cli/setup.hpp"
#include "cli/terminal.hpp"
#include "tuner/store/trials_file.hpp"
#include "vvm/print.hpp"
#include "vvm/schedule/marches/march.hpp"

namespace paraiso::cli {
namespace {

void declare_show_options(po::options_description& options) {
  options.add_options()("stage", value("NAME"),
                        "vvm (the graph; the default), dot (the step, for Graphviz), plan or code");
  declare_recipe_options(options);
}

std::string marches_text(const Setup& setup, const vvm::Schedule& schedule, const vvm::Plan& plan) {
  std::string text = fmt::format("on the {}:\n", setup.target().gpu.name);
  for_step_marches(
      setup.program(), schedule, plan, [&](const vvm::Routine& routine, const vvm::Marches& marches) {
        for (const std::vector<vvm::March>* kind : {&marches.fused, &marches.plain}) {
          for (const vvm::March& march : *kind)
            text += fmt::format("  {}: {}\n", routine.name, to_text(march, setup.program().axes));
        }
      });
  return text;
}

std::string plan_text(const Setup& setup, const ChosenPlan& chosen) {
  const vvm::Program& program = setup.program();
  const vvm::Schedule schedule = make_schedule(program, chosen.plan);
  const toolchain::Traffic traffic =
      toolchain::traffic_of(program, schedule, chosen.plan, setup.problem().cells);
  const tuner::Estimate estimate = tuner::estimate(setup.workload(), schedule, chosen.plan, traffic);
  std::string text =
      fmt::format("plan ({}): {}\nestimated speed: {} cell updates a second\n", chosen.origin,
                  to_text(chosen.plan, program.axes), in_words(estimate.cell_updates_per_second));
  for (std::size_t kernel = 0; kernel < estimate.kernels.size(); ++kernel) {
    const tuner::KernelEstimate& each = estimate.kernels[kernel];
    text += fmt::format("  kernel {} of the step takes {:.0f}% of it, and is limited by {}\n", kernel + 1,
                        100 * each.seconds_per_cell * estimate.cell_updates_per_second, each.limit);
  }
  if (chosen.plan.on_gpu()) text += marches_text(setup, schedule, chosen.plan);
  if (chosen.plan.ranks() > 1) {
    text += fmt::format(
        "per rank and step: {:.3g} exchanges, of {:.3g} messages and {} in all; {:.3g} collectives; {:.1f}% "
        "more cells than its own\n",
        traffic.exchanges, traffic.messages, bytes_text(traffic.bytes), traffic.collectives,
        100 * (traffic.redundancy - 1));
  }
  if (!schedule.groups.empty())
    text += fmt::format("groups for place.NAME: {}\n", fmt::join(schedule.groups, ", "));
  const vvm::Plan blocked{.stages = INT32_MAX, .time_block = 2};
  if (const auto reason = why_illegal(program, schedule, blocked)) text += *reason + "\n";
  return text + to_text(program, schedule);
}

std::string layer(const Setup& setup, const std::string& stage) {
  const vvm::Program& program = setup.program();
  if (stage == "vvm") return to_text(program);
  if (stage == "dot") {
    const bool steps = !program.block(vvm::BlockId::Step).writes.empty();
    return to_dot(program, steps ? vvm::BlockId::Step : vvm::BlockId::Initial);
  }
  if (stage != "plan" && stage != "code")
    throw InputError(fmt::format("--stage is one of vvm, dot, plan, code, not '{}'", stage));
  if (setup.interprets())
    throw InputError(fmt::format("the reference back end interprets the graph, and has no {}", stage));
  const ChosenPlan chosen = setup.choose_plan();
  if (stage == "code") return backends::emit_solver(program, chosen.plan);
  return plan_text(setup, chosen);
}

int show(const Arguments& arguments) {
  const std::string stage = arguments.text("stage").value_or("vvm");
  const std::string text = layer(Setup(arguments.operands[0], arguments), stage);
  fmt::print("{}", arguments.has("json") ? tuner::to_text({{"stage", stage}, {"text", text}}) : text);
  return 0;
}

}  // namespace

const Command kShow = {
    "show", "RECIPE", "Prints one layer of the translation.", "blast --stage plan", declare_show_options,
    show};

}  // namespace paraiso::cli
