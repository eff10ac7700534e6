// A kernel: the sweep over a tile's rows, and a vector loop for each row loop.
#pragma once

#include <string>

#include "backends/common/code_writer.hpp"
#include "vvm/schedule/schedule.hpp"

namespace paraiso::backends {

void emit_kernel(CodeWriter& out, const vvm::Graph& graph, const vvm::Kernel& kernel, int axes,
                 const std::string& name);

/// The body of the function that runs one row loop along row (j, k). It sees `s`, `u`, `tile` and `totals`.
void emit_row_loop(CodeWriter& out, const vvm::Graph& graph, const vvm::Kernel& kernel,
                   const vvm::RowLoop& row_loop);

/// The member of `totals` that accumulates a reduction.
[[nodiscard]] std::string total_name(vvm::NodeId reduction);

}  // namespace paraiso::backends
