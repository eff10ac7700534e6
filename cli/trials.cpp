#include "cli/trials.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/emit.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "cli/launch.hpp"
#include "cli/repeat.hpp"
#include "cli/terminal.hpp"
#include "runner/output/folder.hpp"
#include "tuner/measure/forking_runner.hpp"
#include "tuner/measure/launched_runner.hpp"
#include "tuner/store/explanation.hpp"
#include "tuner/store/plan_files.hpp"

namespace paraiso::cli {
namespace {

std::string outcome_text(const tuner::Trial& trial) {
  if (trial.verdict == tuner::Verdict::Correct) return in_words(trial.speed());
  if (trial.verdict == tuner::Verdict::Wrong) {
    return "WRONG, and rejected: " + trial.fault + ". This is a bug in Paraiso; please report it";
  }
  return "failed: " + trial.fault.substr(0, trial.fault.find('\n'));
}

}  // namespace

void require_steps(const Setup& setup) {
  if (!setup.program().block(vvm::BlockId::Step).writes.empty()) return;
  throw InputError(
      "there is nothing to tune or compare: the recipe has no 'equations' or 'step' that changes a field");
}

std::filesystem::path writable_folder(const Setup& setup) {
  std::filesystem::path folder = setup.output_folder();
  if (!setup.comm().leads()) return folder;
  const base::ScratchFolder probe(folder);
  const std::set<std::string> results = {"plan.yaml", "estimated-plan.yaml", "trials.json", "trials.csv",
                                         "report.html"};
  runner::Folder(folder, notify, setup.as_written().files)
      .refuse_inputs([&](const std::string& name) { return results.contains(name); }, "--out");
  return folder;
}

Bench::Bench(Setup& setup, double memory_share) {
  const tuner::Workload workload = setup.workload();
  if (setup.comm().leads()) compiler.emplace(workload.target);
  if (workload.target.backend == toolchain::Backend::EmulatedCuda)
    fmt::print(stderr,
               "paraiso: warning: the emulator checks plans, but its speeds say nothing of a GPU's\n");
  if (setup.comm().size() > 1)
    trial_runner = std::make_unique<tuner::RanksRunner>(workload, setup.comm(), memory_share);
  if (workload.cluster.ranks == 1)
    trial_runner =
        std::make_unique<tuner::ForkingRunner>(workload, *compiler, backends::emit_solver, memory_share);
  if (trial_runner) return;

  const Arguments& arguments = setup.arguments();
  std::vector<std::string> words = {std::string(kExamine.name), fmt::format("--threads={}", workload.threads),
                                    fmt::format("--memory={}", memory_share),
                                    fmt::format("--backend={}", workload.target.name())};
  for (const auto& [name, text] : arguments.assignments("set"))
    words.push_back(fmt::format("--set={}={}", name, text));
  for (const std::string name : {"cells", "steps", "until"}) {
    if (const auto text = arguments.text(name)) words.push_back(fmt::format("--{}={}", name, *text));
  }
  words.push_back(std::filesystem::absolute(find_recipe(arguments.operands[0])));
  auto launched = std::make_unique<tuner::LaunchedRunner>(
      setup.program(), *compiler, launch_command(workload.cluster.ranks, workload.threads, words));
  setup.set_cluster(launched->cluster());
  trial_runner = std::move(launched);
}

tuner::Tuning search(const Setup& setup, tuner::TrialRunner& trial_runner,
                     const toolchain::Compiler& compiler, double budget, const AfterUntuned& after_untuned) {
  const auto start = base::Clock::now();
  const tuner::Workload workload = setup.workload();
  tuner::PlanSpace space(workload, setup.pinned());
  fmt::print(stderr, "tuning {}, on {}, for up to {}{}\n", setup.heading(), setup.workers(),
             duration_text(budget),
             setup.arguments().words[0] == "tune" ? "; Ctrl-C keeps the best so far" : "");
  if (!trial_runner.small_grid_is_finite()) {
    fmt::print(stderr,
               "paraiso: warning: the recipe fails on a small grid, so plans are checked mainly against "
               "each other\n");
  }
  std::vector<tuner::Trial> earlier = recall_trials(workload, compiler);
  std::erase_if(earlier,
                [&](const tuner::Trial& trial) { return trial.speed() <= 0 || !space.holds(trial.plan); });
  if (!earlier.empty())
    fmt::print(stderr, "going on from {}\n", counted(std::ssize(earlier), "earlier trial"));
  const std::vector<vvm::Plan> seeds = space.seeds();

  std::optional<vvm::Plan> rival;
  const auto report = [&](const tuner::Trial& trial, bool leads) {
    fmt::print(stderr, "[{:3.0f} s] {} {:>12}  {}\n", base::seconds_since(start), leads ? '*' : ' ',
               outcome_text(trial), to_text(trial.plan, workload.program.axes));
    if (after_untuned && trial.plan == seeds.front()) rival = after_untuned(trial.plan);
  };
  const auto breed = [&](const std::vector<tuner::Trial>& trials) {
    const bool is_due =
        rival && space.holds(*rival) && std::ranges::count(trials, *rival, &tuner::Trial::plan) == 0;
    return is_due ? rival : space.breed(trials);
  };
  return tuner::tune(
      {.start = seeds.front(),
       .earlier = earlier,
       .seeds = seeds,
       .budget_seconds = budget - base::seconds_since(start),
       .breed = breed,
       .measure = [&](const vvm::Plan& plan,
                      base::Deadline deadline) { return trial_runner.measure(plan, deadline); },
       .retire = [&](const vvm::Plan& plan) { trial_runner.retire(plan); },
       .report = report,
       .began = start});
}

tuner::Json trial_json(const Setup& setup, tuner::PlanSpace& space, const tuner::Trial& trial) {
  tuner::Json json = explained(trial, setup.workload(), space);
  json["command"] = shell_text(run_words(setup, trial.plan));
  return json;
}

tuner::Json baseline_json(const Setup& setup, tuner::Trial relative, double speed) {
  if (relative.speeds.empty()) return nullptr;
  for (double& each : relative.speeds) each *= speed;
  tuner::PlanSpace space(setup.workload());
  return trial_json(setup, space, relative);
}

tuner::Json heading_json(const Setup& setup, const std::string& compiler) {
  tuner::Json heading = trials_heading(setup.workload(), compiler);
  heading.update({{"paraiso", PARAISO_VERSION}, {"graph", tuner::graph_json(setup.program())}});
  return heading;
}

}  // namespace paraiso::cli
