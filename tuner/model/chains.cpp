#include "tuner/model/chains.hpp"

#include <algorithm>

namespace paraiso::tuner {
namespace {

constexpr double kLatency = 6;  // of one operation
constexpr double kRegisters = 28;
/// Each further vector makes it likelier that some lane wants another pass.
constexpr double kDivergence = 0.25;

}  // namespace

int peak_pressure(const vvm::Graph& graph, const vvm::Body& body) {
  std::vector<bool> is_alive(body.size());
  int alive = 0;
  int peak = 0;
  for (auto position = std::ssize(body) - 1; position >= 0; --position) {
    alive -= is_alive[position] ? 1 : 0;
    if (body[position].is_rare) continue;
    for (const vvm::Operand& operand : body[position].operands) {
      if (operand.instruction < 0 || is_alive[operand.instruction] ||
          graph[body[operand.instruction].node].uniform)
        continue;
      is_alive[operand.instruction] = true;
      peak = std::max(peak, ++alive);
    }
  }
  return peak;
}

ChainCost chain_cost(const vvm::Graph& graph, const vvm::Kernel& kernel, const vvm::RowLoop& row_loop) {
  const bool loops = usually_loops(row_loop.body);
  if (!loops && !kernel.repeats) return {};
  ChainCost cost;
  std::vector<int> depths;
  for (const vvm::Instruction& instruction : row_loop.body) {
    const vvm::Node& node = graph[instruction.node];
    int depth = 0;
    for (const vvm::Operand& operand : instruction.operands) {
      if (operand.instruction >= 0) depth = std::max(depth, depths[operand.instruction] + 1);
    }
    depths.push_back((loops && node.scope == 0) || instruction.is_rare ? 0 : depth);
    if (instruction.role == vvm::Role::Open && !instruction.is_rare &&
        !graph[row_loop.body[instruction.operands[0].instruction].node].uniform)
      cost.diverges = true;
  }
  const double vectors = kernel.block[0];
  const double pressure = peak_pressure(graph, row_loop.body);
  const auto spills = [&](double count) { return std::max(1.0, pressure * count / kRegisters); };
  cost.passes = (loops ? kAssumedPasses : 1) * spills(vectors) / spills(1) *
                (cost.diverges ? 1 + kDivergence * (vectors - 1) : 1);
  cost.latency = depths.empty() ? 0 : kLatency * *std::ranges::max_element(depths) / vectors;
  return cost;
}

}  // namespace paraiso::tuner
