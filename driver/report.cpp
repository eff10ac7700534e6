// Writes the trials of a tuning or a comparison: as JSON, as CSV and on a page.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <span>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "data/text/text.hpp"
#include "driver/trials.hpp"
#include "pages/page.hpp"
#include "runner/output/log.hpp"

namespace paraiso::driver {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kLargestTrialsFile = 64 << 20;
constexpr int kDeepestTrials = 16;

double speed_of(const Json& trial) { return trial.at("cell_updates_per_second"); }

Json varied_in(const Json& trial) { return trial.value("varied", Json::object()); }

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

std::string row_name(const Json& trial) {
  std::vector<std::string> settings;
  for (const Json varied = varied_in(trial); const auto& each : varied.items())
    settings.push_back(each.key() + "=" + each.value().get<std::string>());
  return fmt::to_string(fmt::join(settings, " "));
}

/// What a comparison found, from its rows in order of speed.
std::string conclusion(const std::vector<const Json*>& rows) {
  std::vector<std::string> ties;
  std::vector<const Json*> slower;
  for (const Json* row : std::span(rows).subspan(1)) {
    if ((*row)["verdict"] != "correct") continue;
    (*row)["tied"] ? ties.push_back(row_name(*row)) : slower.push_back(row);
  }
  if (slower.empty() && ties.empty()) return fmt::format("Only {} was measured.", row_name(*rows[0]));
  if (slower.empty())
    return fmt::format("It makes no difference: all {} are equally fast, within the noise.", ties.size() + 1);
  const auto against = [&](const Json* row) {
    return fmt::format("{:.2f} times as fast as {}", speed_of(*rows[0]) / speed_of(*row), row_name(*row));
  };
  return fmt::format(
      "The fastest is {}{}: it is {}{}.", row_name(*rows[0]),
      ties.empty() ? ""
                   : ", tied with " + (ties.size() == 1 ? ties[0] : base::counted(std::ssize(ties), "other")),
      against(slower.front()), slower.size() > 1 ? ", and " + against(slower.back()) : "");
}

/// Empty unless the plans that were timed together varied too much.
std::string doubt(const Json& trials) {
  constexpr double kWidestSpread = 0.05;
  std::vector<double> spreads;
  for (const Json& trial : trials) {
    if (trial.value("finalist", false) && trial["samples"].size() > 2) spreads.push_back(trial["spread"]);
  }
  const double spread = tuner::median(spreads);
  if (spread <= kWidestSpread) return "";
  return fmt::format(
      "The machine was too busy to rank close plans: one plan's speed varied by {:.0f}% from turn to turn. "
      "Try again when it is idle.",
      100 * spread);
}

/// Gives each trial its `rank`, its `plan_text` and whether it is the `untuned` one. It adds any `conclusion`
/// and `doubt`.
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
  if (tuning.contains("graph")) pages::lay_out_graph(tuning["graph"]);
  tuning["best"] = trials.at(order.at(0));
  std::vector<const Json*> rows;
  for (const std::size_t place : order) rows.push_back(&trials[place]);
  tuning.update(
      {{"conclusion", rows[0]->contains("varied") ? conclusion(rows) : ""}, {"doubt", doubt(trials)}});
  return tuning;
}

/// `files` has the texts of others, by name. Earlier ones move aside together.
void write_report(const std::filesystem::path& folder, const std::vector<Json>& tunings, Listener& listener,
                  std::map<std::string, std::string> files = {}) {
  files.insert({{"trials.csv", csv_text(tunings)}, {"report.html", pages::page("report.html", tunings)}});
  runner::Folder results(folder, listener.notifier());
  for (const auto& [name, text] : files) results.vacate(name);
  for (const auto& [name, text] : files) results.publish_text(name, text);
}

/// `kinds` has a value of the right type for each key, and the first `required` must be there.
void check_keys(const Json& object, const Json& kinds, int required) {
  for (const auto& kind : kinds.items()) {
    const auto found = object.find(kind.key());
    const bool is_right = found == object.end()
                              ? required <= 0
                              : found->type_name() == std::string_view(kind.value().type_name());
    if (!is_right)
      throw InputError(fmt::format("'{}' is missing, or is no {}", kind.key(), kind.value().type_name()));
    --required;
  }
}

void check_tuning(const Json& tuning) {
  const Json map = Json::object();
  const Json list = Json::array();
  check_keys(tuning, {{"version", 0}}, 1);
  if (tuning["version"] != tuner::kTrialsVersion)
    throw InputError(fmt::format("it has version {}, but this Paraiso reads only version {}",
                                 tuning["version"].dump(), tuner::kTrialsVersion));
  if (tuning.contains("estimated")) throw InputError("it holds estimates, and no measurements");
  check_keys(tuning,
             {{"recipe", ""},
              {"processor", ""},
              {"cells", list},
              {"best", map},
              {"trials", list},
              {"default", map},
              {"plain", map},
              {"graph", list}},
             5);
  if (tuning["trials"].empty()) throw InputError("it has no trials");
  for (const Json& trial : tuning["trials"]) {
    check_keys(trial,
               {{"plan", map},
                {"cell_updates_per_second", 0},
                {"spread", 0},
                {"samples", list},
                {"tied", true},
                {"verdict", ""},
                {"varied", map},
                {"fault", ""},
                {"command", ""},
                {"limit", ""},
                {"parts", list},
                {"loops", list},
                {"finalist", true},
                {"cells", list}},
               6);
    for (const Json varied = varied_in(trial); const auto& each : varied.items())
      check_keys(varied, {{each.key(), ""}}, 1);
  }
  for (const char* key : {"default", "plain"}) {
    if (tuning.contains(key)) check_keys(tuning[key], {{"cell_updates_per_second", 0}}, 1);
  }
}

Json read_tuning(fs::path file) {
  std::error_code error;
  if (fs::is_directory(file, error)) file /= "trials.json";
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) throw InputError(fmt::format("cannot read {}: {}", file.string(), error.message()));
  const auto is_shallow = [](int depth, Json::parse_event_t, const Json&) {
    if (depth > kDeepestTrials) throw InputError("it is nested too deeply");
    return true;
  };
  try {
    if (size > kLargestTrialsFile) throw InputError("it is too large");
    // Decoding straightens quotes, even within names, so it is only for what is not JSON as it stands.
    const std::string bytes = base::contents(file);
    const Json as_it_is = Json::parse(bytes, is_shallow, false);
    const Json tuning = as_it_is.is_discarded() ? Json::parse(data::plain_text(bytes), is_shallow) : as_it_is;
    check_tuning(tuning);
    Json table = ranked(tuning);
    if (table["best"]["verdict"] != "correct" || table["best"]["cell_updates_per_second"] <= 0)
      throw InputError("no plan in it ran");
    return table;
  } catch (const std::exception& fault) {
    const std::string_view text = fault.what();
    throw InputError(fmt::format("{} is not a trials.json of 'tune' or 'compare': {}", file.string(),
                                 text.substr(text.starts_with('[') ? text.find("] ") + 2 : 0)));
  }
}

}  // namespace

Tuned deliver(const fs::path& folder, const Json& tuning, Listener& listener, const std::string& plan_text) {
  std::map<std::string, std::string> files = {{"trials.json", base::json_text(tuning)}};
  if (!plan_text.empty()) files["plan.yaml"] = plan_text;
  Tuned tuned{.json = tuning, .table = ranked(tuning), .folder = folder};
  write_report(folder, {tuned.table}, listener, files);
  return tuned;
}

std::vector<Json> report(const std::vector<std::string>& files, const fs::path& folder, Listener& listener) {
  std::vector<Json> tables;
  std::ranges::transform(files, std::back_inserter(tables), read_tuning);
  write_report(folder, tables, listener);
  return tables;
}

}  // namespace paraiso::driver
