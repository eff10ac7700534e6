// A march as a `__global__` function.
#pragma once

#include "backends/common/code_writer.hpp"
#include "vvm/schedule/marches/march.hpp"

namespace paraiso::backends {

struct MarchLinks {
  std::string totals;   ///< The type of what it reduces into, if it does.
  int conclusion = -1;  ///< The scalar task that hands those over.
  std::string fused = "nullptr";
};

/// Defines the function `name`, and `name_info`, a device::MarchInfo.
void emit_march(CodeWriter& out, const vvm::Graph& graph, const vvm::March& march, int axes,
                const std::string& name, const MarchLinks& links);

[[nodiscard]] std::vector<vvm::NodeId> reductions_of(const vvm::March& march);

}  // namespace paraiso::backends
