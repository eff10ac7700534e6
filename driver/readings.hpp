// A block's results as JSON.
#pragma once

#include "driver/driver.hpp"
#include "vvm/graph/program.hpp"

namespace paraiso::driver {

/// JSON has no NaN or infinity, so those become text.
[[nodiscard]] Json scalar_json(vvm::Scalar value, vvm::Type type);
/// Such a value, or nested lists of them.
[[nodiscard]] Json to_json(const vvm::Reading& reading, const vvm::Block& block,
                           const std::vector<vvm::Scalar>& results);

}  // namespace paraiso::driver
