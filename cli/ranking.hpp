// The trials of a trials.json as one table, in the terminal, in CSV and on a page.
#pragma once

#include <filesystem>

#include "tuner/store/trials_file.hpp"

namespace paraiso::cli {

/// Gives each trial its `rank`, its `plan_text` and whether it is the `untuned` one. Throws if it is no
/// tuning.
[[nodiscard]] tuner::Json ranked(tuner::Json tuning);

/// These take what `ranked` gives. A search's table leaves out its slower plans.
[[nodiscard]] std::string table_text(const tuner::Json& tuning);
/// Writes trials.csv, report.html and the other files, whose texts are given by name. Earlier ones move aside
/// together.
void write_report(const std::filesystem::path& folder, const std::vector<tuner::Json>& tunings,
                  std::map<std::string, std::string> files = {});

/// Writes those, trials.json and any plan.yaml, and prints the table and what was written, or else the JSON.
void deliver(const std::filesystem::path& folder, const tuner::Json& tuning, bool prints_json,
             const std::string& plan_text = "");

}  // namespace paraiso::cli
