// The fills and copies between passes, on whole arrays.
#pragma once

#include "runtime/cpu/sweep.hpp"

namespace paraiso::runtime {

/// Runs one copy, or fills along one axis.
void run_borders(const Grid& grid, const Task* first, const Task* last, const std::vector<Region>& boxes,
                 const void* uniforms);

}  // namespace paraiso::runtime
