// One run of a recipe from start to end, as `run` and `test` both make it.
#pragma once

#include "cli/setup.hpp"
#include "tuner/store/trials_file.hpp"

namespace paraiso::cli {

using tuner::Json;

void declare_simulation_options(po::options_description& options);

struct Simulation {
  std::unique_ptr<runner::Solver> solver;
  vvm::Plan plan;
  Json summary;  ///< What `run --json` prints.
};

/// Shows progress, and writes results in the subfolder `part` of the folders that the options name. Unless it
/// `always_records`, it makes an output folder only if the recipe or an option asks for one.
[[nodiscard]] Simulation simulate(const Setup& setup, bool always_records, const std::string& part = "");

/// JSON has no NaN or infinity, so those become text.
[[nodiscard]] Json scalar_json(vvm::Scalar value, vvm::Type type);
/// Such a value, or nested lists of them.
[[nodiscard]] Json to_json(const vvm::Reading& reading, const vvm::Block& block,
                           const std::vector<vvm::Scalar>& results);

/// Such a value on one line, as a recipe would write it.
[[nodiscard]] std::string value_text(const Json& value);

}  // namespace paraiso::cli
