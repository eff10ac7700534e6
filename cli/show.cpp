#include "cli/recipe_options.hpp"

namespace paraiso::cli {
namespace {

void declare_show_options(po::options_description& options) {
  options.add_options()("stage", value("NAME"),
                        "vvm (the graph; the default), rewrites (the graph after each), dot (the step, for "
                        "Graphviz), plan, passes (what a step runs) or code");
  declare_recipe_options(options);
}

int show(const Arguments& arguments) {
  const std::string stage = arguments.text("stage").value_or("vvm");
  const std::string text = driver::show(recipe_options(arguments), stage);
  arguments.answer({{"stage", stage}, {"text", text}}, text);
  return 0;
}

}  // namespace

const Command kShow = {
    "show", "RECIPE", "Prints one layer of the translation.", "blast --stage plan", declare_show_options,
    show};

}  // namespace paraiso::cli
