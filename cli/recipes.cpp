// The commands that find a recipe to start from.
#include <fmt/format.h>

#include "cli/command.hpp"

namespace paraiso::cli {
namespace {

int list(const Arguments& arguments) {
  const Json all = driver::list_recipes();
  std::string text;
  for (const auto& kind : all.items()) {
    text += kind.key() + ":\n";
    for (const auto& entry : kind.value().items())
      text += fmt::format("  {:<18} {}\n", entry.key(), entry.value().get<std::string>());
  }
  arguments.answer(all, text);
  return 0;
}

void declare_new_options(po::options_description& options) {
  options.add_options()("from", value("EXAMPLE"), "the recipe to start from; default heat");
}

int start_recipe(const Arguments& arguments) {
  const Json json = driver::start_recipe(arguments.operands[0], arguments.text("from"), terminal());
  arguments.answer(json, fmt::format("wrote {0}, a copy of {1}. Edit it, and then: paraiso run {0}\n",
                                     json["file"].get<std::string>(), json["from"].get<std::string>()));
  return 0;
}

int print_schema(const Arguments&) {
  fmt::print("{}", driver::recipe_schema());
  return 0;
}

}  // namespace

const Command kSchema = {"schema",
                         "",
                         "Prints the JSON schema of recipes, for editors.",
                         "> recipe.schema.json",
                         [](po::options_description&) {},
                         print_schema};

const Command kList = {
    "list", "", "Lists the shipped recipes and modules.", "--json", [](po::options_description&) {}, list};

const Command kNew = {
    "new",       "NAME", "Starts NAME.yaml from an example.", "my_tube --from sod", declare_new_options,
    start_recipe};

}  // namespace paraiso::cli
