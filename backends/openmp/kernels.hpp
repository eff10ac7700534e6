// A kernel: the sweep over a tile's rows, and a function for each vector loop.
#pragma once

#include <string>

#include "backends/openmp/vector_body.hpp"

namespace paraiso::backends {

/// Defines NAME_totals, which the next two need.
void emit_totals(CodeWriter& out, const vvm::Graph& graph, const vvm::Kernel& kernel,
                 const std::string& name);

/// Defines NAME_sweep, and all that it calls.
void emit_sweep(CodeWriter& out, const vvm::Program& program, const vvm::Graph& graph,
                const vvm::Kernel& kernel, const std::string& name);
[[nodiscard]] std::string sweep_heading(const std::string& name);

/// Defines the function that runs a loop along row (j, k). `kernel` is the name of its kernel.
void emit_vector_loop(CodeWriter& out, const LoopContext& context, const std::string& kernel,
                      const std::string& name);

// These two see `s`, `u`, `tile`, `totals`, `views`, `x0`, `end`, and the position `i`, `j` and `k`.

/// The loops that take the rest of the row, for a vector loop that is not cut.
[[nodiscard]] CodeWriter whole_loops(const LoopContext& context, Hoisted& hoisted);
[[nodiscard]] CodeWriter one_vector(const LoopContext& context, const vvm::RowLoop& piece, Hoisted& hoisted);

/// The member of `totals` that accumulates a reduction.
[[nodiscard]] std::string total_name(vvm::NodeId reduction);

}  // namespace paraiso::backends
