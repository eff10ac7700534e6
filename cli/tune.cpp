#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "cli/candidates.hpp"
#include "cli/ranking.hpp"
#include "cli/repeat.hpp"
#include "cli/terminal.hpp"
#include "tuner/measure/ranks_runner.hpp"
#include "tuner/store/explanation.hpp"
#include "tuner/store/plan_files.hpp"
#include "tuner/store/trials_file.hpp"

namespace paraiso::cli {
namespace {

namespace fs = std::filesystem;
using tuner::Json;
using tuner::Trial;

constexpr double kDefaultBudget = 60;
/// Of the budget, until when the plain plan may be measured.
constexpr double kPlainShare = 0.5;
constexpr int kDecidingRounds = 9;

void declare_tune_options(po::options_description& options) {
  // clang-format off
  options.add_options()
      ("budget", value("TIME"), "the time to spend, such as 90s or 10m; default 60s")
      ("estimate", "rank plans by the cost model, and run nothing")
      ("out", value("DIR"), "where plan.yaml, the trials and the report go; default NAME.out");
  // clang-format on
  declare_recipe_options(options);
}

/// Races the winners against each other. Gives each one's trial in that race.
std::vector<Trial> race_winners(const std::vector<const Candidate*>& candidates) {
  std::vector<Trial> winners;
  for (const Candidate* each : candidates) winners.push_back(each->tuning.best());
  std::vector<Trial*> entries;
  for (Trial& winner : winners) entries.push_back(&winner);
  race(entries, candidates.size() > 1 ? kDecidingRounds : 0, [&](std::size_t place) {
    if (base::is_interrupted()) return tuner::Measurement{tuner::Verdict::OutOfTime};
    return candidates[place]->bench->trial_runner->measure(winners[place].plan, base::kNoDeadline);
  });
  return winners;
}

void tune_candidate(Candidate& candidate, tuner::TrialRunner& trial_runner, double budget) {
  const auto start = base::Clock::now();
  const tuner::Workload workload = candidate.setup.workload();
  const toolchain::Compiler& compiler = *candidate.bench->compiler;
  const auto measure_plain = [&](const vvm::Plan& untuned) {
    const base::Deadline deadline = start + base::seconds(kPlainShare * budget);
    const auto plain = base::has_passed(deadline) ? std::nullopt : plain_plan(workload, untuned);
    if (plain) candidate.plain = relative_trial(trial_runner, *plain, untuned, deadline);
    return candidate.plain.speeds.empty() ? std::nullopt : plain;
  };
  candidate.tuning = search(candidate.setup, trial_runner, compiler, budget, measure_plain);
  remember(workload, compiler, candidate.tuning);
}

/// The leader searches, and any other running ranks measure what it says. It gets the candidates that were
/// tuned.
std::vector<const Candidate*> search_all(std::list<Candidate>& candidates, double budget) {
  const auto end = base::Clock::now() + base::seconds(budget);
  runner::Communicator& comm = runner::world();
  const double memory_share = 0.5 / static_cast<double>(candidates.size());
  candidates.remove_if([&](Candidate& each) {
    return !attempt(each, [&] { each.bench = std::make_unique<Bench>(each.setup, memory_share); });
  });
  base::catch_interrupts();  // not before: an examiner has just run the recipe in this very process
  std::vector<const Candidate*> tuned;
  for (auto left = static_cast<double>(candidates.size()); Candidate & each : candidates) {
    tuner::LeadingRunner leading(*each.bench->trial_runner, comm, each.setup.program().axes);
    if (!comm.leads()) leading.follow();
    if (!comm.leads() || (!tuned.empty() && base::is_interrupted())) break;
    const double share = std::max(-base::seconds_since(end), 0.0) / left--;
    if (attempt(each, [&] { tune_candidate(each, leading, share); })) tuned.push_back(&each);
    leading.dismiss();
  }
  return tuned;
}

std::string options_for(const tuner::Workload& workload) {
  return workload.target.is_gpu()
             ? fmt::format("--backend {} --ranks {}", workload.target.name(), workload.cluster.ranks)
             : fmt::format("--ranks {} --threads {}", workload.cluster.ranks, workload.threads);
}

/// So that `run` takes the faster back end, where both were raced on as many ranks.
void remember_back_ends(const std::vector<const Candidate*>& candidates, const std::vector<Trial>& winners) {
  for (std::size_t one = 0; one < candidates.size(); ++one) {
    for (std::size_t other = 0; other < candidates.size(); ++other) {
      const tuner::Workload cpu = candidates[one]->setup.workload();
      const tuner::Workload gpu = candidates[other]->setup.workload();
      if (cpu.target.is_gpu() || gpu.target.backend != toolchain::Backend::Cuda ||
          cpu.cluster.ranks != gpu.cluster.ranks)
        continue;
      remember_faster_gpu(cpu, *candidates[one]->bench->compiler,
                          winners[other].speed() > winners[one].speed() ? gpu.target.gpu.name : "");
    }
  }
}

void conclude(const std::vector<const Candidate*>& candidates, const fs::path& folder, bool prints_json) {
  const std::vector<Trial> winners = race_winners(candidates);
  remember_back_ends(candidates, winners);
  const Candidate& best = *candidates[std::ranges::max_element(winners, {}, &Trial::speed) - winners.begin()];
  const int axes = best.setup.program().axes;
  tuner::PlanSpace space(best.setup.workload(), best.setup.pinned());
  Json answer = heading_json(best.setup, best.bench->compiler->version());
  answer["best"] = trial_json(best.setup, space, best.tuning.best());
  answer["default"] = trial_json(best.setup, space, best.tuning.untuned());
  if (Json plain = baseline_json(best.setup, best.plain, best.tuning.untuned().speed()); !plain.is_null())
    answer["plain"] = plain;
  for (const Trial& trial : best.tuning.ranking)
    answer["trials"].push_back(trial_json(best.setup, space, trial));
  std::string choices;
  for (std::size_t place = 0; candidates.size() > 1 && place < candidates.size(); ++place) {
    const tuner::Workload workload = candidates[place]->setup.workload();
    answer["candidates"].push_back({{"backend", workload.target.name()},
                                    {"ranks", workload.cluster.ranks},
                                    {"threads", workload.threads},
                                    {"best", to_json(winners[place], axes)}});
    choices += fmt::format("{:>24}  {:>14}  {}\n", candidates[place]->setup.workers(),
                           in_words(winners[place].speed()), to_text(winners[place].plan, axes));
  }
  if (!prints_json && !choices.empty())
    fmt::print("{}the fastest is {}\n\n", choices, options_for(best.setup.workload()));
  deliver(folder, answer, prints_json, plan_file_text(best.setup.workload(), best.tuning.best().plan));
  if (!prints_json)
    fmt::print("next: this now uses the winner: {}\n", shell_text(problem_words("run", best.setup)));
}

int tune(const Arguments& arguments) {
  const double budget = arguments.duration("budget").value_or(kDefaultBudget);
  std::list<Candidate> candidates = candidates_for(arguments);
  if (arguments.has("estimate")) {
    if (candidates.size() > 1) throw InputError("--estimate takes one back end and one number of ranks");
    if (runner::world().leads()) print_estimates(candidates.front().setup);
    return 0;
  }
  const fs::path folder = writable_folder(candidates.front().setup);
  const std::vector<const Candidate*> tuned = search_all(candidates, budget);
  if (!tuned.empty()) conclude(tuned, folder, arguments.has("json"));
  return 0;
}

}  // namespace

const Command kTune = {"tune",
                       "RECIPE",
                       "Measures plans, and remembers the fastest for 'run'.",
                       "blast --budget 2m --with layout=aosoa",
                       declare_tune_options,
                       tune,
                       true};

}  // namespace paraiso::cli
