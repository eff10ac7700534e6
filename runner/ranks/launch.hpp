// What a launcher's variables say of this process.
#pragma once

#include <optional>

namespace paraiso::runner {

struct Launch {
  int rank = 0;
  int ranks = 0;  ///< 0 if the launcher does not say.
};

/// Nothing unless it is one of the ranks that `mpirun`, `srun` or the like has started.
[[nodiscard]] std::optional<Launch> own_launch();

}  // namespace paraiso::runner
