// `tune`, and the hidden command `examine`, which it and `compare` run on the ranks that they start.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/figures.hpp"
#include "cli/command.hpp"
#include "driver/ranks.hpp"

namespace paraiso::cli {
namespace {

constexpr double kDefaultBudget = 60;

void declare_tune_options(po::options_description& options) {
  // clang-format off
  options.add_options()
      ("budget", value("TIME"), "the time to spend, such as 90s or 10m; default 60s")
      ("estimate", "rank plans by the cost model, and run nothing")
      ("out", value("DIR"), "where plan.yaml, the trials and the report go; default NAME.out");
  // clang-format on
  declare_recipe_options(options);
}

/// `--backend` and `--ranks` may list several, and `--ranks` may be `auto`.
std::vector<driver::Options> candidates_of(const Arguments& arguments) {
  std::vector<driver::Options> all = {recipe_options(arguments, true)};
  for (const std::string name : {"backend", "ranks"}) {
    std::optional<std::string> list = arguments.text(name);
    if (!list) continue;
    if (name == "ranks" && list == "auto")
      list = fmt::to_string(fmt::join(driver::likely_rank_counts(), ","));
    for (const driver::Options& start : std::exchange(all, {})) {
      for (const std::string& item : items_in(*list))
        set_variable_option(all.emplace_back(start), name, item);
    }
  }
  return all;
}

std::string estimates_text(const driver::Estimated& estimated) {
  const bool has_ranks = estimated.json["best"].contains("predicted_efficiency");
  const bool has_gpu = estimated.json["best"].contains("registers");
  std::string table =
      fmt::format("rank  estimated cell updates/s  {}{}plan\n", has_ranks ? "predicted efficiency  " : "",
                  has_gpu ? "registers  spilled bytes  occupancy  " : "");
  for (std::size_t place = 0; const Json& trial : estimated.json["trials"]) {
    table += fmt::format("{:>4}  {:>24}  ", place + 1, base::in_words(trial["cell_updates_per_second"]));
    if (has_ranks) table += fmt::format("{:>19.0f}%  ", 100 * trial["predicted_efficiency"].get<double>());
    if (has_gpu)
      table += fmt::format("{:>9}  {:>13}  {:>8.0f}%  ", trial["registers"].get<int>(),
                           trial["spilled_bytes"].get<int>(), 100 * trial["occupancy"].get<double>());
    table += estimated.plans[place++] + "\n";
  }
  if (!estimated.premise.empty()) table += fmt::format("\nthis is a prediction for {}\n", estimated.premise);
  return fmt::format("{}\nnothing was measured; wrote {}\n", table, estimated.plan_file.string());
}

int tune(const Arguments& arguments) {
  const double budget = arguments.duration("budget").value_or(kDefaultBudget);
  const std::vector<driver::Options> candidates = candidates_of(arguments);
  if (!arguments.has("estimate")) {
    if (const auto tuned = driver::tune(candidates, budget))
      arguments.answer(tuned->json, tuned_text(*tuned));
    return 0;
  }
  if (candidates.size() > 1) throw InputError("--estimate takes one back end and one number of ranks");
  if (arguments.has("budget")) throw InputError("--budget cannot apply with --estimate, which runs nothing");
  if (const auto estimated = driver::estimate(candidates[0]))
    arguments.answer(estimated->json, estimates_text(*estimated));
  return 0;
}

void declare_examine_options(po::options_description& options) {
  options.add_options()("memory", value("SHARE"), "of the machine's, for solvers that wait their turn");
  declare_recipe_options(options);
}

int examine(const Arguments& arguments) {
  driver::serve_trials(recipe_options(arguments), arguments.number("memory").value_or(0));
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

const Command kExamine = {"examine",
                          "RECIPE",
                          "Measures the plans that another Paraiso sends it.",
                          "blast",
                          declare_examine_options,
                          examine,
                          true};

}  // namespace paraiso::cli
