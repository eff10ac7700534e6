// The fills and copies between passes, on whole arrays.
#pragma once

#include <span>

#include "runtime/cpu/resources.hpp"

namespace paraiso::runtime {

/// Runs one copy, or fills along one axis.
void run_borders_on(const Resources& resources, std::span<const Task> tasks, const Region& box,
                    const void* uniforms);

}  // namespace paraiso::runtime
