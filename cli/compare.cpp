#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <set>
#include <sstream>

#include "base/errors.hpp"
#include "cli/ranking.hpp"
#include "cli/repeat.hpp"
#include "cli/terminal.hpp"
#include "cli/trials.hpp"
#include "runner/run.hpp"
#include "tuner/measure/ranks_runner.hpp"
#include "tuner/store/explanation.hpp"
#include "tuner/store/trials_file.hpp"

namespace paraiso::cli {
namespace {

using tuner::Json;
using Choice = std::pair<std::string, std::string>;
using Combination = std::vector<Choice>;

constexpr int kDefaultRounds = 9;
constexpr double kDefaultRowBudget = 20;
constexpr std::size_t kMostRows = 256;

void declare_compare_options(po::options_description& options) {
  // clang-format off
  options.add_options()
      ("vary", values("KNOB=A,B,..."), "the values of a knob, or of backend, threads, ranks or cells")
      ("rounds", value("N"), "how often each combination is timed, in turns; default 9")
      ("tune", "first tune the other knobs for each combination")
      ("budget", value("TIME"), "for each of those tunings, which it implies; default 20s")
      ("out", value("DIR"), "where the trials and the report go; default NAME.out");
  // clang-format on
  declare_recipe_options(options);
}

bool is_option(const std::string& name) {
  return name == "backend" || name == "threads" || name == "ranks" || name == "cells";
}

std::vector<Combination> combinations(const Arguments& arguments) {
  std::vector<Combination> all = {{}};
  std::vector<Choice> given = arguments.assignments("with");
  for (const Choice& varied : arguments.assignments("vary")) {
    const auto is_same = [&](const Choice& each) { return each.first == varied.first; };
    if (std::any_of(given.begin(), given.end(), is_same) ||
        (is_option(varied.first) && arguments.has(varied.first))) {
      throw InputError(fmt::format("'{}' is varied, so it cannot be given again", varied.first));
    }
    given.push_back(varied);
    std::vector<Combination> longer;
    for (const Combination& start : all) {
      std::istringstream list(varied.second + ",");
      for (std::string item; std::getline(list, item, ',');)
        longer.emplace_back(start).emplace_back(varied.first, item);
    }
    all = std::move(longer);
    if (all.size() > kMostRows)
      throw InputError(fmt::format("compare takes at most {} combinations; 'tune' searches more", kMostRows));
  }
  if (all[0].empty()) throw InputError("compare needs something to vary, as in --vary layout=soa,aos");
  return all;
}

/// The arguments as if the combination had been given by hand. Knobs say nothing to the reference.
Arguments with_choices(Arguments arguments, const Combination& combination) {
  auto& options = static_cast<std::map<std::string, po::variable_value>&>(arguments.options);
  auto knobs =
      arguments.has("with") ? options["with"].as<std::vector<std::string>>() : std::vector<std::string>{};
  for (const auto& [name, text] : combination) {
    if (is_option(name)) {
      options[name] = {text, false};
    } else {
      knobs.push_back(fmt::format("{}={}", name, text));
    }
  }
  options["with"] = {knobs, false};
  if (std::find(combination.begin(), combination.end(), Choice("backend", "reference")) !=
      combination.end()) {
    options.erase("with");
    options.erase("plan");
  }
  return arguments;
}

tuner::Measurement time_reference(const Setup& setup) {
  const auto solver = setup.make_solver({});
  initialize(*solver, runner::read_starting_values(*solver));
  const auto start = base::Clock::now();
  solver->step(1, std::numeric_limits<double>::infinity());
  return {tuner::Verdict::Correct,
          runner::cell_updates_per_second(setup.problem(), 1, base::seconds_since(start))};
}

struct Row {
  Combination combination;
  Setup setup;
  tuner::Trial trial;
};

/// Rows that differ only in their plans share a bench. All running ranks make the same calls.
class Benches {
 public:
  explicit Benches(std::deque<Row>& rows) {
    std::map<std::string, tuner::Cluster> clusters;
    for (const Row& row : rows) clusters[key_of(row)];
    for (Row& row : rows) {
      if (row.setup.interprets()) continue;
      const auto [bench, is_new] =
          benches_.try_emplace(key_of(row), row.setup, 0.5 / static_cast<double>(clusters.size()));
      if (is_new) clusters[bench->first] = row.setup.workload().cluster;
      row.setup.set_cluster(clusters[bench->first]);
      if (row.setup.workload().cluster.ranks > 1) row.trial.plan = row.setup.untuned_plan();
    }
  }

  [[nodiscard]] const Bench& of(const Row& row) const { return benches_.at(key_of(row)); }

  [[nodiscard]] std::string compilers() const {
    std::set<std::string> versions;
    for (const auto& bench : benches_) versions.insert(bench.second.compiler->version());
    return fmt::to_string(fmt::join(versions, "; "));
  }

 private:
  static std::string key_of(const Row& row) { return row.setup.heading() + row.setup.workers(); }

  std::map<std::string, Bench> benches_;
};

/// The leader works with the row's examiner, while other running ranks measure what it says.
void lead(const Row& row, const Bench& bench, const std::function<void(tuner::TrialRunner&)>& work) {
  tuner::LeadingRunner leading(*bench.trial_runner, row.setup.comm(), row.setup.program().axes);
  if (!row.setup.comm().leads()) return leading.follow();
  work(leading);
  leading.dismiss();
}

void tune_row(Row& row, const Bench& bench, double budget) {
  lead(row, bench, [&](tuner::TrialRunner& trial_runner) {
    const tuner::Tuning tuning = search(row.setup, trial_runner, *bench.compiler, budget);
    row.trial.plan = tuning.best().plan;
    for (const tuner::Trial& other : std::span(tuning.ranking).subspan(1)) trial_runner.retire(other.plan);
  });
  row.trial.plan = tuner::plan_from(
      Json::parse(row.setup.comm().broadcast(tuner::to_json(row.trial.plan, vvm::kMaxAxes).dump())));
}

void race_rows(std::deque<Row>& rows, const Benches& benches, int rounds) {
  std::vector<tuner::Trial*> trials;
  for (Row& row : rows) trials.push_back(&row.trial);
  ProgressBar bar;
  double done = 0;
  race(trials, rounds, [&](std::size_t place) {
    const Row& row = rows[place];
    bar.update(done++ / (rounds * static_cast<double>(rows.size())), "measuring");
    return row.setup.interprets() ? time_reference(row.setup)
                                  : benches.of(row).trial_runner->measure(row.trial.plan, base::kNoDeadline);
  });
}

/// The model's own choice and the plain plan, each raced against the winner.
Json baselines_of(const Row& best, const Bench& bench) {
  Json baselines = Json::object();
  lead(best, bench, [&](tuner::TrialRunner& trial_runner) {
    const vvm::Plan untuned = tuner::default_plan(best.setup.workload());
    for (const auto& [key, plan] : {std::pair("default", std::optional(untuned)),
                                    {"plain", plain_plan(best.setup.workload(), untuned)}}) {
      if (!plan) continue;
      const Json trial =
          baseline_json(best.setup, relative_trial(trial_runner, *plan, best.trial.plan, base::kNoDeadline),
                        best.trial.speed());
      if (!trial.is_null()) baselines[key] = trial;
    }
  });
  return baselines;
}

Json row_json(const Row& row) {
  const Setup& setup = row.setup;
  Json json = {{"varied", Json::object()},
               {"backend", setup.target().name()},
               {"threads", setup.workload().threads},
               {"ranks", setup.workload().cluster.ranks},
               {"cells", tuner::cells_json(setup.program(), setup.problem())}};
  for (const auto& [name, text] : row.combination) json["varied"][name] = text;
  if (setup.interprets()) {
    json.update(to_json(row.trial, setup.program().axes));
    json.update({{"plan", Json::object()}, {"command", shell_text(run_words(setup, {}))}});
  } else {
    tuner::PlanSpace space(setup.workload(), setup.pinned());
    json.update(trial_json(setup, space, row.trial));
  }
  return json;
}

int compare(const Arguments& arguments) {
  const auto rounds = static_cast<int>(arguments.count("rounds", 1, 1000).value_or(kDefaultRounds));
  const double budget = arguments.duration("budget").value_or(arguments.has("tune") ? kDefaultRowBudget : 0);
  std::deque<Row> rows;
  for (const Combination& combination : combinations(arguments)) {
    Row& row = rows.emplace_back(
        Row{combination,
            Setup(arguments.operands[0], with_choices(arguments, combination), runner::world(), rows.empty()),
            {}});
    require_steps(row.setup);
    row.trial = {.plan = row.setup.untuned_plan(), .finalist = true};
  }
  const std::filesystem::path folder = writable_folder(rows[0].setup);
  const Benches benches(rows);
  for (Row& row : rows) {
    if (budget > 0 && !row.setup.interprets()) tune_row(row, benches.of(row), budget);
  }
  race_rows(rows, benches, rounds);
  const Row& best = *std::ranges::max_element(rows, {}, [](const Row& row) { return row.trial.speed(); });
  if (best.trial.verdict != tuner::Verdict::Correct)
    throw InternalError("no combination ran correctly: " + best.trial.fault);
  const Json baselines = best.setup.interprets() ? Json::object() : baselines_of(best, benches.of(best));
  if (!runner::world().leads()) return 0;

  for (Row& row : rows) row.trial.tied = &row != &best && !best.trial.beats(row.trial);
  Json answer = heading_json(best.setup, benches.compilers());
  answer["best"] = row_json(best);
  answer.update(baselines);
  for (const Row& row : rows) answer["trials"].push_back(row_json(row));
  deliver(folder, answer, arguments.has("json"));
  return 0;
}

}  // namespace

const Command kCompare = {"compare",
                          "RECIPE",
                          "Measures every combination of some knobs' values.",
                          "blast --vary layout=soa,aos,aosoa --vary tile=0x8x0,0x32x0",
                          declare_compare_options,
                          compare,
                          true};

}  // namespace paraiso::cli
