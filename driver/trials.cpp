#include "driver/trials.hpp"

#include <fmt/format.h>

#include <functional>
#include <set>

#include "base/figures.hpp"
#include "base/files.hpp"
#include "driver/ranks.hpp"
#include "runner/output/folder.hpp"
#include "toolchain/machine.hpp"
#include "tuner/measure/forking_runner.hpp"
#include "tuner/measure/launched_runner.hpp"
#include "tuner/search/itinerary.hpp"
#include "tuner/store/plan_files.hpp"

namespace paraiso::driver {
namespace {

/// A machine drifts, so only a ratio means anything.
std::string outcome_text(const tuner::Trial& trial, double untuned_speed) {
  if (trial.verdict == tuner::Verdict::Correct)
    return fmt::format("{:.2f} of untuned", trial.speed() / untuned_speed);
  if (trial.verdict == tuner::Verdict::Wrong) {
    return "WRONG, and rejected: " + trial.fault + ". This is a bug in Paraiso; please report it";
  }
  return "failed: " + trial.fault.substr(0, trial.fault.find('\n'));
}

/// Compiles the first plan, and with it as many of the next as the cores have room for.
class Preparer {
 public:
  Preparer(const vvm::Program& program, const toolchain::Compiler& compiler, const vvm::Plan& start)
      : program_(program), compiler_(compiler), done_{start.code_knobs()} {}

  void operator()(const std::vector<vvm::Plan>& plans, base::Deadline deadline) {
    std::vector<backends::Units> solvers;
    for (std::ptrdiff_t units = 0; const vvm::Plan& plan : plans) {
      const bool is_new = std::ranges::count(done_, plan.code_knobs()) == 0;
      if (units >= toolchain::this_machine().cores || (!is_new && solvers.empty())) break;
      if (!is_new) continue;
      done_.push_back(plan.code_knobs());
      units += std::ssize(solvers.emplace_back(compiler_.backend().units(program_, plan)));
    }
    if (solvers.size() > 1) compiler_.prepare(deadline, solvers);
  }

 private:
  const vvm::Program& program_;
  const toolchain::Compiler& compiler_;
  std::vector<vvm::Plan> done_;
};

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
    trial_runner = std::make_unique<tuner::ForkingRunner>(
        workload, *compiler, std::bind_front(&toolchain::BackendInfo::units, &workload.target.info()),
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
                     const toolchain::Compiler& compiler, double budget, base::Clock::time_point start) {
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
  setup.require_memory(seeds.front());

  tuner::Itinerary itinerary(space, seeds);
  if (const auto plain = plain_plan(workload, seeds.front())) itinerary.add_rival(*plain);
  double untuned_speed = 0;
  const auto report = [&](const tuner::Trial& trial, bool leads) {
    if (trial.plan == seeds.front()) untuned_speed = trial.speed();
    setup.listener().say(fmt::format("[{:3.0f} s] {} {:>12}  {}", base::seconds_since(start),
                                     leads ? '*' : ' ', outcome_text(trial, untuned_speed),
                                     to_text(trial.plan, workload.program.axes)));
  };
  tuner::Tuning tuning =
      tuner::tune({.start = seeds.front(),
                   .earlier = earlier,
                   .budget_seconds = budget - base::seconds_since(start),
                   .propose = std::bind_front(&tuner::Itinerary::propose, &itinerary),
                   .prepare = Preparer(workload.program, compiler, seeds.front()),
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
  heading.update(
      {{"paraiso", version()}, {"commit", commit()}, {"graph", tuner::graph_json(setup.program())}});
  return heading;
}

}  // namespace paraiso::driver
