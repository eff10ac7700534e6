#include "driver/trials.hpp"

#include <fmt/format.h>

#include <set>

#include "base/figures.hpp"
#include "base/files.hpp"
#include "driver/ranks.hpp"
#include "runner/output/folder.hpp"
#include "tuner/measure/forking_runner.hpp"
#include "tuner/measure/launched_runner.hpp"
#include "tuner/store/plan_files.hpp"

namespace paraiso::driver {
namespace {

std::string outcome_text(const tuner::Trial& trial) {
  if (trial.verdict == tuner::Verdict::Correct) return base::in_words(trial.speed());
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

Setup set_up_tuning(const Options& options, const Purpose& purpose) {
  Setup setup(options, purpose, runner::world());
  if (setup.interprets()) throw InputError("the reference back end has no plan to tune");
  require_steps(setup);
  std::ignore = tuner::PlanSpace(setup.workload(), setup.pinned());
  return setup;
}

std::filesystem::path writable_folder(const Setup& setup) {
  std::filesystem::path folder = setup.output_folder();
  if (!setup.comm().leads()) return folder;
  const base::ScratchFolder probe(folder);
  const std::set<std::string> results = {"plan.yaml", "estimated-plan.yaml", "trials.json", "trials.csv",
                                         "report.html"};
  runner::Folder(folder, setup.listener().notifier(), setup.as_written().files)
      .refuse_inputs([&](const std::string& name) { return results.contains(name); }, "--out");
  return folder;
}

Bench::Bench(Setup& setup, double memory_share) {
  const tuner::Workload workload = setup.workload();
  if (setup.comm().leads()) compiler.emplace(workload.target);
  if (workload.target.info().is_emulated())
    setup.listener().warn("the emulator checks plans, but its speeds say nothing of a GPU's");
  if (setup.comm().size() > 1)
    trial_runner = std::make_unique<tuner::RanksRunner>(workload, setup.comm(), memory_share);
  if (workload.cluster.ranks == 1)
    trial_runner = std::make_unique<tuner::ForkingRunner>(workload, *compiler, workload.target.info().emit,
                                                          memory_share);
  if (trial_runner) return;

  std::vector<std::string> words = problem_words(setup.options());
  words.insert(
      words.begin(),
      {"examine", std::filesystem::absolute(setup.file()), fmt::format("--threads={}", workload.threads),
       fmt::format("--memory={}", memory_share), fmt::format("--backend={}", workload.target.name())});
  auto launched = std::make_unique<tuner::LaunchedRunner>(
      setup.program(), *compiler, launch_command(workload.cluster.ranks, workload.threads, words));
  setup.set_cluster(launched->cluster());
  trial_runner = std::move(launched);
}

void serve_trials(const Options& options, double memory_share) {
  const Setup setup(options, {.runs = true, .warns = false}, runner::world());
  tuner::serve_trials(setup.workload(), setup.comm(), memory_share);
}

tuner::Tuning search(const Setup& setup, tuner::TrialRunner& trial_runner,
                     const toolchain::Compiler& compiler, double budget, const AfterUntuned& after_untuned) {
  const auto start = base::Clock::now();
  const tuner::Workload workload = setup.workload();
  tuner::PlanSpace space(workload, setup.pinned());
  setup.listener().say(fmt::format("tuning {}, on {}, for up to {}{}", setup.caption().problem,
                                   setup.caption().workers, base::duration_text(budget),
                                   base::catches_interrupts() ? "; Ctrl-C keeps the best so far" : ""));
  if (!trial_runner.small_grid_is_finite()) {
    setup.listener().warn(
        "the recipe fails on a small grid, so plans are checked mainly against "
        "each other");
  }
  std::vector<tuner::Trial> earlier = recall_trials(workload, compiler);
  std::erase_if(earlier,
                [&](const tuner::Trial& trial) { return trial.speed() <= 0 || !space.holds(trial.plan); });
  if (!earlier.empty())
    setup.listener().say(
        fmt::format("going on from {}", base::counted(std::ssize(earlier), "earlier trial")));
  const std::vector<vvm::Plan> seeds = space.seeds();

  std::optional<vvm::Plan> rival;
  const auto report = [&](const tuner::Trial& trial, bool leads) {
    setup.listener().say(fmt::format("[{:3.0f} s] {} {:>12}  {}", base::seconds_since(start),
                                     leads ? '*' : ' ', outcome_text(trial),
                                     to_text(trial.plan, workload.program.axes)));
    if (after_untuned && trial.plan == seeds.front()) rival = after_untuned(trial.plan);
  };
  const auto breed = [&](const std::vector<tuner::Trial>& trials) {
    const bool is_due =
        rival && space.holds(*rival) && std::ranges::count(trials, *rival, &tuner::Trial::plan) == 0;
    return is_due ? rival : space.breed(trials);
  };
  tuner::Tuning tuning =
      tuner::tune({.start = seeds.front(),
                   .earlier = earlier,
                   .seeds = seeds,
                   .budget_seconds = budget - base::seconds_since(start),
                   .breed = breed,
                   .measure = [&](const vvm::Plan& plan,
                                  base::Deadline deadline) { return trial_runner.measure(plan, deadline); },
                   .retire = [&](const vvm::Plan& plan) { trial_runner.retire(plan); },
                   .report = report,
                   .began = start});
  setup.warn_of_cache();
  return tuning;
}

Json trial_json(const Setup& setup, tuner::PlanSpace& space, const tuner::Trial& trial) {
  Json json = explained(trial, setup.workload(), space);
  json["command"] = command_line("run", setup, trial.plan);
  return json;
}

Json baseline_json(const Setup& setup, tuner::Trial relative, double speed) {
  if (relative.speeds.empty()) return nullptr;
  for (double& each : relative.speeds) each *= speed;
  tuner::PlanSpace space(setup.workload());
  return trial_json(setup, space, relative);
}

Json heading_json(const Setup& setup, const std::string& compiler) {
  Json heading = trials_heading(setup.workload(), compiler);
  heading.update({{"paraiso", version()}, {"graph", tuner::graph_json(setup.program())}});
  return heading;
}

}  // namespace paraiso::driver
