// The commands that describe a recipe without running it.
#include <fmt/ranges.h>

#include "base/figures.hpp"
#include "cli/command.hpp"

namespace paraiso::cli {
namespace {

int check(const Arguments& arguments) {
  const auto [json, caption, work] = driver::check(recipe_options(arguments));
  std::string text = caption.problem + "\nfields:\n";
  for (const auto& field : json["fields"].items())
    text += fmt::format("  {}: {}\n", field.key(), field.value().get<std::string>());
  text += fmt::format("reach: {} cells in a stage\n", fmt::join(json["reach"].get<std::vector<int>>(), "x"));
  text += fmt::format("work per cell and step: {}\n", work);
  text += fmt::format("traffic per cell and step: {} bytes\n", json["bytes_per_cell"].get<int>());
  arguments.answer(json, text + fmt::format("memory: {}\n", base::bytes_text(json["memory_bytes"])));
  return 0;
}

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

const Command kCheck = {"check",
                        "RECIPE",
                        "Reports a recipe's errors, or else its size and cost. Needs no compiler.",
                        "blast --cells 512x512x512",
                        declare_recipe_options,
                        check};

const Command kShow = {
    "show", "RECIPE", "Prints one layer of the translation.", "blast --stage plan", declare_show_options,
    show};

}  // namespace paraiso::cli
