// Scans and slides. The ranks along a scan's axis take it in turn.
#pragma once

#include "runtime/exec/engine.hpp"

namespace paraiso::runtime {

void run_lines(const Decomposition& grid, Engine& engine, const LinesInfo& info, const char* uniforms);

}  // namespace paraiso::runtime
