// The commands `run` and `test`.
#include <fmt/format.h>

#include "driver/simulation.hpp"

namespace paraiso::driver {
namespace {

Purpose purpose_of(const RunOptions& options) {
  using enum dsl::Overrides::Caller;
  return {.runs = true,
          .follows_tuning = true,
          .caller = options.start_from ? RunFromAnother : Run,
          .warns = !options.repeats_nothing};
}

/// Each expectation, and the values on the sides of those that fail, of which it also tells.
Json check_expectations(runner::Solver& solver, Listener& listener) {
  const vvm::Program& program = solver.program();
  const std::vector<vvm::Scalar> results = solver.run_block(vvm::BlockId::Expect);
  Json checked = Json::array();
  for (const vvm::Expectation& expectation : program.expectations) {
    const bool holds = results[expectation.result].integer() != 0;
    Json sides = Json::object();
    for (const vvm::Reading& side : expectation.sides)
      sides[side.name] = to_json(side, program.block(vvm::BlockId::Expect), results);
    checked.push_back({{"expect", expectation.text}, {"holds", holds}, {"values", sides}});
    if (holds) continue;
    listener.say(expectation.location + ": failed: " + expectation.text);
    for (const auto& side : sides.items())
      listener.say(fmt::format("  {} = {}", side.key(), value_text(side.value())));
  }
  return checked;
}

}  // namespace

Ran run(const Options& options, const RunOptions& run_options) {
  const Setup setup(options, purpose_of(run_options), runner::world());
  const Simulation simulation = simulate(setup, run_options, false);
  const vvm::Recording& recording = setup.recording();
  Ran ran{.json = simulation.summary,
          .caption = setup.caption(simulation.plan),
          .has_checkpoints = recording.checkpoints.has_value(),
          .has_usual_folder = simulation.summary.value("folder", "") == setup.output_folder().string(),
          .tune_command = command_line("tune", setup)};
  for (const vvm::Recording::Output& output : recording.outputs)
    ran.frame_formats.emplace_back(vvm::Recording::kFormats[static_cast<int>(output.format)]);
  if (!setup.program().diagnostics.empty()) ran.logs.emplace_back("diagnostics.csv");
  if (recording.probes) ran.logs.emplace_back(recording.probes->is_npy ? "probes.npy" : "probes.csv");
  return ran;
}

Json test(const Options& options, const RunOptions& run_options) {
  const Setup setup(options, purpose_of(run_options), runner::world());
  Simulation simulation = simulate(setup, run_options, true);
  const Json checked = check_expectations(*simulation.solver, setup.listener());
  const bool all_hold =
      std::all_of(checked.begin(), checked.end(), [](const Json& each) { return each["holds"] == true; });
  simulation.summary.update({{"status", all_hold ? 0 : 1}, {"expectations", checked}});
  setup.comm().meet();
  return simulation.summary;
}

}  // namespace paraiso::driver
