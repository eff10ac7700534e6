#include <fmt/ranges.h>

#include "base/figures.hpp"
#include "cli/recipe_options.hpp"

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

}  // namespace

const Command kCheck = {"check",
                        "RECIPE",
                        "Reports a recipe's errors, or else its size and cost. Needs no compiler.",
                        "blast --cells 512x512x512",
                        declare_recipe_options,
                        check};

}  // namespace paraiso::cli
