// A roofline for each march, with the latency that its resident blocks cannot hide. The constants follow
// NVIDIA's programming guide and published microbenchmarks; only those of fills are fitted to an H100.
#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/gpu/tiles.hpp"
#include "tuner/model/cost_model.hpp"
#include "tuner/model/loop_cost.hpp"
#include "vvm/schedule/marches/march.hpp"
#include "vvm/schedule/tables.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::tuner {
namespace {

// Of one multiprocessor.
constexpr int kRegisterFile = 65536;
constexpr int kMostResidentBlocks = 16;
constexpr double kIssuedPerCycle = 128;
constexpr double kAccessedBytesPerCycle = 128;
constexpr int kReservedSharedBytes = 1024;  // for each block

constexpr int kMostThreadRegisters = 255;
constexpr int kRegisterGrain = 8;
/// These three are fitted to what ptxas gives the shipped recipes.
constexpr int kTileRegisters = 28;
constexpr int kRegistersPerColumn = 4;
constexpr double kRegisterAllowance = 1.25;
/// Unless it is told how many blocks must be resident, ptxas gives a kernel that spills anyway about so many.
constexpr int kRegistersUnasked = 64;
/// The fewer registers there are, the more often each is spilled. This is fitted to `puncture`.
constexpr double kSpillRepeats = 0.6;

// In instructions.
constexpr double kDivisionSteps = 12;
constexpr double kTranscendentalSteps = 60;
constexpr double kLayerSteps = 8;
constexpr double kAddressSteps = 2;
/// Counted in the SASS of `blast`: the tests and moves around a division, and the moves for any other
/// operation.
constexpr double kDivisionOverhead = 14;
constexpr double kOperationOverhead = 0.6;

// In cycles.
constexpr double kMemoryLatency = 800;
constexpr double kBarrierLatency = 40;
constexpr double kDependentLatency = 4;

constexpr double kReachableBandwidth = 0.9;
/// Of a tile's halo, what the second cache does not still hold from its neighbour.
constexpr double kHaloMisses = 0.5;
constexpr double kSecondCacheCost = 0.3;  // of a byte from memory
constexpr double kLaunchSeconds = 4e-6;
constexpr double kSectorBytes = 32;
/// What memory could have streamed in the time.
constexpr double kFillBytesPerRow = 900;
/// The cost of a pass's fills if they are as deep as a rim, over that of plain ones.
constexpr double kDeepWraps = 2.5;
/// Of the steps that have a fallback. It keeps the model from blocks in which the step in full would crawl.
constexpr double kShareInFull = 0.02;

/// What one block does in one turn.
struct Turn {
  double real_operations = 0;    ///< These three count every lane of a warp that has work.
  double double_operations = 0;  ///< Those of transcendentals, in either precision.
  double instructions = 0;
  double accessed_bytes = 0;
  double memory_bytes = 0;
  double own_instructions = 0;  ///< Of one thread.
  int waits_for_memory = 0;     ///< Of the layers that compute.
  bool has_loaders = false;
  int barriers = 0;
};

/// A maximum that shows a close second.
double bottleneck(std::initializer_list<double> costs) {
  double sum = 0;
  for (const double cost : costs) sum += std::pow(cost, 4);
  return std::pow(sum, 0.25);
}

class MarchModel {
 public:
  MarchModel(const Workload& workload, const vvm::Plan& plan, const vvm::Graph& graph,
             const vvm::March& march, const Usage* known)
      : workload_(workload),
        plan_(plan),
        graph_(graph),
        march_(march),
        usage_(known != nullptr ? *known : guessed_usage()) {}

  /// Its `seconds_per_cell` is for the whole box, and all of the march's steps.
  [[nodiscard]] KernelEstimate on(const vvm::Extents& box) const {
    const int resident = resident_blocks();
    const device::TileLimits limits{shape_.axis,
                                    {march_.capacity[0], march_.capacity[1], march_.capacity[2]},
                                    shape_.tiles,
                                    march_.lead_in};
    const device::Tiles tiles =
        cut_into_tiles(limits, box.data(), plan_.tile.data(), std::int64_t{resident} * gpu_.multiprocessors);
    const Turn turn = turn_of(tiles, box);
    const double blocks = static_cast<double>(tiles.blocks) / gpu_.multiprocessors;
    const double rounds = std::ceil(blocks / resident);
    const double together = std::ceil(blocks / rounds);

    const double rate =
        workload_.program.real == vvm::Type::Float64 ? gpu_.double_rate() : gpu_.single_rate();
    const double arithmetic =
        std::max(turn.real_operations / rate + turn.double_operations / gpu_.double_rate(),
                 turn.instructions / kIssuedPerCycle);
    const double access = turn.accessed_bytes / kAccessedBytesPerCycle;
    const double memory =
        turn.memory_bytes * gpu_.hertz * gpu_.multiprocessors / (kReachableBandwidth * gpu_.bandwidth);
    const double busy = std::max({arithmetic, access, turn.own_instructions * kDependentLatency}) +
                        turn.barriers * kBarrierLatency;
    // Only the loaders run ahead.
    const double working = busy + turn.waits_for_memory * kMemoryLatency;
    const double loading = turn.has_loaders ? kMemoryLatency : 0;
    const double alone = plan_.prefetch ? std::max(working, loading) : working + loading;
    const std::map<double, std::string> costs = {{together * arithmetic, "arithmetic"},
                                                 {together * access, "loads and stores"},
                                                 {blocks / rounds * memory, "memory bandwidth"},
                                                 {alone, "latency"}};
    const double cycles =
        bottleneck({together * arithmetic, together * access, blocks / rounds * memory, alone});
    const auto turns = static_cast<double>(tiles.size[shape_.axis]) + march_.lead_in / 2.0 + 1;
    return {kLaunchSeconds + rounds * turns * cycles / gpu_.hertz,
            costs.rbegin()->second,
            usage_,
            static_cast<double>(resident) * shape_.thread_count() / gpu_.threads,
            turn.memory_bytes * turns * static_cast<double>(tiles.blocks) / march_.steps,
            march_.kernels};
  }

 private:
  [[nodiscard]] bool is_carried(const vvm::PlaneQueue& queue) const {
    const auto next = static_cast<std::size_t>(queue.layer) + 1;
    return next < march_.layers.size() && march_.layers[next].continues && queue.longest_lag == 0;
  }

  /// By layer, the words that earlier pieces of its loop hold for later ones.
  [[nodiscard]] std::vector<int> carried_words() const {
    std::vector<int> words(march_.layers.size());
    std::set<int> counted;
    for (auto reader = std::ssize(march_.layers) - 1; reader >= 0; --reader) {
      for (const auto& [position, read] : march_.layers[reader].loads) {
        if (read.queue < 0 || !is_carried(march_.queues[read.queue]) || !counted.insert(read.queue).second)
          continue;
        const vvm::PlaneQueue& queue = march_.queues[read.queue];
        for (int between = queue.layer + 1; between < reader; ++between)
          words[between] += byte_size(queue.type) / 4;
      }
    }
    return words;
  }

  [[nodiscard]] Usage guessed_usage() const {
    const std::vector<int> carried = carried_words();
    int words = 0;
    for (std::size_t index = 0; const vvm::Layer& layer : march_.layers) {
      const int own =
          layer.row_loop == nullptr ? 0 : peak_pressure(graph_, layer.row_loop->body) * real_bytes_ / 4;
      words = std::max(words, own + carried[index++]);
    }
    // The compiler starts the loads of all columns early.
    int loads = 0;
    for (const vvm::Layer& layer : march_.layers)
      loads = std::max(loads, static_cast<int>(std::ranges::count_if(
                                  layer.loads, [](const auto& read) { return read.second.port >= 0; })));
    if (loads > std::ssize(march_.reads)) words += (shape_.column_count() - 1) * loads * real_bytes_ / 8;
    for (const vvm::PlaneQueue& queue : march_.queues) {
      const int planes = queue.longest_lag + (queue.shared_planes > 0 && queue.first_shared_lag == 0 ? 0 : 1);
      if (queue.is_read && !is_carried(queue))
        words += planes * shape_.column_count() * byte_size(queue.type) / 4;
    }
    const int wanted = kTileRegisters + kRegistersPerColumn * shape_.column_count() +
                       static_cast<int>(kRegisterAllowance * words);
    const int threads = shape_.thread_count() * std::max(shape_.resident, 1);
    int most = std::min(kMostThreadRegisters, kRegisterFile / threads / kRegisterGrain * kRegisterGrain);
    if (shape_.resident == 0 && wanted > kMostThreadRegisters) most = kRegistersUnasked;
    const double repeats = std::max(1.0, kSpillRepeats * wanted / most);
    return {std::min(wanted, most), static_cast<int>(4 * std::max(wanted - most, 0) * repeats)};
  }

  [[nodiscard]] int resident_blocks() const {
    const auto registers = static_cast<int>(divide_up(usage_.registers, kRegisterGrain)) * kRegisterGrain *
                           shape_.thread_count();
    return std::max(
        1, std::min({kMostResidentBlocks, gpu_.threads / shape_.thread_count(), kRegisterFile / registers,
                     gpu_.shared_bytes / (march_.shared_bytes + kReservedSharedBytes)}));
  }

  [[nodiscard]] Turn turn_of(const device::Tiles& tiles, const vvm::Extents& box) const {
    const auto across = [&](int axis, const vvm::Box& around) {
      return axis >= shape_.axis ? 1
                                 : static_cast<double>(box[axis]) / static_cast<double>(tiles.counts[axis]) +
                                       around.high[axis] - around.low[axis];
    };
    const auto cells = [&](const vvm::Box& around) {
      return shape_.tiles * across(0, around) * across(1, around);
    };
    Turn turn{.barriers = march_.waits_to_start ? 1 : 0};
    std::vector<vvm::Box> footprints(march_.reads.size());
    std::vector<std::set<int>> planes(march_.reads.size());
    for (const vvm::Layer& layer : march_.layers) {
      // Warps that lie wholly outside the layer's box skip it.
      const double warp = std::min(shape_.threads[0], vvm::kWarpThreads);
      add_layer(layer, shape_.tiles * std::ceil(across(0, layer.box) / warp) * warp * across(1, layer.box),
                turn);
      for (const auto& [position, read] : layer.loads) {
        if (read.port < 0) continue;
        footprints[read.port] = footprints[read.port].joined(layer.box.shifted(read.offset));
        planes[read.port].insert(layer.first[shape_.axis] + read.offset[shape_.axis]);
      }
    }
    // Planes that an earlier turn loaded are gone from the first cache.
    for (std::size_t port = 0; port < footprints.size(); ++port)
      turn.memory_bytes += kSecondCacheCost * static_cast<double>(planes[port].size() - 1) *
                           byte_size(march_.read_types[port]) * cells({});
    // A row that starts within a sector wastes the rest of it.
    const double rows = cells({}) / across(0, {});
    for (std::size_t port = 0; port < footprints.size(); ++port) {
      const int bytes = byte_size(march_.read_types[port]);
      turn.memory_bytes += bytes * cells({}) + kHaloMisses * (bytes * (cells(footprints[port]) - cells({})) +
                                                              rows * kSectorBytes);
    }
    turn.memory_bytes += static_cast<double>(march_.writes.size()) *
                         (real_bytes_ * cells({}) + kHaloMisses * rows * kSectorBytes);
    // Spills crowd the first cache, and go on to the second.
    constexpr double kAccessesPerSpill = 8;
    turn.accessed_bytes +=
        kAccessesPerSpill * usage_.spilled_bytes * shape_.thread_count() * shape_.column_count();
    turn.own_instructions += kAccessesPerSpill * usage_.spilled_bytes * shape_.column_count();
    return turn;
  }

  void add_layer(const vvm::Layer& layer, double lanes, Turn& turn) const {
    const vvm::Work work = layer.row_loop == nullptr ? vvm::Work{} : work_of(graph_, *layer.row_loop);
    const double passes =
        layer.row_loop != nullptr && usually_loops(layer.row_loop->body) ? kAssumedPasses : 1;
    const double divisions = passes * (work.divisions + work.square_roots);
    const double operations = passes * work.operations + kDivisionSteps * divisions;
    const double in_double = passes * kTranscendentalSteps * work.transcendentals;
    const double overhead = passes * kOperationOverhead * work.operations + kDivisionOverhead * divisions;
    double global =
        static_cast<double>(std::ranges::count(layer.sinks, vvm::Storage::Array, &vvm::Sink::storage));
    double shared = 0;
    bool loads = false;
    for (const auto& [position, read] : layer.loads) {
      loads = loads || read.port >= 0;
      if (read.port >= 0) ++global;
      if (read.queue >= 0 && read.offset[0] != 0) ++shared;
      if (read.queue >= 0 && read.offset[0] == 0)
        shared += std::min(1.0, std::abs(read.offset[1]) / static_cast<double>(shape_.columns[1]));
    }
    for (const vvm::Sink& sink : layer.sinks) {
      if (sink.storage == vvm::Storage::Window && march_.queues[sink.index].shared_planes > 0) ++shared;
    }
    const double instructions =
        kLayerSteps + operations + in_double + overhead + shared + (1 + kAddressSteps) * global;
    turn.real_operations += lanes * operations;
    turn.double_operations += lanes * in_double;
    turn.instructions += lanes * instructions;
    turn.own_instructions += instructions * shape_.column_count();
    turn.accessed_bytes += lanes * real_bytes_ * (shared + global * stride_);
    turn.barriers += (layer.waits_to_read ? 1 : 0) + (layer.waits_to_share ? 1 : 0);
    if (loads && layer.row_loop != nullptr) ++turn.waits_for_memory;
    if (loads && layer.row_loop == nullptr) turn.has_loaders = true;
  }

  const Workload& workload_;
  const vvm::Plan& plan_;
  const vvm::Graph& graph_;
  const vvm::March& march_;
  const vvm::BlockShape& shape_ = march_.shape;
  const toolchain::Gpu& gpu_ = workload_.target.gpu;
  const int real_bytes_ = vvm::byte_size(workload_.program.real);
  const int stride_ = plan_.layout == vvm::Layout::Aos
                          ? vvm::interleaving(workload_.program, plan_.layout, runtime::Pool::Real)
                          : 1;
  const Usage usage_;
};

/// Ghosts along x take nearly all the time, since each row's lie in sectors of their own.
double fill_seconds(const Workload& workload, std::size_t arrays) {
  const vvm::Extents& cells = workload.problem.cells;
  return kFillBytesPerRow * static_cast<double>(arrays * cells[1] * cells[2]) / workload.target.gpu.bandwidth;
}

void add_routine(const Workload& workload, const vvm::Plan& plan, const vvm::Routine& routine,
                 const vvm::Marches& marches, const toolchain::Usages& usages, Estimate& result) {
  const vvm::Extents& cells = workload.problem.cells;
  const auto model = [&](const vvm::March& march) {
    const auto known = usages.find({march.first_kernel->number, march.is_fused()});
    return MarchModel(workload, plan, routine.block.graph, march,
                      known == usages.end() ? nullptr : &known->second);
  };
  for (auto plain = marches.plain.begin(); plain != marches.plain.end();) {
    const auto fused = std::ranges::find(marches.fused, plain->first_kernel, &vvm::March::first_kernel);
    vvm::Extents interior = cells;
    const bool has_rim =
        fused != marches.fused.end() && !(fused->reads_deep_ghosts && std::ranges::max(plan.split) <= 1);
    for (int axis = 0; has_rim && axis < vvm::kMaxAxes; ++axis)
      interior[axis] -= 2 * std::int64_t{fused->rim[axis]};
    // Each kernel follows one launch for uniform work and wraps, and about one for each axis with walls.
    const auto walled = std::count(workload.program.periodic.begin(),
                                   workload.program.periodic.begin() + workload.program.axes, false);
    const double scalar_tasks = kLaunchSeconds * static_cast<double>(1 + walled);
    if (fused == marches.fused.end() || std::ranges::min(interior) < 1) {
      result.kernels.push_back(model(*plain).on(cells));
      result.kernels.back().seconds_per_cell += scalar_tasks + fill_seconds(workload, plain++->writes.size());
      continue;
    }
    KernelEstimate& pass = result.kernels.emplace_back(model(*fused).on(interior));
    pass.seconds_per_cell /= fused->steps;
    const double fills = scalar_tasks + fill_seconds(workload, fused->reads.size());
    pass.seconds_per_cell += fills * (has_rim ? fused->kernels : kDeepWraps / fused->steps);
    for (const auto end = plain + fused->kernels; plain != end; ++plain) {
      if (!has_rim) continue;
      for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
        // Earlier kernels take a rim that is thicker by what the later ones read.
        vvm::Extents slab = cells;
        slab[axis] = std::min(cells[axis], 3 * std::int64_t{fused->rim[axis]});
        if (slab[axis] > 0) pass.seconds_per_cell += model(*plain).on(slab).seconds_per_cell;
      }
    }
  }
}

}  // namespace

Estimate estimate_on_gpu(const Workload& workload, const vvm::Schedule& schedule, const vvm::Plan& plan,
                         const toolchain::Usages& usages) {
  Estimate result;
  Estimate in_full;
  for_step_marches(workload.program, schedule, plan,
                   [&](const vvm::Routine& routine, const vvm::Marches& marches) {
                     const bool is_seldom = &routine == schedule.routine(vvm::BlockId::Step).in_full.data();
                     add_routine(workload, plan, routine, marches, is_seldom ? toolchain::Usages{} : usages,
                                 is_seldom ? in_full : result);
                   });
  double seconds = 0;
  for (const KernelEstimate& kernel : in_full.kernels)
    seconds += kShareInFull * kernel.seconds_per_cell / static_cast<double>(workload.problem.cell_count());
  for (KernelEstimate& kernel : result.kernels)
    seconds += kernel.seconds_per_cell /= static_cast<double>(workload.problem.cell_count());
  for (const KernelEstimate& kernel : result.kernels)
    result.bytes_per_cell += kernel.bytes / static_cast<double>(workload.problem.cell_count());
  result.cell_updates_per_second = seconds > 0 ? 1 / seconds : 0;
  return result;
}

}  // namespace paraiso::tuner
