// What a schedule asks of the machine, per cell. A `while` counts as one pass, and a rare branch as none.
#pragma once

#include <string>

#include "vvm/schedule/schedule.hpp"

namespace paraiso::vvm {

/// In plain operations, on a processor.
constexpr int kTranscendentalCost = 60;

struct Work {
  int operations = 0;  ///< Those below included. A fused multiply-add is one.
  int divisions = 0;
  int square_roots = 0;
  int transcendentals = 0;  ///< Random numbers included.
  int loads = 0;
  int unaligned_loads = 0;  ///< Of those, the ones that are shifted along x, and so straddle cache lines.
  int stores = 0;
  int rare = 0;  ///< The operations and loads in rare branches, which are in none of the above.

  Work& operator+=(const Work& other);
};

[[nodiscard]] Work work_of(const Graph& graph, const RowLoop& row_loop);
[[nodiscard]] Work work_of(const Routine& routine);
[[nodiscard]] std::string to_text(const Work& work);

// Latencies are in cycles, as on recent x86 processors.
constexpr int kDivisionLatency = 13;
[[nodiscard]] int latency_of(const Graph& graph, const Instruction& instruction);
/// When each instruction could start, if it waited only for its operands.
[[nodiscard]] std::vector<int> earliest_starts(const Graph& graph, const Body& body);
/// The longest chain of instructions that wait for each other.
[[nodiscard]] int chain_of(const Graph& graph, const Body& body);

[[nodiscard]] constexpr int byte_size(Type type) {
  return type == Type::Float64 || type == Type::Int64 ? 8 : 4;
}

/// The bytes per cell that a routine's kernels must move to and from memory: each array once per kernel.
[[nodiscard]] int memory_traffic(const Schedule& schedule, const Routine& routine);

/// The bytes of the schedule's arrays on this grid, ghosts included and padding not.
[[nodiscard]] double memory_bytes(const Program& program, const Schedule& schedule, const Extents& cells);

}  // namespace paraiso::vvm
