// The commands `run` and `test`.
#include <fmt/ranges.h>

#include <set>

#include "base/figures.hpp"
#include "cli/command.hpp"
#include "driver/ranks.hpp"

namespace paraiso::cli {
namespace {

using driver::value_text;

void declare_simulation_options(po::options_description& options) {
  declare_recipe_options(options);
  // clang-format off
  options.add_options()
      ("out", value("DIR"), "where outputs, logs and checkpoints go; default NAME.out")
      ("save", value("DIR"), "write every field at the end as DIR/FIELD.npy")
      ("start-from", value("PATH"), "start from a checkpoint, or a folder's newest, on this or another grid")
      ("restart", "go on from the newest good checkpoint in the output folder")
      ("accept-changes", "with --restart, go on even if the recipe or its data have changed");
  // clang-format on
}

void declare_run_options(po::options_description& options) {
  // clang-format off
  options.add_options()
      ("view", "serve a live view of the run on 127.0.0.1")
      ("port", value("N"), "for the view; default 8347, or any that is free")
      ("paused", "wait until the view says to go on");
  // clang-format on
  declare_simulation_options(options);
}

driver::RunOptions run_options(const Arguments& arguments) {
  if ((arguments.has("port") || arguments.has("paused")) && !arguments.has("view"))
    throw InputError("--port and --paused need --view");
  driver::RunOptions options{arguments.text("save"), arguments.has("restart"),
                             arguments.has("accept-changes")};
  options.start_from = arguments.text("start-from");
  if (arguments.has("view")) options.view = {arguments.count("port", 0, UINT16_MAX), arguments.has("paused")};
  return options;
}

std::string summary_text(const driver::Ran& ran) {
  const Json& json = ran.json;
  std::string text = ran.caption.problem + "\n";
  if (!ran.caption.plan.empty())
    text += fmt::format("plan ({}): {}, on {}\n", value_text(json["plan_origin"]), ran.caption.plan,
                        ran.caption.workers);
  text += fmt::format(
      "{} to t = {:.6g} in {}: {} cell updates a second, leaving out {} of outputs, logs and checks\n",
      base::counted(json["steps"], "step"), json["time"].get<double>(),
      base::duration_text(json["stepping_seconds"]), base::in_words(json["cell_updates_per_second"]),
      base::duration_text(json["other_seconds"]));
  for (const auto& diagnostic : json["diagnostics"].items())
    text += fmt::format("  {} = {}\n", diagnostic.key(), value_text(diagnostic.value()));
  return text;
}

std::string advice_text(const driver::Ran& ran, const driver::RunOptions& options) {
  const Json& json = ran.json;
  std::string text = options.save ? fmt::format("wrote the fields to {}\n", options.save->string()) : "";
  if (json.contains("folder")) {
    std::set<std::string> kinds(ran.logs.begin(), ran.logs.end());
    for (const std::string& format : ran.frame_formats) kinds.insert(format + " frames");
    if (ran.has_checkpoints) kinds.insert("checkpoints");
    kinds.insert("run.json");
    text += fmt::format("the results are in {}: {}\n", value_text(json["folder"]), fmt::join(kinds, ", "));
  }
  if (std::ranges::count(ran.frame_formats, "vtkhdf") > 0)
    text += "next: open the .vtkhdf file in ParaView\n";
  if (ran.frame_formats.empty() && !options.save)
    text += "next: add --view to watch the fields, or --save DIR to keep them\n";
  if (json["plan_origin"] == "untuned" && json["steps"] > 0)
    text += fmt::format("next: for more speed, run: {}\n", ran.tune_command);
  if (json["plan_origin"] != "untuned" && ran.has_checkpoints)
    text += fmt::format("next: to go further, add --restart and a later end{}\n",
                        ran.has_usual_folder ? "" : ", with --out " + value_text(json["folder"]));
  return text;
}

int run(const Arguments& arguments) {
  const driver::RunOptions own = run_options(arguments);
  const driver::Options options = recipe_options(arguments);
  if (const auto status = driver::launch_if_asked(options)) return *status;
  const driver::Ran ran = driver::run(options, own);
  arguments.answer(ran.json, summary_text(ran) + advice_text(ran, own));
  return 0;
}

Json test_recipe(const std::string& recipe, driver::Options options, const Arguments& arguments) {
  try {
    options.recipe = recipe;
    driver::RunOptions own = run_options(arguments);
    if (arguments.operands.size() > 1) own.subfolder = std::filesystem::path(recipe).stem();
    return driver::test(options, own);
  } catch (const std::exception&) {
    const Ending ending = report_failure();
    if (ending.status > 128) throw RanksError({ending.status, ""});  // a signal stops the other recipes too
    const auto& [status, text] = ending;
    return {{"recipe", recipe}, {"status", status}, {"error", text}};
  }
}

int test(const Arguments& arguments) {
  const driver::Options options = recipe_options(arguments);
  if (const auto status = driver::launch_if_asked(options)) return *status;
  Json outcomes = Json::array();
  int worst = 0;
  int failed = 0;
  for (const std::string& recipe : arguments.operands) {
    const Json outcome = test_recipe(recipe, options, arguments);
    const int status = outcome["status"];
    worst = std::max(worst, status);
    failed += status == 0 ? 0 : 1;
    outcomes.push_back(outcome);
    if (arguments.has("json")) continue;
    fmt::print("{}: {}\n", recipe,
               status == 0 ? fmt::format("passed, with {}",
                                         base::counted(std::ssize(outcome["expectations"]), "expectation"))
                           : "FAILED");
    std::fflush(stdout);
  }
  const auto passed = std::ssize(outcomes) - failed;
  arguments.answer({{"passed", passed}, {"failed", failed}, {"recipes", outcomes}},
                   outcomes.size() > 1 ? fmt::format("{} passed, {} failed\n", passed, failed) : "");
  return worst;
}

}  // namespace

const Command kRun = {"run",
                      "RECIPE",
                      "Runs a recipe, with its tuned plan if there is one.",
                      "blast --cells 64x64x64 --set gamma=1.4 --save fields",
                      declare_run_options,
                      run,
                      true};

const Command kTest = {"test",
                       "RECIPE...",
                       "Runs recipes and checks their 'expect' conditions.",
                       "sod sound_wave --backend reference",
                       declare_simulation_options,
                       test,
                       true};

}  // namespace paraiso::cli
