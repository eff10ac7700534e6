// Trials as a table in the terminal.
#pragma once

#include "cli/command.hpp"

namespace paraiso::cli {

/// Of a driver::Tuned's `table`. That of a search leaves out its slower plans.
[[nodiscard]] std::string table_text(const Json& tuning);

/// The table, what was written, and what to do next.
[[nodiscard]] std::string tuned_text(const driver::Tuned& tuned);

}  // namespace paraiso::cli
