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

}  // namespace

const Command kList = {
    "list", "", "Lists the shipped recipes and modules.", "--json", [](po::options_description&) {}, list};

}  // namespace paraiso::cli
