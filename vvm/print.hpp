// Stable text forms, for `paraiso show` and for tests.
#pragma once

#include <string>

#include "vvm/graph/program.hpp"
#include "vvm/schedule/schedule.hpp"

namespace paraiso::vvm {

/// One line for each node of each block: `%7 = sub f64 %3@(1,0,0), %3  # flux.rho`.
[[nodiscard]] std::string to_text(const Program& program);

/// One block for Graphviz, with offsets on the edges.
[[nodiscard]] std::string to_dot(const Program& program, BlockId block);

/// The tasks of each routine, and the row loops of each kernel.
[[nodiscard]] std::string to_text(const Program& program, const Schedule& schedule);

/// A node without its operands: `sub f64`, `field rho f64`, `wrap x f64`.
[[nodiscard]] std::string describe(const Program& program, Components components, const Node& node);

/// `@(1,0,0)`, or nothing for no offset.
[[nodiscard]] std::string to_text(const Offset& offset, int axes);
/// Such as `xz`.
[[nodiscard]] std::string to_text(AxisSet axes);

}  // namespace paraiso::vvm
