// What `tune` and `compare` run on the ranks that they start. It is not for people, so the help leaves it
// out.
#include "cli/setup.hpp"
#include "tuner/measure/launched_runner.hpp"

namespace paraiso::cli {
namespace {

void declare_examine_options(po::options_description& options) {
  options.add_options()("memory", value("SHARE"), "of the machine's, for solvers that wait their turn");
  declare_recipe_options(options);
}

int examine(const Arguments& arguments) {
  const Setup setup(arguments.operands[0], arguments, runner::world(), false);
  tuner::serve_trials(setup.workload(), setup.comm(), arguments.number("memory").value_or(0));
  return 0;
}

}  // namespace

const Command kExamine = {"examine",
                          "RECIPE",
                          "Measures the plans that another Paraiso sends it.",
                          "blast",
                          declare_examine_options,
                          examine,
                          true};

}  // namespace paraiso::cli
