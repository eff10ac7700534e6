#include "dsl/recipe_fixture.hpp"

#include <cstdlib>
#include <fstream>

#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::dsl {

void RecipeTest::SetUp() {
  std::string pattern = testing::TempDir() + "paraiso-dsl-XXXXXX";
  ASSERT_NE(mkdtemp(pattern.data()), nullptr);
  folder_ = pattern;
}

void RecipeTest::TearDown() { std::filesystem::remove_all(folder_); }

std::filesystem::path RecipeTest::write(const std::string& name, const std::string& text) const {
  std::filesystem::path path = folder_ / name;
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << text;
  return path;
}

Recipe RecipeTest::load(const std::string& text, const Overrides& overrides) const {
  return load_recipe(write("r.yaml", text), folder_ / "lib", overrides);
}

std::string RecipeTest::refusal(const std::string& text, const Overrides& overrides) const {
  try {
    load(text, overrides);
  } catch (const InputError& error) {
    std::string message = error.what();
    const std::string prefix = folder_.string() + "/";
    while (message.find(prefix) != std::string::npos) message.erase(message.find(prefix), prefix.size());
    return message;
  }
  return "accepted";
}

void RecipeTest::check_expectations(const std::string& text, const Overrides& overrides) const {
  const Recipe recipe = load(text, overrides);
  vvm::State state = vvm::zero_state(recipe.program, recipe.problem);
  vvm::interpret(recipe.program, recipe.program.block(vvm::BlockId::Initial), recipe.problem, state);
  const auto results =
      vvm::interpret(recipe.program, recipe.program.block(vvm::BlockId::Expect), recipe.problem, state);
  ASSERT_FALSE(recipe.program.expectations.empty());
  for (const vvm::Expectation& expectation : recipe.program.expectations) {
    EXPECT_EQ(results[expectation.result].integer(), 1) << expectation.text;
  }
}

}  // namespace paraiso::dsl
