#include "tuner/model/loop_cost.hpp"

#include <cmath>
#include <set>
#include <tuple>

#include "vvm/schedule/work.hpp"

namespace paraiso::tuner {
namespace {

// Fitted to the benchmarks' recipes. Costs are in vector operations unless they say otherwise.
constexpr double kArithmeticEfficiency = 0.8;  // a real loop's mix leaves some ports idle
constexpr double kLatency = 6;                 // of one operation
constexpr double kRegisters = 28;
/// Each further vector makes it likelier that some lane wants another pass.
constexpr double kDivergence = 0.25;
constexpr double kGatherCost = 5;  // times a plain load or store
constexpr double kInstructionCacheLoop = 2500;
constexpr double kRowCost = 50;
constexpr double kRowCostPerPointer = 3;
constexpr double kStripCost = 10;
/// Row pointers that fit the registers, and the rows that the first cache follows.
constexpr double kPointerRegisters = 12;
constexpr double kFollowedRows = 20;
/// The instructions among which a core finds those that are ready.
constexpr double kWaitingInstructions = 40;
/// Work that is ready competes with a chain for the ports, and so hides little of it.
constexpr double kChainStretch = 1.3;
constexpr double kChainOverlapLoss = 0.7;

/// What makes a vector wait for itself: the passes of a `while`, and the steps of an ensemble.
struct Recurrence {
  double passes = 1;   ///< How many times its work is taken to be done.
  double latency = 0;  ///< Below which a pass cannot go, with the neighbouring vectors in flight.
};

Recurrence recurrence_of(const vvm::Graph& graph, const vvm::Kernel& kernel, const vvm::Body& body) {
  const bool loops = usually_loops(body);
  if (!loops && !kernel.repeats) return {};
  std::vector<int> depths;
  for (const vvm::Instruction& instruction : body) {
    int depth = 0;
    for (const vvm::Operand& operand : instruction.operands) {
      if (operand.instruction >= 0) depth = std::max(depth, depths[operand.instruction] + 1);
    }
    depths.push_back((loops && graph[instruction.node].scope == 0) || instruction.is_rare ? 0 : depth);
  }
  const double vectors = kernel.block[0];
  const double pressure = peak_pressure(graph, body);
  const auto spills = [&](double count) { return std::max(1.0, pressure * count / kRegisters); };
  return {(loops ? kAssumedPasses : 1) * spills(vectors) / spills(1) *
              (diverges(graph, body) ? 1 + kDivergence * (vectors - 1) : 1),
          depths.empty() ? 0 : kLatency * *std::ranges::max_element(depths) / vectors};
}

/// What one machine loop does for a vector: a whole loop, a piece of a strip, or all pieces of a pipeline.
struct Iteration {
  vvm::Work work;
  int carried = 0;  ///< Of its loads and stores.
  int chain = 0;
  int pressure = 0;
};

Iteration iteration_of(const vvm::Graph& graph, std::span<const vvm::RowLoop> pieces) {
  Iteration iteration;
  int handed_on = 0;
  for (const vvm::RowLoop& piece : pieces) {
    const auto is_carried = [](const vvm::Location& place) { return place.storage == vvm::Storage::Carried; };
    const auto stored = static_cast<int>(std::ranges::count_if(piece.outputs, is_carried, &vvm::Output::to));
    iteration.work += work_of(graph, piece);
    iteration.carried +=
        stored + static_cast<int>(std::ranges::count_if(piece.body, is_carried, &vvm::Instruction::from));
    iteration.chain = std::max(iteration.chain, chain_of(graph, piece.body));
    iteration.pressure = std::max(iteration.pressure, peak_pressure(graph, piece.body));
    handed_on += stored;
  }
  if (pieces.size() > 1) iteration.pressure += handed_on / 2;
  return iteration;
}

/// For each piece of a folded loop. Neighbours along y come out of two folds, which they may share.
struct Folding {
  int shuffles = 0;
  int loads_saved = 0;
};

Folding folding_of(const vvm::Body& body, double lanes, int pieces) {
  Folding all;
  std::set<std::tuple<int, int, double, int>> folds;
  for (const vvm::Instruction& load : body) {
    if (load.from.storage != vvm::Storage::Array || load.is_rare) continue;
    const double fold = load.offset[1] / lanes;
    for (const double each : {std::floor(fold), std::ceil(fold)})
      all.loads_saved -= folds.emplace(load.from.index, load.offset[0], each, load.offset[2]).second ? 1 : 0;
    ++all.loads_saved;
    all.shuffles += fold != std::floor(fold) ? 1 : 0;
  }
  return {all.shuffles / pieces, all.loads_saved / pieces};
}

class LoopModel {
 public:
  LoopModel(const vvm::Graph& graph, const vvm::Kernel& kernel, const vvm::VectorLoop& loop,
            const LoopSetting& setting)
      : graph_(graph), kernel_(kernel), loop_(loop), setting_(setting) {}

  LoopCost run() {
    const vvm::Work work = work_of(graph_, loop_.whole);
    LoopCost cost = {.arithmetic = arithmetic(work),
                     .divider = divider(work),
                     .access = access_ * (work.loads + work.stores)};
    const std::span bodies = loop_.bodies();
    const std::size_t at_once = has_strips_ ? 1 : bodies.size();
    for (std::size_t first = 0; first < bodies.size(); first += at_once)
      add(iteration_of(graph_, bodies.subspan(first, at_once)), cost);
    return cost;
  }

 private:
  [[nodiscard]] double arithmetic(const vvm::Work& work) const {
    return recurrence_.passes * operation_ *
           (work.operations + vvm::kTranscendentalCost * work.transcendentals);
  }

  [[nodiscard]] double divider(const vvm::Work& work) const {
    return recurrence_.passes * setting_.real_bytes / sizeof(double) *
           (work.divisions / rates_.divisions + work.square_roots / rates_.square_roots);
  }

  /// The longer a iteration, the less of the next one the core can start while it waits.
  [[nodiscard]] double latency(const Iteration& iteration, double length) const {
    if (recurrence_.latency > 0) return recurrence_.passes * operation_ * recurrence_.latency;
    const double vectors = loop_.pieces.empty() ? kernel_.block[0] : 1;
    // The rows of a block follow each other in its body, so each has its own wait.
    const double rows = loop_.is_blocked ? kernel_.block[1] * kernel_.block[2] : 1;
    const double exposed =
        rows * std::pow(length / (length + rows * kWaitingInstructions), 2) / std::sqrt(vectors);
    const double drained = has_strips_ ? 0.2 / loop_.strip : 0;
    return kChainStretch * iteration.chain * (exposed + drained) / rates_.hertz * setting_.real_bytes /
           rates_.vector_bytes;
  }

  /// A folded loop has no unaligned loads. Its shuffles run beside the arithmetic half the time.
  [[nodiscard]] vvm::Work with_shuffles(vvm::Work work) const {
    if (!kernel_.is_folded) return work;
    work.operations += folding_.shuffles / 2;
    work.loads -= folding_.loads_saved;
    work.unaligned_loads = 0;
    return work;
  }

  void add(const Iteration& iteration, LoopCost& cost) const {
    const vvm::Work work = with_shuffles(iteration.work);
    const double length = work.operations + work.loads + work.stores;
    const double rows = iteration.work.loads - iteration.work.unaligned_loads + work.stores -
                        iteration.carried - folding_.loads_saved;
    const double fetches = setting_.looks_ahead && loop_.whole.kept.empty() ? 2.0 * work.stores : 0;
    const double spills = 2 * std::max(iteration.pressure - kRegisters, 0.0);
    const double followed = loop_.is_blocked ? kFollowedRows : 2 * kFollowedRows;
    const double accesses =
        access_ * std::max(1.0, std::sqrt(rows / followed)) *
        (work.loads + work.unaligned_loads + work.stores - (has_strips_ ? 0 : iteration.carried) + fetches +
         spills + std::max(rows - kPointerRegisters, 0.0) / 2);
    const double crowding = std::max(1.0, std::sqrt(length * kernel_.block[0] / kInstructionCacheLoop));
    const double waits = latency(iteration, length);
    const double busy =
        crowding * overlapped(arithmetic(work) / kArithmeticEfficiency, waits, kChainOverlapLoss);
    // A pipeline takes some turns to fill, in which a part of it is idle.
    const double lanes = kVectorBytes / setting_.real_bytes;
    const double filling =
        has_strips_ ? 0 : 0.2 * static_cast<double>(loop_.bodies().size() - 1) * lanes / setting_.row_length;
    const double starts = has_strips_ ? (kStripCost + kRowCostPerPointer * rows) / loop_.strip
                                      : (kRowCost + kRowCostPerPointer * rows) * lanes / setting_.row_length;
    cost.latency += waits;
    cost.total += (1 + filling) * overlapped(std::max(busy, divider(work)), accesses, kCoreOverlapLoss) +
                  setting_.visits * operation_ * starts;
  }

  const vvm::Graph& graph_;
  const vvm::Kernel& kernel_;
  const vvm::VectorLoop& loop_;
  const LoopSetting& setting_;
  const Calibration& rates_ = setting_.rates;
  const bool has_strips_ = !loop_.pieces.empty() && loop_.strip > 0;
  const Folding folding_ = !kernel_.is_folded
                               ? Folding{}
                               : folding_of(loop_.whole.body, rates_.vector_bytes / setting_.real_bytes,
                                            has_strips_ ? static_cast<int>(loop_.pieces.size()) : 1);
  const Recurrence recurrence_ = recurrence_of(graph_, kernel_, loop_.whole.body);
  const double operation_ = setting_.real_bytes / sizeof(double) / rates_.operations;
  const double access_ = setting_.visits * setting_.real_bytes / rates_.cache_bandwidth[0] *
                         (setting_.gathers ? kGatherCost : 1);
};

}  // namespace

LoopCost loop_cost(const vvm::Graph& graph, const vvm::Kernel& kernel, const vvm::VectorLoop& loop,
                   const LoopSetting& setting) {
  return LoopModel(graph, kernel, loop, setting).run();
}

bool diverges(const vvm::Graph& graph, const vvm::Body& body) {
  return std::ranges::any_of(body, [&](const vvm::Instruction& open) {
    return open.role == vvm::Role::Open && !open.is_rare &&
           !graph[body[open.operands[0].instruction].node].uniform;
  });
}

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

}  // namespace paraiso::tuner
