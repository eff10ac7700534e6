// One run of a recipe from start to end, as `run` and `test` both make it.
#pragma once

#include "driver/setup.hpp"

namespace paraiso::driver {

struct Simulation {
  std::unique_ptr<Setup> steered;          ///< The solver's, if the view has changed a parameter.
  std::unique_ptr<runner::Solver> solver;  ///< Null if the folder already held the finished run.
  vvm::Plan plan;
  Json summary;
};

[[nodiscard]] Simulation simulate(const Setup& setup, const RunOptions& options, bool is_test);

}  // namespace paraiso::driver
