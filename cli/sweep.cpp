#include <fmt/format.h>

#include "base/figures.hpp"
#include "cli/command.hpp"
#include "driver/ranks.hpp"

namespace paraiso::cli {
namespace {

constexpr std::size_t kMostRuns = 100'000;

void declare_sweep_options(po::options_description& options) {
  // clang-format off
  options.add_options()
      ("vary", values("NAME=A,B,..."), "the values of a parameter, a constant, a dotted key or cells")
      ("out", value("DIR"), "where sweep.csv and each run's folder go; default NAME.out")
      ("start-from", value("PATH"), "start each run from this checkpoint, or a folder's newest");
  // clang-format on
  declare_recipe_options(options);
}

int sweep(const Arguments& arguments) {
  const driver::Options common = recipe_options(arguments);
  if (!arguments.has("vary")) throw InputError("sweep needs something to vary, as in --vary gamma=1.4,5/3");
  const auto variants =
      combinations(arguments, common, kMostRuns,
                   [](driver::Options& options, const std::string& name, const std::string& value) {
                     if (value.empty()) throw InputError(fmt::format("--vary {} lists an empty value", name));
                     name == "cells" ? void(set_variable_option(options, name, value))
                                     : void(options.settings.emplace_back(name, value));
                   });
  if (const auto status = driver::launch_if_asked(common)) return *status;
  const Json swept = driver::sweep(common, variants, {.start_from = arguments.text("start-from")});
  const auto finished = std::count_if(swept["runs"].begin(), swept["runs"].end(),
                                      [](const Json& run) { return run["status"] == 0; });
  arguments.answer(
      swept, fmt::format("{} of {} finished; the table is in {}\n", finished,
                         base::counted(std::ssize(variants), "run"), driver::value_text(swept["table"])));
  return swept["status"];
}

}  // namespace

const Command kSweep = {"sweep",
                        "RECIPE",
                        "Runs every combination of some values, and tabulates the diagnostics.",
                        "sod --vary gamma=1.4,5/3 --vary cells=200,400",
                        declare_sweep_options,
                        sweep,
                        true};

}  // namespace paraiso::cli
