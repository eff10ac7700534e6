// A run for each combination of some values, and a table of how they ended.
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <cstring>

#include "base/files.hpp"
#include "driver/ranks.hpp"
#include "driver/setup.hpp"
#include "runner/output/folder.hpp"

namespace paraiso::driver {
namespace {

constexpr const char* kSweepTable = "sweep.csv";

/// A misspelt name would otherwise fail every run in turn.
void require_variable(const Setup& setup, const std::string& name) {
  std::vector<std::string> known = setup.as_written().constants;
  for (const vvm::Parameter& parameter : setup.program().parameters)
    known.push_back(parameter.name.substr(0, parameter.name.find_first_of("[.")));
  known.insert(known.end(), {"cells", "precision"});
  if (std::ranges::count(known, name) == 0 && name.find('.') == std::string::npos)
    throw InputError(
        fmt::format("--vary: no parameter or constant is named '{}'{}", name, suggestion(name, known)));
}

/// Such as `gamma=1.4_cfl=0.3`. A digest keeps values apart that a file's name cannot hold.
std::string subfolder_of(const Variant& variant) {
  constexpr std::size_t kLongest = 120;
  constexpr std::size_t kDigits = 6;
  std::string whole;
  for (const auto& [name, value] : variant.varied)
    whole += fmt::format("{}{}={}", whole.empty() ? "" : "_", name, value);
  std::string plain = whole.substr(0, kLongest);
  std::ranges::replace_if(
      plain,
      [](unsigned char letter) {
        return std::isalnum(letter) == 0 && std::strchr("=.+-_", letter) == nullptr;
      },
      '_');
  return plain == whole ? plain : plain + "-" + base::digest(whole).substr(0, kDigits);
}

Json run_variant(const Variant& variant, const std::filesystem::path& folder, RunOptions run_options) {
  run_options.subfolder = subfolder_of(variant);
  run_options.repeats_nothing = true;
  Options options = variant.options;
  options.out = folder;
  options.command = problem_words(options);
  options.command.insert(options.command.begin(), {"run", options.recipe});
  Json row = {{"varied", Json::object()}, {"folder", run_options.subfolder}, {"status", 0}};
  for (const auto& [name, value] : variant.varied) row["varied"][name] = value;
  try {
    const Json summary = run(options, run_options).json;
    for (const char* key : {"steps", "time", "diagnostics"}) row[key] = summary[key];
    row["skipped"] = summary.contains("skipped");
    options.listener->notify(fmt::format("{}: {}", run_options.subfolder,
                                         summary.contains("skipped") ? "finished earlier" : "finished"));
  } catch (const std::exception&) {
    const auto [status, text] = share_failure();
    row.update({{"status", status}, {"error", text}});
    options.listener->say(fmt::format("paraiso: {}:\n{}", run_options.subfolder,
                                      text.substr(0, text.find_last_not_of('\n') + 1)));
  }
  return row;
}

using Cells = std::vector<std::pair<std::string, std::string>>;

/// A list has a column for each entry, as in diagnostics.csv.
void add_cells(const std::string& column, const Json& value, Cells& cells) {
  for (std::size_t each = 0; value.is_array() && each < value.size(); ++each)
    add_cells(fmt::format("{}[{}]", column, each), value[each], cells);
  if (value.is_array()) return;
  cells.emplace_back(column, value.is_string()    ? value.get<std::string>()
                             : value.is_boolean() ? (value == true ? "1" : "0")
                                                  : value.dump());
}

std::string table_of(const Json& rows) {
  std::vector<std::string> columns;
  std::vector<std::map<std::string, std::string>> lines(1);
  for (const Json& row : rows) {
    Cells cells;
    for (const auto& item : row["varied"].items()) add_cells(item.key(), item.value(), cells);
    for (const char* key : {"folder", "status", "steps", "time"})
      add_cells(key, row.value(key, Json("")), cells);
    const Json diagnostics = row.value("diagnostics", Json::object());
    for (const auto& item : diagnostics.items()) add_cells(item.key(), item.value(), cells);
    lines.emplace_back();
    for (auto& [column, text] : cells) {
      while (!lines.back().try_emplace(column, text).second) column += '_';
      if (lines[0].try_emplace(column, column).second) columns.push_back(column);
    }
  }
  std::string table;
  for (auto& line : lines) {
    for (const std::string& column : columns) {
      const std::string& text = line[column];
      table += (text.find_first_of(",\"\n") == std::string::npos
                    ? text
                    : '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"') +
               ',';
    }
    table.back() = '\n';
  }
  return table;
}

}  // namespace

Json sweep(const Options& common, const std::vector<Variant>& variants, const RunOptions& run_options) {
  constexpr int kSignalled = 128;
  const Setup setup(common, {}, runner::world());
  for (const auto& assignment : variants[0].varied) require_variable(setup, assignment.first);
  const std::filesystem::path folder = setup.output_folder();
  Json rows = Json::array();
  int worst = 0;
  for (auto variant = variants.begin(); variant != variants.end() && worst <= kSignalled; ++variant) {
    rows.push_back(run_variant(*variant, folder, run_options));
    worst = std::max(worst, rows.back()["status"].get<int>());
  }
  if (setup.comm().leads()) {
    base::make_folder(folder);
    runner::Folder(folder, setup.listener().notifier(), setup.inputs())
        .publish_text(kSweepTable, table_of(rows));
  }
  return {{"status", worst}, {"table", (folder / kSweepTable).string()}, {"runs", rows}};
}

}  // namespace paraiso::driver
