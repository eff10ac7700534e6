#include <fmt/format.h>

#include <algorithm>

#include "base/files.hpp"
#include "cli/command.hpp"
#include "cli/ranking.hpp"
#include "data/text/text.hpp"

namespace paraiso::cli {
namespace {

namespace fs = std::filesystem;
using tuner::Json;

constexpr std::uintmax_t kLargestTrialsFile = 64 << 20;
constexpr int kDeepestTrials = 16;

void declare_report_options(po::options_description& options) {
  options.add_options()("out", value("DIR"), "where report.html and trials.csv go; default report.out");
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
                {"cells", list}},
               6);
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
    std::ignore = table_text(table);
    return table;
  } catch (const std::exception& fault) {
    const std::string_view text = fault.what();
    throw InputError(fmt::format("{} is not a trials.json of 'tune' or 'compare': {}", file.string(),
                                 text.substr(text.starts_with('[') ? text.find("] ") + 2 : 0)));
  }
}

int report(const Arguments& arguments) {
  std::vector<Json> tunings;
  std::ranges::transform(arguments.operands, std::back_inserter(tunings), read_tuning);
  const fs::path folder = arguments.text("out").value_or("report.out");
  write_report(folder, tunings);
  const std::string page = folder / "report.html";
  if (arguments.has("json")) {
    fmt::print("{}", tuner::to_text({{"report", page},
                                     {"csv", (folder / "trials.csv").string()},
                                     {"tunings", tunings.size()}}));
    return 0;
  }
  for (std::size_t each = 0; each < tunings.size(); ++each)
    fmt::print("{}:\n{}\n", arguments.operands[each], table_text(tunings[each]));
  fmt::print("wrote in {}: trials.csv, report.html\nnext: open {} in a browser\n", folder.string(), page);
  return 0;
}

}  // namespace

const Command kReport = {"report",
                         "TRIALS.json...",
                         "Sets tunings, recipes or machines side by side on one page.",
                         "laptop/trials.json cluster/trials.json --out both",
                         declare_report_options,
                         report};

}  // namespace paraiso::cli
