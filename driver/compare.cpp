#include <fmt/ranges.h>

#include <deque>
#include <limits>
#include <set>

#include "base/errors.hpp"
#include "driver/trials.hpp"
#include "runner/run.hpp"
#include "tuner/measure/ranks_runner.hpp"

namespace paraiso::driver {
namespace {

tuner::Measurement time_reference(const Setup& setup) {
  const auto solver = setup.make_solver({});
  initialize(*solver, runner::read_starting_values(*solver));
  const auto start = base::Clock::now();
  solver->step(1, std::numeric_limits<double>::infinity());
  return {tuner::Verdict::Correct,
          runner::cell_updates_per_second(setup.problem(), 1, base::seconds_since(start))};
}

struct Row {
  Assignments varied;
  Setup setup;
  tuner::Trial trial;
};

/// The same for rows that differ only in their plans.
std::string key_of(const Row& row) { return row.setup.caption().problem + row.setup.caption().workers; }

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
  std::map<std::string, Bench> benches_;
};

/// Gives rows that differ only in knobs one plan, but for those: the first of the rows' own that suits them
/// all. False if there is none.
bool hold_other_knobs(const std::vector<Row*>& rows) {
  std::deque<tuner::PlanSpace> spaces;
  for (const Row* row : rows) spaces.emplace_back(row->setup.workload(), row->setup.pinned());
  for (const Row* model : rows) {
    std::vector<vvm::Plan> plans;
    for (const Row* row : rows) {
      const vvm::Plan plan = with_knobs(model->trial.plan, row->setup.pinned());
      if (!spaces[plans.size()].holds(plan)) break;
      plans.push_back(plan);
    }
    if (plans.size() < rows.size()) continue;
    for (std::size_t place = 0; place < rows.size(); ++place) rows[place]->trial.plan = plans[place];
    return true;
  }
  return false;
}

void hold_other_knobs(std::deque<Row>& rows) {
  std::map<std::string, std::vector<Row*>> groups;
  for (Row& row : rows) {
    if (!row.setup.interprets()) groups[key_of(row)].push_back(&row);
  }
  for (const auto& [key, group] : groups) {
    if (!hold_other_knobs(group))
      group[0]->setup.listener().warn(
          "no one setting of the other knobs suits every row, so each has its own");
  }
}

/// The leader works with the row's trial runner, while other running ranks measure what it says.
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
  const Listener::Progress job = rows[0].setup.listener().start_job();
  double done = 0;
  race(trials, rounds, [&](std::size_t place) {
    const Row& row = rows[place];
    job(done++ / (rounds * static_cast<double>(rows.size())), "measuring");
    return row.setup.interprets() ? time_reference(row.setup)
                                  : benches.of(row).trial_runner->measure(row.trial.plan, base::kNoDeadline);
  });
}

/// The model's own choice and the plain plan. Each is raced against the winner, unless it is a row.
Json baselines_of(const std::deque<Row>& rows, const Row& best, const Bench& bench) {
  Json baselines = Json::object();
  lead(best, bench, [&](tuner::TrialRunner& trial_runner) {
    const vvm::Plan untuned = tuner::default_plan(best.setup.workload());
    for (const auto& [key, plan] : {std::pair("default", std::optional(untuned)),
                                    {"plain", plain_plan(best.setup.workload(), untuned)}}) {
      if (!plan) continue;
      const auto row = std::ranges::find_if(rows, [&, &plan = plan](const Row& each) {
        return key_of(each) == key_of(best) && each.trial.plan == plan;
      });
      const Json trial =
          row != rows.end()
              ? baseline_json(best.setup, row->trial, 1)
              : baseline_json(best.setup,
                              relative_trial(trial_runner, *plan, best.trial.plan, base::kNoDeadline),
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
  for (const auto& [name, text] : row.varied) json["varied"][name] = text;
  if (setup.interprets()) {
    json.update(to_json(row.trial, setup.program().axes));
    json.update({{"plan", Json::object()}, {"command", command_line("run", setup)}});
  } else {
    tuner::PlanSpace space(setup.workload(), setup.pinned());
    json.update(trial_json(setup, space, row.trial));
  }
  return json;
}

}  // namespace

std::optional<Tuned> compare(const std::vector<Variant>& variants, int rounds, double budget_seconds,
                             bool adapts) {
  std::deque<Row> rows;
  for (const auto& [varied, options] : variants) {
    Row& row = rows.emplace_back(
        Row{varied, Setup(options, {.runs = true, .warns = rows.empty()}, runner::world()), {}});
    require_steps(row.setup);
    row.trial = {.plan = row.setup.untuned_plan(), .finalist = true};
  }
  const std::filesystem::path folder = writable_folder(rows[0].setup);
  const Benches benches(rows);
  if (!adapts && budget_seconds == 0) hold_other_knobs(rows);
  for (Row& row : rows) {
    if (budget_seconds > 0 && !row.setup.interprets()) tune_row(row, benches.of(row), budget_seconds);
  }
  race_rows(rows, benches, rounds);
  const Row& best = *std::ranges::max_element(rows, {}, [](const Row& row) { return row.trial.speed(); });
  if (best.trial.verdict != tuner::Verdict::Correct)
    throw InternalError("no combination ran correctly: " + best.trial.fault);
  const Json baselines =
      best.setup.interprets() ? Json::object() : baselines_of(rows, best, benches.of(best));
  if (!runner::world().leads()) return std::nullopt;

  for (Row& row : rows) row.trial.tied = &row != &best && !best.trial.beats(row.trial);
  Json answer = heading_json(best.setup, benches.compilers());
  answer["best"] = row_json(best);
  answer.update(baselines);
  for (const Row& row : rows) answer["trials"].push_back(row_json(row));
  return deliver(folder, answer, best.setup.listener());
}

}  // namespace paraiso::driver
