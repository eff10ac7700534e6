// What this process may use of its machine. A container or a batch job may allow less than there is.
#pragma once

namespace paraiso::runtime {

[[nodiscard]] double allowed_memory_bytes();

/// Of `cores`, as many as its quota of processor time can keep busy.
[[nodiscard]] int allowed_cores(int cores);

}  // namespace paraiso::runtime
