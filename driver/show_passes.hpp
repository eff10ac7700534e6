// What a solver really runs in a step, from the runtime's own planners.
#pragma once

#include "driver/setup.hpp"

namespace paraiso::driver {

/// For a rank in the middle of the grid.
[[nodiscard]] std::string passes_text(const Setup& setup, const vvm::Plan& plan);

}  // namespace paraiso::driver
