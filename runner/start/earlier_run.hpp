// A new run that starts from another's checkpoint. All ranks make the same calls.
#pragma once

#include "runner/fields.hpp"
#include "runner/output/folder.hpp"
#include "runner/output/json.hpp"

namespace paraiso::runner {

/// `path` is a checkpoint, or a folder with some. It runs `initial` at that time, and then replaces the
/// fields that the checkpoint has. Gives the `checkpoint`, and its `step`, `time` and `checksum`. Throws
/// InputError if none is good, or it does not fit.
Json start_from(const std::filesystem::path& path, Solver& solver,
                const std::vector<StartingValues>& starting_values, const Notify& notify);

}  // namespace paraiso::runner
