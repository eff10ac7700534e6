// What tests that start from a recipe's text share.
#pragma once

#include <cstdlib>
#include <string>

#include "base/files.hpp"
#include "dsl/recipe.hpp"
#include "toolchain/target.hpp"
#include "vvm/rewrites/rewrites.hpp"

namespace paraiso::testing {

inline const std::filesystem::path kRecipes = PARAISO_SOURCE_DIR "/recipes";

inline std::filesystem::path shipped_file(const std::string& name) {
  return base::files_under(kRecipes, ".yaml").at(name);
}

inline const toolchain::Target kEmulator = {toolchain::Backend::EmulatedCuda};

inline bool full_matrix() { return std::getenv("PARAISO_FULL") != nullptr; }

inline dsl::Recipe load_simplified(const std::filesystem::path& file, const dsl::Overrides& overrides = {}) {
  dsl::Recipe recipe = dsl::load_recipe(file, kRecipes / "lib", overrides);
  recipe.program = simplify(std::move(recipe.program));
  return recipe;
}

inline dsl::Recipe recipe_as_written(const std::string& text) {
  const base::ScratchFolder folder;
  base::publish(folder.path() / "recipe.yaml", text);
  dsl::Recipe recipe = dsl::load_recipe(folder.path() / "recipe.yaml", kRecipes / "lib", {});
  if (recipe.program.externs.empty()) return recipe;
  // The one that random recipes call.
  recipe.program.linked.declarations =
      "PARAISO_LINKED double blend(double a, double b, double c, double d, double e) { return (a * b + c * "
      "d) / (e + a * a); }\n";
  recipe.problem.externs = {
      [](const double* a) { return (a[0] * a[1] + a[2] * a[3]) / (a[4] + a[0] * a[0]); }};
  return recipe;
}

inline dsl::Recipe recipe_from(const std::string& text) {
  dsl::Recipe recipe = recipe_as_written(text);
  recipe.program = simplify(std::move(recipe.program));
  return recipe;
}

/// Points the cache at a new folder until the program ends. Compiled code is named by all that goes into it,
/// so the suites share that part.
inline void use_scratch_cache() {
  static const base::ScratchFolder kFolder;
  std::filesystem::create_directories(PARAISO_SHARED_CODE);
  if (!exists(kFolder.path() / "code"))
    std::filesystem::create_directory_symlink(PARAISO_SHARED_CODE, kFolder.path() / "code");
  setenv("PARAISO_CACHE", kFolder.path().c_str(), 1);
}

}  // namespace paraiso::testing
