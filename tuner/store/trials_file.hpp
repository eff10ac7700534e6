// Trials as JSON: the contents of trials.json, and the answers of `tune --json` and `compare --json`.
#pragma once

#include <nlohmann/json.hpp>

#include "base/json.hpp"
#include "tuner/search/search.hpp"

namespace paraiso::tuner {

constexpr int kTrialsVersion = 1;

using base::Json;

[[nodiscard]] Json to_json(const vvm::Plan& plan, int axes);
[[nodiscard]] vvm::Plan plan_from(const Json& json);
[[nodiscard]] Json to_json(const Trial& trial, int axes);
[[nodiscard]] Json cells_json(const vvm::Program& program, const vvm::Problem& problem);

/// What every trials.json starts with: its version, the problem and the machine.
[[nodiscard]] Json trials_heading(const Workload& workload, const std::string& compiler);

[[nodiscard]] Json to_json(const Tuning& tuning, const Workload& workload,
                           const toolchain::Compiler& compiler);

/// Throws if the JSON is not a tuning of this version.
[[nodiscard]] std::vector<Trial> trials_from(const Json& tuning);

}  // namespace paraiso::tuner
