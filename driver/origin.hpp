// Where a run's results come from, as its folder and checkpoints record it.
#pragma once

#include "driver/setup.hpp"
#include "runner/output/fingerprint.hpp"

namespace paraiso::driver {

/// It lacks the checksums of the fields' files. The setup must outlive it.
[[nodiscard]] runner::Origin origin_of(const Setup& setup);

}  // namespace paraiso::driver
