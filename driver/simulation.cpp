#include "driver/simulation.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <climits>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "driver/steering.hpp"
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

std::unique_ptr<pages::View> open_view(const Setup& setup, const RunOptions::View& options) {
  auto view = std::make_unique<pages::View>(setup.program(), setup.problem(), setup.recording(),
                                            setup.comm().leads(), options.port, options.is_paused);
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  setup.listener().notify(
      fmt::format("the view is at http://127.0.0.1:{0}{3} {1}\n  from another machine, first run: ssh -L "
                  "{0}:127.0.0.1:{0} {2}",
                  view->port(), options.is_paused ? "and the run waits there for Resume or Step" : "",
                  host.data(), view->path()));
  return view;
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

/// The legs that one command runs: one, and another for each change that the view makes.
class LegChain {
 public:
  LegChain(const Setup& setup, const RunOptions& options, bool is_test)
      : setup_(&setup),
        options_(options),
        is_test_(is_test),
        save_(save_folder(setup, options)),
        chosen_(setup.choose_plan()),
        origin_(origin_of(setup)) {}

  Simulation simulate() && {
    const auto out = recording_folder(*setup_, options_, is_test_);
    solver_ = setup_->make_solver(chosen_.plan);
    if (options_.view) view_ = open_view(*setup_, *options_.view);
    std::vector<runner::StartingValues> start = runner::read_starting_values(*solver_);
    if (out) {
      origin_.files = checksums_of(*solver_, start);
      recorder_.emplace(*solver_, origin_, recorder_options(*setup_, options_, chosen_.plan, *out, is_test_));
    }
    std::vector<std::string> doubts = setup_->table_doubts();
    try {
      if (!options_.restarts || !recorder_->resume()) {
        std::ranges::copy(doubts_about(*solver_, start), std::back_inserter(doubts));
        if (const runner::Json same = begin(start); same.contains("diagnostics"))
          return {.plan = chosen_.plan, .summary = summary_in(same, setup_->program())};
      }
      start.clear();
      while (std::unique_ptr<Setup> changed = run_leg()) begin_changed_leg(std::move(changed));
    } catch (const RunError& error) {
      if (recorder_) recorder_->fail();  // All ranks meet such an error together.
      if (doubts.empty()) throw;
      throw RunError(fmt::format("{}\n  note: {}", error.what(), fmt::join(doubts, "\n  note: ")));
    }
    Json summary = summarize();
    if (save_) save_fields(*solver_, *save_, setup_->listener().notifier());
    if (recorder_) summary["folder"] = recorder_->folder().string();
    if (recorder_) recorder_->describe_run(summary);
    return {std::move(steered_), std::move(solver_), chosen_.plan, std::move(summary)};
  }

 private:
  /// Gives the folder's record if that is of this very run, which is then not repeated.
  runner::Json begin(std::vector<runner::StartingValues>& start) {
    runner::Json source;
    if (options_.start_from)
      source = start_from(*options_.start_from, *solver_, start, setup_->listener().notifier());
    if (!options_.start_from) initialize(*solver_, start);
    runner::Json same = options_.repeats_nothing ? recorder_->same_run(source) : runner::Json();
    if (recorder_ && !same.contains("diagnostics") && (same.is_null() || !recorder_->resume()))
      recorder_->begin(source);
    return same;
  }

  /// To the end, or until the view changes a parameter. Then it gives the next leg's set-up.
  std::unique_ptr<Setup> run_leg() {
    Listener& listener = setup_->listener();
    const Listener::Progress job = listener.start_job();
    const auto report = [&](const runner::Progress& progress) {
      job(progress.fraction, fmt::format("step {}, t = {:.4g}", progress.now.step_count, progress.now.time));
    };
    std::function<std::int64_t(const runner::Progress&)> pace;
    if (view_) view_->follow(viewed_leg());
    if (view_) pace = [&](const runner::Progress& progress) { return view_->attend(progress); };
    const runner::Progress leg = run_to_end(*solver_, runner::Notes(listener.notifier()),
                                            recorder_ ? &*recorder_ : nullptr, report, pace);
    end_ = {.now = leg.now,
            .steps_taken = end_.steps_taken + leg.steps_taken,
            .stepping_seconds = end_.stepping_seconds + leg.stepping_seconds,
            .other_seconds = end_.other_seconds + leg.other_seconds};
    if (view_ && !proposed_) view_->finish(end_);
    return std::move(proposed_);
  }

  pages::View::Leg viewed_leg() {
    pages::View::Leg leg{solver_.get()};
    if (recorder_) leg.log = recorder_->folder() / runner::kDiagnosticsLog;
    // A change that is not recorded is not offered.
    if (recorder_ && !is_test_) leg.parameters = steerable_parameters(*setup_);
    leg.propose = [this](const pages::ParameterChange& change) -> std::string {
      try {
        proposed_ = steered(*setup_, origin_, change.first, change.second);
        return {};
      } catch (const InputError& error) {
        return error.what();
      }
    };
    return leg;
  }

  void begin_changed_leg(std::unique_ptr<Setup> changed) {
    recorder_->hand_over();
    const fs::path folder = setup_->comm().broadcast(recorder_->folder());
    recorder_.reset();
    solver_.reset();  // Two might not fit.
    steered_ = std::move(changed);
    setup_ = steered_.get();
    auto files = std::move(origin_.files);
    origin_ = origin_of(*setup_);
    origin_.files = std::move(files);
    solver_ = setup_->make_solver(chosen_.plan);
    runner::Recorder::Options resuming = recorder_options(*setup_, options_, chosen_.plan, folder, is_test_);
    resuming.restarts = true;
    if (!recorder_.emplace(*solver_, origin_, resuming).resume())
      throw EnvironmentError("the checkpoint that was just written has gone from " + folder.string());
    const auto& [name, value] = setup_->options().settings.back();
    setup_->listener().notify(
        fmt::format("to keep that in a restart, add --set '{}={}'", name.substr(name.find('.') + 1), value));
  }

  [[nodiscard]] Json summarize() const {
    const Setup& setup = *setup_;
    const vvm::Program& program = setup.program();
    return {{"recipe", program.name},
            {"cells", tuner::cells_json(program, setup.problem())},
            {"backend", setup.target().name()},
            {"threads", setup.workload().threads},
            {"ranks", setup.comm().size()},
            {"plan", setup.interprets() ? Json::object() : tuner::to_json(chosen_.plan, program.axes)},
            {"plan_origin", setup.interprets() ? "none" : chosen_.origin},
            {"steps", end_.now.step_count},
            {"time", end_.now.time},
            {"stepping_seconds", end_.stepping_seconds},
            {"other_seconds", end_.other_seconds},
            {"cell_updates_per_second",
             runner::cell_updates_per_second(setup.problem(), end_.steps_taken, end_.stepping_seconds)},
            {"diagnostics", diagnostics_of(*solver_)}};
  }

  const Setup* setup_;
  const RunOptions& options_;
  const bool is_test_;
  const std::optional<fs::path> save_;
  const ChosenPlan chosen_;
  std::unique_ptr<Setup> steered_;  ///< What `setup_` points to, after a change.
  std::unique_ptr<Setup> proposed_;
  runner::Origin origin_;
  std::unique_ptr<runner::Solver> solver_;
  std::unique_ptr<pages::View> view_;
  std::optional<runner::Recorder> recorder_;
  runner::Progress end_;
};

}  // namespace

Simulation simulate(const Setup& setup, const RunOptions& options, bool is_test) {
  if (options.accepts_changes && !options.restarts) throw InputError("--accept-changes needs --restart");
  // This refuses a bad file before any wait.
  if (setup.comm().leads()) std::ignore = runner::read_starting_values(setup.program(), setup.problem(), {});
  return LegChain(setup, options, is_test).simulate();
}

}  // namespace paraiso::driver
