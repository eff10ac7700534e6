#include "cli/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "cli/terminal.hpp"
#include "pages/page.hpp"
#include "runner/output/folder.hpp"
#include "runner/output/log.hpp"

namespace paraiso::cli {
namespace {

using tuner::Json;

constexpr int kRowsInTerminal = 10;

double speed_of(const Json& trial) { return trial.at("cell_updates_per_second"); }

Json varied_in(const Json& trial) { return trial.value("varied", Json::object()); }

std::string row_text(const Json& trial, const Json& best) {
  const bool is_correct = trial["verdict"] == "correct";
  const std::string fault = trial.value("fault", "");
  return fmt::format(
      "{:>14}  {:>6}  {:>7.2f}  {:>4}  {}{}{}{}\n",
      is_correct ? in_words(speed_of(trial)) : trial["verdict"].get<std::string>(),
      trial["samples"].size() > 1 ? fmt::format("{:.1f}%", 100 * trial["spread"].get<double>()) : "",
      speed_of(trial) / speed_of(best), trial["rank"].get<int>(), trial["plan_text"].get<std::string>(),
      trial["untuned"] ? " (untuned)" : "", trial["tied"] ? " (tied with 1)" : "",
      is_correct ? "" : ": " + fault.substr(0, fault.find('\n')));
}

std::string csv_text(const std::vector<Json>& tunings) {
  Json columns = Json::object();
  for (const Json& tuning : tunings) columns.update(varied_in(tuning["best"]));
  std::string text;
  for (const auto& column : columns.items()) text += runner::csv_cell(column.key()) + ",";
  text += "cell_updates_per_second,spread,of_best,rank,tied,verdict,plan,recipe,processor,command\n";
  for (const Json& tuning : tunings) {
    for (const Json& trial : tuning["trials"]) {
      for (const auto& column : columns.items())
        text += runner::csv_cell(varied_in(trial).value(column.key(), "")) + ",";
      text += fmt::format("{},{},{},{},{}", speed_of(trial), trial["spread"].get<double>(),
                          speed_of(trial) / speed_of(tuning["best"]), trial["rank"].get<int>(),
                          trial["tied"].get<bool>());
      for (const Json& cell : {trial["verdict"], trial["plan_text"], tuning["recipe"], tuning["processor"],
                               trial.value("command", Json(""))})
        text += "," + runner::csv_cell(cell);
      text += "\n";
    }
  }
  return text;
}

}  // namespace

Json ranked(Json tuning) {
  Json& trials = tuning.at("trials");
  std::vector<std::size_t> order(trials.size());
  std::iota(order.begin(), order.end(), 0);
  // A search has ranked its own, since only its finalists were timed together.
  if (tuning.at("best").contains("varied"))
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t place) { return speed_of(trials.at(place)); });
  const auto describe = [&](Json& trial) {
    const auto axes = static_cast<int>(
        std::min<std::size_t>(trial.value("cells", tuning.at("cells")).size(), vvm::kMaxAxes));
    trial["plan_text"] =
        trial.at("plan").empty() ? "the reference" : to_text(tuner::plan_from(trial["plan"]), axes);
    trial["untuned"] = !trial.contains("varied") && tuning.contains("default") &&
                       trial["plan"] == tuning["default"].at("plan");
  };
  for (std::size_t place = 0; place < order.size(); ++place) {
    describe(trials.at(order[place]));
    trials[order[place]]["rank"] = place + 1;
  }
  tuning["best"] = trials.at(order.at(0));
  return tuning;
}

std::string table_text(const Json& tuning) {
  const Json& best = tuning["best"];
  const auto varied_columns = [&](const Json& trial, bool are_names) {
    std::string text;
    for (const Json varied = varied_in(trial); const auto& column : varied.items()) {
      std::size_t width = column.key().size();
      for (const Json& each : tuning["trials"])
        width = std::max(width, varied_in(each).value(column.key(), "").size());
      text += fmt::format("{:<{}}  ", are_names ? column.key() : column.value().get<std::string>(), width);
    }
    return text;
  };
  std::string text = varied_columns(best, true) + "cell updates/s  spread  of best  rank  plan\n";
  for (const Json& trial : tuning["trials"]) {
    if (trial.contains("varied") || trial["rank"] <= kRowsInTerminal || trial["untuned"] ||
        trial["verdict"] != "correct")
      text += varied_columns(trial, false) + row_text(trial, best);
  }
  std::vector<std::string> gains;
  for (const auto& [key, name] : {std::pair("default", "untuned"), {"plain", "plain stored"}}) {
    if (tuning.contains(key) && speed_of(tuning[key]) > 0)
      gains.push_back(
          fmt::format("{:.2f} times as fast as the {} plan", speed_of(best) / speed_of(tuning[key]), name));
  }
  if (best.contains("limit")) gains.push_back("limited by " + best["limit"].get<std::string>());
  return gains.empty() ? text : fmt::format("{}\nthe winner is {}\n", text, fmt::join(gains, ", "));
}

void write_report(const std::filesystem::path& folder, const std::vector<Json>& tunings,
                  std::map<std::string, std::string> files) {
  files.insert({{"trials.csv", csv_text(tunings)}, {"report.html", pages::page("report.html", tunings)}});
  runner::Folder results(folder, notify);
  for (const auto& [name, text] : files) results.vacate(name);
  for (const auto& [name, text] : files) results.publish_text(name, text);
}

void deliver(const std::filesystem::path& folder, const Json& tuning, bool prints_json,
             const std::string& plan_text) {
  std::map<std::string, std::string> files = {{"trials.json", tuner::to_text(tuning)}};
  if (!plan_text.empty()) files["plan.yaml"] = plan_text;
  const Json table = ranked(tuning);
  write_report(folder, {table}, files);
  if (prints_json) return fmt::print("{}", tuner::to_text(tuning));
  fmt::print(
      "{}measured {}, and wrote in {}: {}trials.json, trials.csv, report.html\nnext: open {} in a browser\n",
      table_text(table), counted(std::ssize(tuning["trials"]), "plan"), folder.string(),
      plan_text.empty() ? "" : "plan.yaml, ", (folder / "report.html").string());
}

}  // namespace paraiso::cli
