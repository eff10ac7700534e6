// print_programs FOLDER COUNT writes so many random recipes, each with a GPU's plan for it.
#include <fmt/format.h>

#include "random/random_recipe.hpp"
#include "random/random_trials.hpp"
#include "support/recipes.hpp"

int main(int argc, char** argv) try {
  using namespace paraiso;  // NOLINT(google-build-using-namespace)
  if (argc != 3) return 2;
  for (int seed = 0; seed < std::stoi(argv[2]); ++seed) {
    testing::Dice dice(seed);
    const std::string text = testing::random_recipe(dice, true, false);
    const vvm::Program program = testing::recipe_from(text).program;
    const std::array cells = {"333", "67x41", "37x29x23"};
    std::string options = fmt::format("--cells={}", cells.at(program.axes - 1));
    for (const auto& [knob, value] : knobs_of(testing::random_gpu_knobs(dice, seed, program), program.axes))
      options += fmt::format(" --with={}={}", knob, value);
    base::publish(fmt::format("{}/{}.yaml", argv[1], seed), fmt::format("# {}\n{}", options, text));
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
