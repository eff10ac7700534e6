// All that Paraiso does, from typed options. It prints nothing, and fails by the exceptions of
// base/errors.hpp. Each `json` is what the command of that name prints with --json.
#pragma once

#include "base/json.hpp"
#include "driver/options.hpp"

namespace paraiso::driver {

using base::Json;

/// What was set up, in words.
struct Caption {
  std::string problem;  ///< `blast: 128x128x128 cells, double precision`
  std::string workers;  ///< `2 ranks of 4 threads`, `4 threads` or `one H100 SXM`
  std::string plan;     ///< Empty if there is none.
};

struct Checked {
  Json json;
  Caption caption;
  std::string work;  ///< Per cell and step.
};

[[nodiscard]] Checked check(const Options& options);

/// `stage` is vvm, rewrites, dot, plan, passes or code.
[[nodiscard]] std::string show(const Options& options, const std::string& stage);

struct Generated {
  Json json;
  Caption caption;
};

/// Writes a library in `options.out`.
[[nodiscard]] Generated generate(const Options& options, const std::optional<std::string>& name,
                                 bool wants_mpi);

/// For the Python package: compiles a solver, and writes its catalogue in the file `options.out`.
[[nodiscard]] Json prepare(const Options& options);

// Under mpirun, all ranks call the next six. `tune`, `estimate` and `compare` answer only the leader.

struct Ran {
  Json json;
  Caption caption;
  std::vector<std::string> frame_formats;
  std::vector<std::string> logs;  ///< The names of their files.
  bool has_checkpoints = false;
  bool has_usual_folder = true;  ///< If not, another run was at work in it.
  std::string tune_command;
};

[[nodiscard]] Ran run(const Options& options, const RunOptions& run_options);

/// The same, with a `status` and the `expectations`. It makes an output folder only if asked to.
[[nodiscard]] Json test(const Options& options, const RunOptions& run_options);

/// Runs each variant in a subfolder, and lists them in sweep.csv. One that fails does not stop the others.
[[nodiscard]] Json sweep(const Options& common, const std::vector<Variant>& variants,
                         const RunOptions& run_options);

struct Tuned {
  Json json;   ///< Also in trials.json.
  Json table;  ///< The same, where each trial has its `rank`, its `plan_text` and whether it is `untuned`.
  std::filesystem::path folder;
  std::vector<Caption> candidates;  ///< If there were several: one for each in `json`.
  std::string fastest;              ///< The options that choose the winner among those.
  std::string run_command;          ///< Empty after a comparison, whose winner is not remembered.
};

/// The candidates differ in their back ends and ranks. If they name no back end, a GPU at hand is tried too.
[[nodiscard]] std::optional<Tuned> tune(const std::vector<Options>& candidates, double budget_seconds);

struct Estimated {
  Json json;
  std::vector<std::string> plans;  ///< Of its trials, in words.
  std::string premise;             ///< What was assumed of ranks or a GPU.
  std::filesystem::path plan_file;
};

/// Predictions are never remembered: an untuned run makes the same choice, and a measured winner is better.
[[nodiscard]] std::optional<Estimated> estimate(const Options& options);

/// The other knobs are the same in each variant, unless the model `adapts` them or a budget tunes them.
[[nodiscard]] std::optional<Tuned> compare(const std::vector<Variant>& variants, int rounds,
                                           double budget_seconds, bool adapts);

/// Sets the trials.json files side by side in the folder, and gives the `table` of each.
[[nodiscard]] std::vector<Json> report(const std::vector<std::string>& files,
                                       const std::filesystem::path& folder, Listener& listener);

/// What `tune` and `compare` run on the ranks that they start.
void serve_trials(const Options& options, double memory_share);

[[nodiscard]] Json list_recipes();
/// As JSON, for editors.
[[nodiscard]] std::string recipe_schema();
[[nodiscard]] Json start_recipe(std::filesystem::path file, const std::optional<std::string>& example,
                                Listener& listener);

void clear_cache(bool keeps_plans);
[[nodiscard]] Json describe_cache();

/// ` (did you mean 'NAME'?)`, or nothing if no known word is near.
[[nodiscard]] std::string suggestion(const std::string& word, const std::vector<std::string>& known);

/// A parameter or a diagnostic on one line, as a recipe would write it.
[[nodiscard]] std::string value_text(const Json& value);

[[nodiscard]] std::string version();
/// That it was built from, with `-dirty` if the files differed; or `unknown`.
[[nodiscard]] std::string commit();

}  // namespace paraiso::driver
