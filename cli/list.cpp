#include <fmt/core.h>

#include "base/files.hpp"
#include "cli/setup.hpp"
#include "tuner/store/trials_file.hpp"

namespace paraiso::cli {
namespace {

tuner::Json descriptions(const std::map<std::string, std::filesystem::path>& files) {
  tuner::Json found = tuner::Json::object();
  for (const auto& [name, file] : files) found[name] = dsl::read_description(file);
  return found;
}

int list(const Arguments& arguments) {
  const tuner::Json all = {{"recipes", descriptions(examples())},
                           {"modules", descriptions(base::files_under(shipped_modules(), ".yaml"))}};
  if (arguments.has("json")) {
    fmt::print("{}", tuner::to_text(all));
    return 0;
  }
  for (const auto& kind : all.items()) {
    fmt::print("{}:\n", kind.key());
    for (const auto& entry : kind.value().items())
      fmt::print("  {:<18} {}\n", entry.key(), entry.value().get<std::string>());
  }
  return 0;
}

}  // namespace

const Command kList = {
    "list", "", "Lists the shipped recipes and modules.", "--json", [](po::options_description&) {}, list};

}  // namespace paraiso::cli
