// Writes the trials of a tuning or a comparison: as JSON, as CSV and on a page.
#pragma once

#include "driver/driver.hpp"

namespace paraiso::driver {

/// Also writes plan.yaml, if there is a text for it.
[[nodiscard]] Tuned deliver(const std::filesystem::path& folder, const Json& tuning, Listener& listener,
                            const std::string& plan_text = "");

}  // namespace paraiso::driver
