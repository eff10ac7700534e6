// Where recipes and modules are found.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace paraiso::driver {

[[nodiscard]] std::filesystem::path shipped_modules();
/// The shipped recipes, by name.
[[nodiscard]] std::map<std::string, std::filesystem::path> examples();
/// `recipe` is a path or the name of a shipped recipe.
[[nodiscard]] std::filesystem::path find_recipe(const std::string& recipe);

}  // namespace paraiso::driver
