#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "cli/setup.hpp"
#include "tuner/store/trials_file.hpp"

namespace paraiso::cli {
namespace {

namespace fs = std::filesystem;

void declare_new_options(po::options_description& options) {
  options.add_options()("from", value("EXAMPLE"), "the recipe to start from; default heat");
}

/// Brings along the data files and modules that the text names by a path within its folder.
void copy_named_files(std::string text, const fs::path& from, const fs::path& to) {
  std::ranges::replace_if(
      text, [](char letter) { return std::string_view(",[]{}\"'").find(letter) != std::string_view::npos; },
      ' ');
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    std::error_code ignored;
    const bool is_path = fs::path(word).is_relative() && fs::path(word).has_extension() &&
                         word.find("..") == std::string::npos;
    if (!is_path || !fs::is_regular_file(from / word, ignored)) continue;
    const std::string bytes = base::contents(from / word);
    if (!fs::exists(to / word)) base::publish(to / word, bytes);
    if (base::contents(to / word) != bytes)
      fmt::print(stderr,
                 "paraiso: warning: the recipe will read your own {}, which differs from the example's\n",
                 word);
  }
}

int start_recipe(const Arguments& arguments) {
  fs::path file = arguments.operands[0];
  if (!file.has_filename()) throw InputError(fmt::format("'{}' is not a name for a recipe", file.string()));
  if (file.extension() != ".yaml" && file.extension() != ".yml") file += ".yaml";
  const auto from = arguments.text("from");
  const fs::path example = from ? find_recipe(*from) : examples().at("heat");
  if (fs::exists(fs::symlink_status(file)))
    throw InputError(fmt::format("{} exists already; choose another name", file.string()));
  const std::string text = base::contents(example);
  copy_named_files(text, fs::absolute(example).parent_path(), fs::absolute(file).parent_path());
  base::publish(file, text);
  if (arguments.has("json")) {
    fmt::print("{}", tuner::to_text({{"file", file.string()}, {"from", example.stem().string()}}));
  } else {
    fmt::print("wrote {0}, a copy of {1}. Edit it, and then: paraiso run {0}\n", file.string(),
               example.stem().string());
  }
  return 0;
}

}  // namespace

const Command kNew = {
    "new",       "NAME", "Starts NAME.yaml from an example.", "my_tube --from sod", declare_new_options,
    start_recipe};

}  // namespace paraiso::cli
