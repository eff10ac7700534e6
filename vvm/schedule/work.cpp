#include "vvm/schedule/work.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace paraiso::vvm {
namespace {

std::set<ArrayId> arrays_read(const Kernel& kernel) {
  std::set<ArrayId> arrays;
  for (const RowLoop& row_loop : kernel.row_loops) {
    for (const Instruction& load : row_loop.body) {
      if (load.from.storage == Storage::Array) arrays.insert(load.from.index);
    }
  }
  return arrays;
}

}  // namespace

Work& Work::operator+=(const Work& other) {
  operations += other.operations;
  divisions += other.divisions;
  square_roots += other.square_roots;
  transcendentals += other.transcendentals;
  loads += other.loads;
  unaligned_loads += other.unaligned_loads;
  stores += other.stores;
  rare += other.rare;
  return *this;
}

Work work_of(const Graph& graph, const RowLoop& row_loop) {
  Work work;
  for (const Output& output : row_loop.outputs)
    ++(output.to.storage == Storage::Check ? work.operations : work.stores);
  for (const Instruction& instruction : row_loop.body) {
    const Op op = graph[instruction.node].op;
    if (instruction.role != Role::Plain || op == Op::Result || graph[instruction.node].uniform) continue;
    work.rare += instruction.is_rare ? 1 : 0;
    if (instruction.is_rare || (op == Op::Rarely && instruction.from.storage == Storage::None)) continue;
    work.loads += op == Op::Lookup ? 1 : 0;
    if (instruction.from.storage != Storage::None || info(op).kind == OpKind::Leaf) {
      ++work.loads;
      work.unaligned_loads += instruction.offset[0] != 0 ? 1 : 0;
      continue;
    }
    work.operations += op == Op::Neg ? 0 : 1;  // it folds into the fused multiply-add that reads it
    work.divisions += op == Op::Div ? 1 : 0;
    work.square_roots += op == Op::Sqrt || op == Op::Hypot ? 1 : 0;
    work.transcendentals += is_transcendental(op) || op == Op::Random || op == Op::Call ? 1 : 0;
  }
  return work;
}

Work work_of(const Routine& routine) {
  Work work;
  for_each_kernel(routine, [&](const Routine& owner, const Kernel& kernel) {
    for (const RowLoop& row_loop : kernel.row_loops) work += work_of(owner.block.graph, row_loop);
  });
  return work;
}

std::string to_text(const Work& work) {
  return fmt::format("{} operations ({} div, {} sqrt, {} transcendental), {} loads, {} stores{}",
                     work.operations, work.divisions, work.square_roots, work.transcendentals, work.loads,
                     work.stores,
                     work.rare == 0 ? "" : fmt::format(", and {} more in rare branches", work.rare));
}

int latency_of(const Graph& graph, const Instruction& instruction) {
  const Node& node = graph[instruction.node];
  if (instruction.from.storage != Storage::None || node.kind() == OpKind::Leaf || instruction.is_rare)
    return 0;
  switch (node.op) {
    case Op::Neg:
    case Op::Rarely: return 0;
    case Op::Add:
    case Op::Sub:
    case Op::Mul: return 3;
    case Op::Fma: return 4;
    case Op::Div: return kDivisionLatency;
    case Op::Sqrt: return 20;
    default: return is_transcendental(node.op) ? kTranscendentalCost : std::max(info(node.op).cost, 2);
  }
}

std::vector<int> earliest_starts(const Graph& graph, const Body& body) {
  std::vector<int> starts;
  for (const Instruction& instruction : body) {
    int start = 0;
    for (const Operand& operand : instruction.operands) {
      if (const int input = operand.instruction; input >= 0)
        start = std::max(start, starts[input] + latency_of(graph, body[input]));
    }
    starts.push_back(start);
  }
  return starts;
}

int chain_of(const Graph& graph, const Body& body) {
  const std::vector<int> starts = earliest_starts(graph, body);
  int length = 0;
  for (std::size_t position = 0; position < body.size(); ++position)
    length = std::max(length, starts[position] + latency_of(graph, body[position]));
  return length;
}

int memory_traffic(const Schedule& schedule, const Routine& routine) {
  int bytes = 0;
  for_each_kernel(routine, [&](const Routine&, const Kernel& kernel) {
    for (const ArrayId array : arrays_read(kernel)) bytes += byte_size(schedule.arrays[array]);
    for (const Output& output : kernel.row_loops.back().outputs) {
      if (output.to.storage == Storage::Array) bytes += byte_size(schedule.arrays[output.to.index]);
    }
  });
  for (const Task& task : routine.tasks) {
    if (const auto* copy = std::get_if<Copy>(&task)) bytes += 2 * byte_size(schedule.arrays[copy->to]);
  }
  return bytes;
}

double memory_bytes(const Program& program, const Schedule& schedule, const Extents& cells) {
  double bytes = 0;
  for (std::size_t array = 0; array < schedule.arrays.size(); ++array) {
    if (schedule.spared.contains(static_cast<ArrayId>(array))) continue;
    if (array >= program.components.size() || program.components[array].has_array()) {
      bytes += byte_size(schedule.arrays[array]);
    }
  }
  // Each coarser grid has half the cells along every axis.
  std::set<int> on_levels;
  for (const Routine& level : schedule.levels)
    on_levels.insert(level.info->own.begin(), level.info->own.end());
  for (const int array : on_levels)
    bytes += byte_size(schedule.arrays[array]) / (std::exp2(program.axes) - 1);
  for (const std::int64_t count : entries(cells, schedule.margin.high - schedule.margin.low)) {
    bytes *= static_cast<double>(count);
  }
  return bytes;
}

}  // namespace paraiso::vvm
