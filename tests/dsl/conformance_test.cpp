#include <fstream>
#include <tuple>

#include "dsl/recipe_fixture.hpp"

namespace paraiso::dsl {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::vector<fs::path> cases(const std::string& kind) {
  std::vector<fs::path> paths;
  for (const auto& entry :
       fs::directory_iterator(fs::path(PARAISO_SOURCE_DIR) / "tests/conformance" / kind)) {
    if (entry.path().extension() == ".yaml") paths.push_back(entry.path());
  }
  EXPECT_FALSE(paths.empty());
  return paths;
}

std::string first_line_of_refusal(const fs::path& path) {
  try {
    std::ignore = load_recipe(path, PARAISO_SOURCE_DIR "/recipes/lib");
  } catch (const RecipeError& error) {
    const std::string message = error.what();
    return message.substr(0, message.find('\n'));
  }
  return "accepted";
}

TEST(Conformance, EachErrorNamesItsLineAndWord) {
  std::vector<fs::path> all = cases("errors/keys");
  std::ranges::copy(cases("errors/expressions"), std::back_inserter(all));
  for (const fs::path& path : all) {
    std::string skipped;
    std::string word;
    int line = 0;
    // # error: line N, mentions WORD
    std::ifstream(path) >> skipped >> skipped >> skipped >> line >> skipped >> skipped >> word;
    const std::string message = first_line_of_refusal(path);
    ASSERT_THAT(message, testing::StartsWith(path.string() + ":" + std::to_string(line) + ":"));
    EXPECT_THAT(message.substr(message.find(": error: ")), HasSubstr(word)) << path;
  }
}

TEST(Conformance, EachCaseExpandsWithoutWarnings) {
  for (const std::string kind : {"core", "walls", "time", "use", "extended", "profiles"}) {
    for (const fs::path& path : cases(kind)) EXPECT_THAT(load_recipe(path, {}).warnings, testing::IsEmpty());
  }
}

}  // namespace
}  // namespace paraiso::dsl
