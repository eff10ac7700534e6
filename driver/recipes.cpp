// Where recipes and modules are found.
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/files.hpp"
#include "driver/setup.hpp"
#include "dsl/fault.hpp"

namespace paraiso::driver {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSchemaFile = ".paraiso.schema.json";

fs::path shipped_recipes() {
  std::error_code ignored;
  fs::path installed = (fs::read_symlink("/proc/self/exe", ignored).parent_path() / PARAISO_INSTALLED_RECIPES)
                           .lexically_normal();
  if (fs::is_directory(installed / "lib", ignored)) return installed;
  if (fs::is_directory(PARAISO_RECIPES, ignored)) return PARAISO_RECIPES;
  throw EnvironmentError(
      fmt::format("the shipped recipes and modules are not in {}; install Paraiso with 'cmake --install' or "
                  "from its package",
                  installed.string()));
}

Json descriptions(const std::map<std::string, std::filesystem::path>& files) {
  Json found = Json::object();
  for (const auto& [name, file] : files) found[name] = dsl::read_description(file);
  return found;
}

/// Brings along the data files and modules that the text names by a path within its folder.
void copy_named_files(std::string text, const fs::path& from, const fs::path& to, Listener& listener) {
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
      listener.warn(fmt::format("the recipe will read your own {}, which differs from the example's", word));
  }
}

}  // namespace

std::string suggestion(const std::string& word, const std::vector<std::string>& known) {
  const std::string hint = dsl::did_you_mean(word, known);
  return hint.empty() ? "" : " (" + hint + ")";
}

fs::path shipped_modules() { return shipped_recipes() / "lib"; }

std::map<std::string, fs::path> examples() {
  std::map<std::string, fs::path> files = base::files_under(shipped_recipes(), ".yaml");
  std::erase_if(
      files, [](const auto& file) { return file.second.parent_path().parent_path() == shipped_modules(); });
  return files;
}

fs::path find_recipe(const std::string& recipe) {
  std::error_code ignored;
  if (fs::exists(recipe, ignored) && !fs::is_directory(recipe, ignored)) return recipe;
  std::vector<std::string> names;
  for (const auto& [name, file] : examples()) {
    if (name == recipe) return file;
    names.push_back(name);
  }
  const std::string hint = fs::exists(recipe + ".yaml", ignored)
                               ? fmt::format(" (did you mean '{}.yaml'?)", recipe)
                               : suggestion(fs::path(recipe).stem(), names);
  throw InputError(
      fmt::format("'{}' is neither a file nor a shipped recipe{}; see 'paraiso list'", recipe, hint));
}

Json list_recipes() {
  return {{"recipes", descriptions(examples())},
          {"modules", descriptions(base::files_under(shipped_modules(), ".yaml"))}};
}

std::string recipe_schema() {
  std::vector<std::string> modules;
  for (const auto& each : base::files_under(shipped_modules(), ".yaml")) modules.push_back(each.first);
  return dsl::json_schema(modules);
}

Json start_recipe(fs::path file, const std::optional<std::string>& example, Listener& listener) {
  if (!file.has_filename()) throw InputError(fmt::format("'{}' is not a name for a recipe", file.string()));
  if (file.extension() != ".yaml" && file.extension() != ".yml") file += ".yaml";
  const fs::path from = example ? find_recipe(*example) : examples().at("heat");
  if (fs::exists(fs::symlink_status(file)))
    throw InputError(fmt::format("{} exists already; choose another name", file.string()));
  const std::string text = base::contents(from);
  copy_named_files(text, fs::absolute(from).parent_path(), fs::absolute(file).parent_path(), listener);
  const fs::path schema = file.parent_path() / kSchemaFile;
  base::publish(schema, recipe_schema());
  const std::string naming = fmt::format("# yaml-language-server: $schema={}\n", kSchemaFile);
  // A byte-order mark must stay at the very start.
  const bool has_place = !text.starts_with("\xEF") && !text.starts_with(naming);
  base::publish(file, has_place ? naming + text : text);
  return {{"file", file.string()}, {"from", from.stem().string()}, {"schema", schema.string()}};
}

}  // namespace paraiso::driver
