#pragma once

#include "driver/options.hpp"

namespace paraiso::cli {

/// It writes to standard error, with a progress bar for each long job.
[[nodiscard]] driver::Listener& terminal();

}  // namespace paraiso::cli
