#include "cli/simulation.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <climits>
#include <cmath>

#include "base/files.hpp"
#include "cli/origin.hpp"
#include "cli/terminal.hpp"
#include "pages/view.hpp"
#include "runner/fields.hpp"
#include "runner/output/recorder.hpp"
#include "runner/output/writers/formats.hpp"
#include "runner/run.hpp"

namespace paraiso::cli {
namespace {

namespace fs = std::filesystem;

/// These two make the folder now, so that a long run does not end with nowhere to write.
std::optional<fs::path> save_folder(const Setup& setup, const std::string& part) {
  const auto given = setup.arguments().text("save");
  if (!given) return std::nullopt;
  const fs::path folder = *given / fs::path(part);
  if (!setup.comm().leads()) return folder;
  const base::ScratchFolder probe(folder);
  const auto is_saved = [&](const std::string& name) {
    return std::ranges::any_of(setup.program().fields,
                               [&](const vvm::Field& field) { return name == field.name + ".npy"; });
  };
  runner::Folder(folder, notify, setup.inputs()).refuse_inputs(is_saved, "--save");
  return folder;
}

std::optional<fs::path> recording_folder(const Setup& setup, bool always_records, const std::string& part) {
  const Arguments& arguments = setup.arguments();
  const bool is_asked_for =
      setup.recording().is_asked_for() || arguments.has("out") || arguments.has("restart");
  if (!is_asked_for && !always_records) return std::nullopt;
  const std::string folder = setup.comm().decide([&]() -> std::string {
    const fs::path wanted =
        arguments.has("out") && !part.empty() ? setup.output_folder() / part : setup.output_folder();
    try {
      const base::ScratchFolder probe(wanted);
    } catch (const EnvironmentError& error) {
      if (is_asked_for) throw;
      notify(fmt::format("warning: {}; the run keeps no log and no checkpoint", error.what()));
      return "";
    }
    return wanted;
  });
  return folder.empty() ? std::nullopt : std::optional(folder);
}

runner::Recorder::Options recorder_options(const Setup& setup, const vvm::Plan& plan, const fs::path& folder,
                                           bool is_test) {
  // A test that changed its parameters half way would vouch for neither set.
  const runner::Licence usual = is_test ? runner::Licence::None : runner::Licence::Parameters;
  return {.folder = folder,
          .inputs = setup.inputs(),
          .restarts = setup.arguments().has("restart"),
          .licence = setup.arguments().has("accept-changes") ? runner::Licence::Any : usual,
          .memory = setup.spare_memory(plan),
          .notify = notify};
}

std::unique_ptr<pages::View> open_view(const Setup& setup, runner::Solver& solver) {
  const Arguments& arguments = setup.arguments();
  if (!arguments.has("view")) return nullptr;
  auto view = std::make_unique<pages::View>(solver, setup.recording(), arguments.count("port", 0, UINT16_MAX),
                                            arguments.has("paused"));
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  notify(
      fmt::format("the view is at http://127.0.0.1:{0}{3} {1}\n  from another machine, first run: ssh -L "
                  "{0}:127.0.0.1:{0} {2}",
                  view->port(), arguments.has("paused") ? "and the run waits there for Resume or Step" : "",
                  host.data(), view->path()));
  return view;
}

runner::Progress run_with_progress(runner::Solver& solver, runner::Recorder* recorder, pages::View* view) {
  ProgressBar bar;
  const auto report = [&](const runner::Progress& progress) {
    bar.update(progress.fraction,
               fmt::format("step {}, t = {:.4g}", progress.now.step_count, progress.now.time));
  };
  if (view == nullptr) return run_to_end(solver, runner::Notes(notify), recorder, report);
  const runner::Progress end =
      run_to_end(solver, runner::Notes(notify), recorder, report,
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

}  // namespace

void declare_simulation_options(po::options_description& options) {
  declare_recipe_options(options);
  // clang-format off
  options.add_options()
      ("out", value("DIR"), "where outputs, logs and checkpoints go; default NAME.out")
      ("save", value("DIR"), "write every field at the end as DIR/FIELD.npy")
      ("restart", "go on from the newest good checkpoint in the output folder")
      ("accept-changes", "with --restart, go on even if the recipe or its data have changed");
  // clang-format on
}

Simulation simulate(const Setup& setup, bool always_records, const std::string& part) {
  const vvm::Program& program = setup.program();
  const bool restarts = setup.arguments().has("restart");
  if (setup.arguments().has("accept-changes") && !restarts)
    throw InputError("--accept-changes needs --restart");
  std::ignore =
      runner::read_starting_values(program, setup.problem(), {});  // refuses a bad file before any wait
  const auto save = save_folder(setup, part);
  const ChosenPlan chosen = setup.choose_plan();
  const auto out = recording_folder(setup, always_records, part);
  std::unique_ptr<runner::Solver> solver = setup.make_solver(chosen.plan);
  const std::unique_ptr<pages::View> view = open_view(setup, *solver);
  std::vector<runner::StartingValues> start = runner::read_starting_values(*solver);
  runner::Origin origin = origin_of(setup);
  std::optional<runner::Recorder> recorder;
  if (out) {
    origin.files = checksums_of(*solver, start);
    recorder.emplace(*solver, origin, recorder_options(setup, chosen.plan, *out, !always_records));
  }
  std::vector<std::string> doubts = setup.table_doubts();
  runner::Progress end;
  try {
    if (!restarts || !recorder->resume()) {
      std::ranges::copy(doubts_about(*solver, start), std::back_inserter(doubts));
      initialize(*solver, start);
      if (recorder) recorder->begin();
    }
    start.clear();
    end = run_with_progress(*solver, recorder ? &*recorder : nullptr, view.get());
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
  if (save) save_fields(*solver, *save, notify);
  if (recorder) summary["folder"] = recorder->folder().string();
  if (recorder) recorder->describe_run(summary);
  return {std::move(solver), chosen.plan, std::move(summary)};
}

Json scalar_json(vvm::Scalar value, vvm::Type type) {
  if (type == vvm::Type::Bool) return value.integer() != 0;
  if (!is_real(type)) return value.integer();
  if (std::isnan(value.real())) return "nan";
  return std::isinf(value.real()) ? Json(fmt::to_string(value.real())) : Json(value.real());
}

Json to_json(const vvm::Reading& reading, const vvm::Block& block, const std::vector<vvm::Scalar>& results) {
  std::vector<Json> items;
  items.reserve(reading.results.size());
  for (const int result : reading.results)
    items.push_back(scalar_json(results[result], block.graph[block.results[result]].type));
  if (items.empty()) return Json::array();
  for (auto length = reading.shape.rbegin(); length != reading.shape.rend(); ++length) {
    std::vector<Json> lists;
    for (auto first = items.begin(); first != items.end(); first += *length)
      lists.emplace_back(std::vector(first, first + *length));
    items = std::move(lists);
  }
  return items[0];
}

std::string value_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_number_float()) return fmt::to_string(value.get<double>());
  if (!value.is_array()) return value.dump();
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(value_text(item));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

}  // namespace paraiso::cli
