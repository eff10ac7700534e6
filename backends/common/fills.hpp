// Boundary rules as scalar code.
#pragma once

#include <string>

#include "backends/common/host.hpp"

namespace paraiso::backends {

/// Defines a runtime::FillInfo, and returns its name.
std::string emit_fill(CodeWriter& out, const vvm::Graph& graph, const vvm::Fill& fill, Dialect& dialect,
                      const std::string& scope);

}  // namespace paraiso::backends
