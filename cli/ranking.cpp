// Trials as a table in the terminal.
#include <fmt/ranges.h>

#include "base/figures.hpp"
#include "cli/command.hpp"

namespace paraiso::cli {
namespace {

constexpr int kRowsInTerminal = 10;

double speed_of(const Json& trial) { return trial.at("cell_updates_per_second"); }

Json varied_in(const Json& trial) { return trial.value("varied", Json::object()); }

std::string row_text(const Json& trial, const Json& best) {
  const bool is_correct = trial["verdict"] == "correct";
  const std::string fault = trial.value("fault", "");
  return fmt::format(
      "{:>14}  {:>6}  {:>7.2f}  {:>4}  {}{}{}{}\n",
      is_correct ? base::in_words(speed_of(trial)) : trial["verdict"].get<std::string>(),
      trial["samples"].size() > 1 ? fmt::format("{:.1f}%", 100 * trial["spread"].get<double>()) : "",
      speed_of(trial) / speed_of(best), trial["rank"].get<int>(), trial["plan_text"].get<std::string>(),
      trial["untuned"] ? " (untuned)" : "", trial["tied"] ? " (tied with 1)" : "",
      is_correct ? "" : ": " + fault.substr(0, fault.find('\n')));
}

}  // namespace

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
  std::string text;
  for (const std::string sentence : {tuning["conclusion"], tuning["doubt"]})
    text += sentence.empty() ? "" : sentence + "\n\n";
  text += varied_columns(best, true) + "cell updates/s  spread  of best  rank  plan\n";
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

std::string tuned_text(const driver::Tuned& tuned) {
  std::string text;
  for (std::size_t place = 0; const driver::Caption& candidate : tuned.candidates)
    text += fmt::format("{:>24}  {:>14}  {}\n", candidate.workers,
                        base::in_words(speed_of(tuned.json["candidates"][place++]["best"])), candidate.plan);
  if (!text.empty()) text += fmt::format("the fastest is {}\n\n", tuned.fastest);
  const bool has_winner = !tuned.run_command.empty();
  text += fmt::format(
      "{}measured {}, and wrote in {}: {}trials.json, trials.csv, report.html\nnext: open {} in a browser\n",
      table_text(tuned.table), base::counted(std::ssize(tuned.json["trials"]), "plan"), tuned.folder.string(),
      has_winner ? "plan.yaml, " : "", (tuned.folder / "report.html").string());
  return has_winner ? fmt::format("{}next: this now uses the winner: {}\n", text, tuned.run_command) : text;
}

}  // namespace paraiso::cli
