#include <fmt/format.h>

#include <list>

#include "base/errors.hpp"
#include "driver/trials.hpp"
#include "tuner/measure/ranks_runner.hpp"
#include "tuner/store/plan_files.hpp"

namespace paraiso::driver {
namespace {

using tuner::Trial;

/// Of the budget, until when a plain plan that cannot compete may be measured.
constexpr double kPlainShare = 0.5;
constexpr int kDecidingRounds = 9;

/// A back end and a number of ranks.
struct Candidate {
  Setup setup;
  bool is_optional = false;  ///< A GPU that nobody asked for, so that its failure does not end the tuning.
  std::unique_ptr<Bench> bench;
  tuner::Tuning tuning;
  tuner::Trial plain;  ///< Its speeds are shares of the untuned plan's.
};

/// Runs `work`. If it is optional and fails, this warns and returns false.
bool attempt(bool is_optional, Listener& listener, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    if (!is_optional) throw;
    listener.warn(fmt::format("leaving out the GPU: {}", error.what()));
    return false;
  }
}

std::list<Candidate> candidates_for(const std::vector<Options>& all) {
  std::list<Candidate> candidates;
  for (const Options& options : all)
    candidates.push_back({set_up_tuning(options, {.runs = true, .warns = candidates.empty()})});
  if (runner::world().size() > 1 && all.size() > 1)
    throw InputError("under mpirun or srun, tune takes one back end and one number of ranks");
  if (runner::world().size() == 1 && !all[0].backend && !candidates.front().setup.target().is_gpu() &&
      toolchain::find_gpu()) {
    Options on_gpu = all[0];
    on_gpu.backend = info(toolchain::Backend::Cuda).name;
    attempt(true, *on_gpu.listener, [&] {
      candidates.push_back({set_up_tuning(on_gpu, {.runs = true, .warns = false}), true});
    });
  }
  return candidates;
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
  if (!candidate.setup.pinned().empty()) {
    tuner::PlanSpace space(workload, candidate.setup.pinned());
    const vvm::Plan untuned = space.by_model().front();
    if (const auto plain = plain_plan(workload, untuned); plain && !space.holds(*plain))
      candidate.plain =
          relative_trial(trial_runner, *plain, untuned, start + base::seconds(kPlainShare * budget));
  }
  candidate.tuning = search(candidate.setup, trial_runner, compiler, budget, start);
  const std::optional<vvm::Plan> plain = plain_plan(workload, candidate.tuning.start);
  for (const Trial& trial : candidate.tuning.ranking) {
    if (trial.plan != plain) continue;
    candidate.plain = trial;
    for (double& speed : candidate.plain.speeds) speed /= candidate.tuning.untuned().speed();
  }
  remember(workload, compiler, candidate.tuning);
}

/// The leader searches, and other running ranks measure what it says. It gets the tuned candidates.
std::vector<const Candidate*> search_all(std::list<Candidate>& candidates, double budget) {
  const auto end = base::Clock::now() + base::seconds(budget);
  runner::Communicator& comm = runner::world();
  const double memory_share = 0.5 / static_cast<double>(candidates.size());
  candidates.remove_if([&](Candidate& each) {
    return !attempt(each.is_optional, each.setup.listener(),
                    [&] { each.bench = std::make_unique<Bench>(each.setup, memory_share); });
  });
  base::catch_interrupts();  // not before: a trial runner has just run the recipe in this very process
  std::vector<const Candidate*> tuned;
  for (auto left = static_cast<double>(candidates.size()); Candidate & each : candidates) {
    tuner::LeadingRunner leading(*each.bench->trial_runner, comm, each.setup.program().axes);
    if (!comm.leads()) leading.follow();
    if (!comm.leads() || (!tuned.empty() && base::is_interrupted())) break;
    const double share = std::max(-base::seconds_since(end), 0.0) / left--;
    if (attempt(each.is_optional, each.setup.listener(), [&] { tune_candidate(each, leading, share); }))
      tuned.push_back(&each);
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
      if (cpu.target.is_gpu() || !gpu.target.info().needs_gpu || cpu.cluster.ranks != gpu.cluster.ranks)
        continue;
      remember_faster_gpu(cpu, *candidates[one]->bench->compiler,
                          winners[other].speed() > winners[one].speed() ? gpu.target.gpu.name : "");
    }
  }
}

Tuned conclude(const std::vector<const Candidate*>& candidates, const std::filesystem::path& folder) {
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
  std::vector<Caption> captions;
  for (std::size_t place = 0; candidates.size() > 1 && place < candidates.size(); ++place) {
    const tuner::Workload workload = candidates[place]->setup.workload();
    answer["candidates"].push_back({{"backend", workload.target.name()},
                                    {"ranks", workload.cluster.ranks},
                                    {"threads", workload.threads},
                                    {"best", to_json(winners[place], axes)}});
    captions.push_back(candidates[place]->setup.caption(winners[place].plan));
  }
  Tuned tuned = deliver(folder, answer, best.setup.listener(),
                        plan_file_text(best.setup.workload(), best.tuning.best().plan));
  tuned.candidates = captions;
  tuned.fastest = options_for(best.setup.workload());
  tuned.run_command = command_line("run", best.setup);
  return tuned;
}

}  // namespace

std::optional<Tuned> tune(const std::vector<Options>& candidates, double budget_seconds) {
  std::list<Candidate> all = candidates_for(candidates);
  const std::filesystem::path folder = writable_folder(all.front().setup);
  const std::vector<const Candidate*> tuned = search_all(all, budget_seconds);
  return tuned.empty() ? std::nullopt : std::optional(conclude(tuned, folder));
}

}  // namespace paraiso::driver
