// One run of a recipe from start to end, as `run` and `test` both make it.

#include <fmt/ranges.h>
#include <unistd.h>

#include <climits>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "driver/setup.hpp"
#include "pages/view.hpp"
#include "runner/fields.hpp"
#include "runner/output/recorder.hpp"
#include "runner/output/writers/formats.hpp"
#include "runner/start/earlier_run.hpp"
#include "tuner/store/trials_file.hpp"

namespace paraiso::driver {
namespace {

namespace fs = std::filesystem;

/// These two make the folder now, so that a long run does not end with nowhere to write.
std::optional<fs::path> save_folder(const Setup& setup, const RunOptions& options) {
  if (!options.save) return std::nullopt;
  fs::path folder = *options.save / options.subfolder;
  if (!setup.comm().leads()) return folder;
  const base::ScratchFolder probe(folder);
  const auto is_saved = [&](const std::string& name) {
    return std::ranges::any_of(setup.program().fields,
                               [&](const vvm::Field& field) { return name == field.name + ".npy"; });
  };
  runner::Folder(folder, setup.listener().notifier(), setup.inputs()).refuse_inputs(is_saved, "--save");
  return folder;
}

std::optional<fs::path> recording_folder(const Setup& setup, const RunOptions& options, bool is_test) {
  const bool is_asked_for = setup.recording().is_asked_for() || setup.options().out || options.restarts;
  if (!is_asked_for && is_test) return std::nullopt;
  const std::string folder = setup.comm().decide([&]() -> std::string {
    const fs::path wanted = setup.options().out && !options.subfolder.empty()
                                ? setup.output_folder() / options.subfolder
                                : setup.output_folder();
    try {
      const base::ScratchFolder probe(wanted);
    } catch (const EnvironmentError& error) {
      if (is_asked_for) throw;
      setup.listener().warn(fmt::format("{}; the run keeps no log and no checkpoint", error.what()));
      return "";
    }
    return wanted;
  });
  return folder.empty() ? std::nullopt : std::optional(folder);
}

runner::Recorder::Options recorder_options(const Setup& setup, const RunOptions& options,
                                           const vvm::Plan& plan, const fs::path& folder, bool is_test) {
  // A test that changed its parameters half way would vouch for neither set.
  const runner::Licence usual = is_test ? runner::Licence::None : runner::Licence::Parameters;
  return {.folder = folder,
          .inputs = setup.inputs(),
          .restarts = options.restarts,
          .licence = options.accepts_changes ? runner::Licence::Any : usual,
          .memory = setup.spare_memory(plan),
          .notify = setup.listener().notifier()};
}

std::unique_ptr<pages::View> open_view(const Setup& setup, const RunOptions::View& options,
                                       runner::Solver& solver) {
  auto view = std::make_unique<pages::View>(solver, setup.recording(), options.port, options.is_paused);
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  setup.listener().notify(
      fmt::format("the view is at http://127.0.0.1:{0}{3} {1}\n  from another machine, first run: ssh -L "
                  "{0}:127.0.0.1:{0} {2}",
                  view->port(), options.is_paused ? "and the run waits there for Resume or Step" : "",
                  host.data(), view->path()));
  return view;
}

runner::Progress run_with_progress(runner::Solver& solver, runner::Recorder* recorder, pages::View* view,
                                   Listener& listener) {
  const Listener::Progress job = listener.start_job();
  const auto report = [&](const runner::Progress& progress) {
    job(progress.fraction, fmt::format("step {}, t = {:.4g}", progress.now.step_count, progress.now.time));
  };
  if (view == nullptr) return run_to_end(solver, runner::Notes(listener.notifier()), recorder, report);
  const runner::Progress end =
      run_to_end(solver, runner::Notes(listener.notifier()), recorder, report,
                 [&](const runner::Progress& progress) { return view->attend(progress); });
  view->finish(end);
  return end;
}

Json diagnostics_of(runner::Solver& solver) {
  const vvm::Program& program = solver.program();
  const std::vector<vvm::Scalar> results = solver.run_block(vvm::BlockId::Diagnostics);
  Json diagnostics = Json::object();
  for (const vvm::Reading& reading : program.diagnostics) {
    diagnostics[reading.name] = to_json(reading, program.block(vvm::BlockId::Diagnostics), results);
  }
  return diagnostics;
}

/// Of a finished run, from its record.
Json summary_in(const runner::Json& record, const vvm::Program& program) {
  Json summary = {{"steps", record.at("steps")},
                  {"time", record.at("time")},
                  {"diagnostics", Json::object()},
                  {"skipped", true}};
  for (const vvm::Reading& reading : program.diagnostics)
    summary["diagnostics"][reading.name] = record["diagnostics"].at(reading.name);
  return summary;
}

Purpose purpose_of(const RunOptions& options) {
  using enum dsl::Overrides::Caller;
  return {.runs = true,
          .follows_tuning = true,
          .caller = options.start_from ? RunFromAnother : Run,
          .warns = !options.repeats_nothing};
}

struct Simulation {
  std::unique_ptr<runner::Solver> solver;
  vvm::Plan plan;
  Json summary;
};

Simulation simulate(const Setup& setup, const RunOptions& options, bool is_test) {
  const vvm::Program& program = setup.program();
  if (options.accepts_changes && !options.restarts) throw InputError("--accept-changes needs --restart");
  // This refuses a bad file before any wait.
  if (setup.comm().leads()) std::ignore = runner::read_starting_values(program, setup.problem(), {});
  const auto save = save_folder(setup, options);
  const ChosenPlan chosen = setup.choose_plan();
  const auto out = recording_folder(setup, options, is_test);
  std::unique_ptr<runner::Solver> solver = setup.make_solver(chosen.plan);
  const std::unique_ptr<pages::View> view = options.view ? open_view(setup, *options.view, *solver) : nullptr;
  std::vector<runner::StartingValues> start = runner::read_starting_values(*solver);
  runner::Origin origin = origin_of(setup);
  std::optional<runner::Recorder> recorder;
  if (out) {
    origin.files = checksums_of(*solver, start);
    recorder.emplace(*solver, origin, recorder_options(setup, options, chosen.plan, *out, is_test));
  }
  std::vector<std::string> doubts = setup.table_doubts();
  runner::Progress end;
  try {
    if (!options.restarts || !recorder->resume()) {
      std::ranges::copy(doubts_about(*solver, start), std::back_inserter(doubts));
      runner::Json source;
      if (options.start_from)
        source = start_from(*options.start_from, *solver, start, setup.listener().notifier());
      if (!options.start_from) initialize(*solver, start);
      const runner::Json same = options.repeats_nothing ? recorder->same_run(source) : runner::Json();
      if (same.contains("diagnostics")) return {nullptr, chosen.plan, summary_in(same, program)};
      if (recorder && (same.is_null() || !recorder->resume())) recorder->begin(source);
    }
    start.clear();
    end = run_with_progress(*solver, recorder ? &*recorder : nullptr, view.get(), setup.listener());
  } catch (const RunError& error) {
    if (recorder) recorder->fail();  // All ranks meet such an error together.
    if (doubts.empty()) throw;
    throw RunError(fmt::format("{}\n  note: {}", error.what(), fmt::join(doubts, "\n  note: ")));
  }
  Json summary = {{"recipe", program.name},
                  {"cells", tuner::cells_json(program, setup.problem())},
                  {"backend", setup.target().name()},
                  {"threads", setup.workload().threads},
                  {"ranks", setup.comm().size()},
                  {"plan", setup.interprets() ? Json::object() : tuner::to_json(chosen.plan, program.axes)},
                  {"plan_origin", setup.interprets() ? "none" : chosen.origin},
                  {"steps", end.now.step_count},
                  {"time", end.now.time},
                  {"stepping_seconds", end.stepping_seconds},
                  {"other_seconds", end.other_seconds},
                  {"cell_updates_per_second",
                   runner::cell_updates_per_second(setup.problem(), end.steps_taken, end.stepping_seconds)},
                  {"diagnostics", diagnostics_of(*solver)}};
  if (save) save_fields(*solver, *save, setup.listener().notifier());
  if (recorder) summary["folder"] = recorder->folder().string();
  if (recorder) recorder->describe_run(summary);
  return {std::move(solver), chosen.plan, std::move(summary)};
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
