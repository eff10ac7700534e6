#include <fmt/format.h>

#include <set>

#include "cli/launch.hpp"
#include "cli/repeat.hpp"
#include "cli/simulation.hpp"
#include "cli/terminal.hpp"

namespace paraiso::cli {
namespace {

void declare_run_options(po::options_description& options) {
  // clang-format off
  options.add_options()
      ("view", "serve a live view of the run on 127.0.0.1")
      ("port", value("N"), "for the view; default 8347, or any that is free")
      ("paused", "wait until the view says to go on");
  // clang-format on
  declare_simulation_options(options);
}

void print_advice(const Setup& setup, const Json& summary) {
  if (const auto folder = setup.arguments().text("save")) fmt::print("wrote the fields to {}\n", *folder);
  const std::vector<vvm::Recording::Output>& outputs = setup.recording().outputs;
  if (summary.contains("folder")) {
    std::set<std::string> kinds;
    for (const vvm::Recording::Output& output : outputs)
      kinds.insert(fmt::format("{} frames", vvm::Recording::kFormats[static_cast<int>(output.format)]));
    if (!setup.program().diagnostics.empty()) kinds.insert("diagnostics.csv");
    if (setup.recording().probes) kinds.insert("probes.csv");
    if (setup.recording().checkpoints) kinds.insert("checkpoints");
    kinds.insert("run.json");
    fmt::print("the results are in {}: {}\n", value_text(summary["folder"]), fmt::join(kinds, ", "));
  }
  if (std::ranges::count(outputs, vvm::Recording::Format::VtkHdf, &vvm::Recording::Output::format) > 0)
    fmt::print("next: open the .vtkhdf file in ParaView\n");
  if (outputs.empty() && !setup.arguments().has("save"))
    fmt::print("next: add --view to watch the fields, or --save DIR to keep them\n");
  if (summary["plan_origin"] == "untuned" && summary["steps"] > 0)
    fmt::print("next: for more speed, run: {}\n", shell_text(problem_words("tune", setup)));
  if (summary["plan_origin"] != "untuned" && setup.recording().checkpoints)
    fmt::print("next: to go further, add --restart and a later end{}\n",
               summary["folder"] == setup.output_folder().string()
                   ? ""
                   : ", with --out " + value_text(summary["folder"]));
}

void print_summary(const Setup& setup, const Simulation& simulation) {
  const Json& summary = simulation.summary;
  fmt::print("{}\n", setup.heading());
  if (!setup.interprets()) {
    fmt::print("plan ({}): {}, on {}\n", value_text(summary["plan_origin"]),
               to_text(simulation.plan, setup.program().axes), setup.workers());
  }
  fmt::print("{} to t = {:.6g} in {}: {} cell updates a second, leaving out {} of outputs, logs and checks\n",
             counted(summary["steps"], "step"), summary["time"].get<double>(),
             duration_text(summary["stepping_seconds"]), in_words(summary["cell_updates_per_second"]),
             duration_text(summary["other_seconds"]));
  for (const auto& diagnostic : summary["diagnostics"].items()) {
    fmt::print("  {} = {}\n", diagnostic.key(), value_text(diagnostic.value()));
  }
}

int run(const Arguments& arguments) {
  if ((arguments.has("port") || arguments.has("paused")) && !arguments.has("view"))
    throw InputError("--port and --paused need --view");
  std::ignore = arguments.count("port", 0, UINT16_MAX);
  launch_if_asked(arguments);
  const Setup setup(arguments.operands[0], arguments, runner::world());
  const Simulation simulation = simulate(setup, true);
  if (arguments.has("json")) {
    fmt::print("{}", tuner::to_text(simulation.summary));
    return 0;
  }
  print_summary(setup, simulation);
  print_advice(setup, simulation.summary);
  return 0;
}

}  // namespace

const Command kRun = {"run",
                      "RECIPE",
                      "Runs a recipe, with its tuned plan if there is one.",
                      "blast --cells 64x64x64 --set gamma=1.4 --save fields",
                      declare_run_options,
                      run,
                      true};

}  // namespace paraiso::cli
