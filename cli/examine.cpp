// What `tune` and `compare` run on the ranks that they start. It is not for people, so the help leaves it
// out.
#include "cli/recipe_options.hpp"

namespace paraiso::cli {
namespace {

void declare_examine_options(po::options_description& options) {
  options.add_options()("memory", value("SHARE"), "of the machine's, for solvers that wait their turn");
  declare_recipe_options(options);
}

int examine(const Arguments& arguments) {
  driver::serve_trials(recipe_options(arguments), arguments.number("memory").value_or(0));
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
