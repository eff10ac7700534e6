#include "tuner/model/cost_model.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <span>

#include "toolchain/machine.hpp"
#include "tuner/model/kernel_reads.hpp"
#include "tuner/model/loop_cost.hpp"
#include "tuner/model/skewed_tiles.hpp"
#include "vvm/schedule/tables.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::tuner {
namespace {

// Fitted to the benchmarks' recipes. Costs are in vector operations unless they say otherwise.
constexpr double kPlaneCostInRows = 2.5;  // the first rows of a tile's plane find nothing fetched
constexpr double kRowFillCost = 25;
constexpr double kUsableCache = 0.7;
constexpr double kMissSteepness = 1.2;  // the share of misses, per size by which a working set exceeds that
/// Of the third cache's bandwidth, what many streams at once get, and of its size, what a core can count on.
constexpr double kThirdCacheEfficiency = 0.75;
constexpr double kThirdCacheShare = 0.25;
/// Of memory's bandwidth, what rows get that fell out of the caches: nothing fetches them ahead.
constexpr double kRefetchEfficiency = 0.4;
/// Of the entries in a skewed tile's reach, those that are still to be read.
constexpr double kLiveShare = 0.5;
/// Arrays that are never touched take no pages, and leave the shared cache to the others.
constexpr double kSparingGain = 1.15;
/// Overlapped tiles cannot update in place, though each of their kernels alone would.
constexpr double kSecondCopyCost = 1.4;
constexpr double kMostCacheSharers = 16;
/// That the processor prefetches by itself.
constexpr double kFollowedPlanes = 6;
/// With more results than this, a core runs out of buffers for streamed stores, and they save nothing.
constexpr int kMostStreamedResults = 20;
constexpr double kPrefetchBurstCost = 1.1;  // with one loop per row, a whole row is asked for at once
/// Of what these costs add up to, a step takes about this. It ranks no plan, but weighs work against
/// messages.
constexpr double kUsualShare = 0.75;
constexpr double kBarrierSeconds = 3e-6;
/// Before a skewed pass, one thread finds where each row and plane of each result will lie.
constexpr double kSecondsToPlace = 15e-9;
constexpr double kPrefetchedOverlapLoss = 0.3;
constexpr double kUnfetchedOverlapLoss = 0.8;

/// Seconds of one core per cell.
struct CoreCost {
  std::vector<LoopEstimate> loops;
  std::map<std::string, double> by_limit;
  double total = 0;
};

class Model {
 public:
  Model(const Workload& workload, const vvm::Schedule& schedule, const vvm::Plan& plan,
        const Calibration& rates)
      : workload_(workload),
        schedule_(schedule),
        plan_(plan),
        rates_(rates),
        step_(schedule.routine(vvm::BlockId::Step)) {
    if (step_.ensemble && plan.time_block > 1) passes_ = {{&step_, {}, {&*step_.ensemble}}};
    for (const vvm::Pass& pass : passes_) {
      for (const vvm::Kernel* kernel : pass.kernels) graphs_[kernel] = &pass.routine->block.graph;
    }
    double share = 1;
    for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
      tile_[axis] = static_cast<double>(tile_size(workload, plan, axis));
      tiles_ *= static_cast<double>(divide_up(workload.problem.cells[axis], tile_size(workload, plan, axis)));
      share *= tile_[axis] / static_cast<double>(workload.problem.cells[axis]);
    }
    const double rounds = std::ceil(tiles_ / workload.threads);
    cores_ = std::min(1 / (rounds * share), static_cast<double>(workload.threads));
    // Where cells loop alone, tiles differ in cost, and the last one may keep the other threads waiting.
    if (std::ranges::any_of(graphs_, [&](const auto& each) { return diverges(*each.first); }))
      cores_ = std::max(1.0, cores_ / (1 + 1 / rounds));
  }

  Estimate run() {
    for (const vvm::Pass& pass : passes_) add_pass(pass.kernels, pass.routine == &step_ ? 1 : kAssumedPasses);
    double seconds = 0;
    for (KernelEstimate& kernel : result_.kernels) seconds += kernel.seconds_per_cell *= kUsualShare;
    result_.cell_updates_per_second = seconds > 0 ? 1 / seconds : 0;
    return result_;
  }

 private:
  using Pass = std::span<const vvm::Kernel* const>;

  [[nodiscard]] bool diverges(const vvm::Kernel& kernel) const {
    return std::ranges::any_of(kernel.row_loops, [&](const vvm::RowLoop& row_loop) {
      return tuner::diverges(*graphs_.at(&kernel), row_loop.body);
    });
  }

  /// Cells computed per cell owned, by a loop that is `own` larger than the tile, in a kernel that later ones
  /// need on `fused` more. Along an axis that the tile spans, ghosts are filled and not recomputed.
  [[nodiscard]] double redundancy(const vvm::Offset& fused, const vvm::Offset& own = {}) const {
    double factor = 1;
    for (int axis = 0; axis < workload_.program.axes; ++axis) {
      const bool spans =
          plan_.split[axis] == 1 && tile_[axis] == static_cast<double>(workload_.problem.cells[axis]);
      double length = tile_[axis] + own[axis] + (spans || skewed_ ? 0 : fused[axis]);
      if (axis == 0) length = (std::ceil(length / lanes_) + (spans || fused[0] == 0 ? 0 : 1)) * lanes_;
      factor *= length / tile_[axis];
    }
    return factor;
  }

  /// The share of a core's working set that a cache of this size loses.
  [[nodiscard]] static double misses(double bytes, double size) {
    return std::clamp((bytes / (kUsableCache * size) - 1) * kMissSteepness, 0.0, 1.0);
  }

  [[nodiscard]] double third_cache_bytes(double share) const {
    return static_cast<double>(machine_.shared_cache_bytes) *
           std::min(share, 1 / std::min(cores_ * sharers_, kMostCacheSharers));
  }

  /// The bandwidth that a core gets for a working set of this size.
  [[nodiscard]] double cache_bandwidth(double bytes) const {
    const double past_second = misses(bytes, static_cast<double>(machine_.core_cache_bytes));
    const double past_third = misses(bytes, third_cache_bytes(kThirdCacheShare));
    return 1 / ((1 - past_second) / rates_.cache_bandwidth[1] +
                (past_second - past_third) / (kThirdCacheEfficiency * rates_.cache_bandwidth[2]) +
                past_third / (kRefetchEfficiency * memory_bandwidth() / cores_));
  }

  /// In the scale of the other costs, so that no estimate passes the roofline.
  [[nodiscard]] double memory_bandwidth() const {
    return kUsualShare * std::min(rates_.memory_bandwidth / sharers_, cores_ * rates_.core_memory_bandwidth);
  }

  [[nodiscard]] CoreCost core_cost(const vvm::Kernel& kernel, const vvm::Offset& fused,
                                   double working_set) const {
    const double operation = bytes_ / sizeof(double) / rates_.operations;
    const double visits = kernel.repeats ? 1 / static_cast<double>(plan_.time_block) : 1;
    const double fold = kernel.is_folded ? rates_.vector_bytes / bytes_ : 1;
    const LoopSetting setting = {rates_,
                                 bytes_,
                                 tile_[0] * fold,
                                 visits,
                                 plan_.layout == vvm::Layout::Aos && interleaves_,
                                 plan_.lookahead > 0};
    CoreCost cost;
    for (const vvm::VectorLoop& loop : kernel.main_loops()) {
      const double times =
          redundancy(fused, loop.whole.box.high - loop.whole.box.low) / (kernel.block[1] * kernel.block[2]);
      const LoopCost own = loop_cost(*graphs_.at(&kernel), kernel, loop, setting);
      const auto [bound, limit] = std::max({std::pair<double, std::string>(own.arithmetic, "arithmetic"),
                                            {own.divider, "the divider"},
                                            {own.access, "loads and stores"}});
      cost.loops.push_back({kernel.name_of(loop), kernel.info->first_loop + loop.members.back(),
                            times * own.total, times * bound, limit});
      cost.by_limit[own.latency > 2 * bound ? "chains of operations" : limit] += times * own.total;
      cost.total += times * own.total;
    }
    const double fills = static_cast<double>(kernel.row_fills.size()) * kRowFillCost * operation * lanes_;
    const double cache = visits * redundancy(fused) *
                         rows_fetched(kernel, fold, tile_[0] * bytes_, plan_.skew > 0) * bytes_ /
                         cache_bandwidth(working_set);
    if (cache > cost.total) cost.by_limit["cache bandwidth"] = cache;
    const bool followed = setting.looks_ahead || kernel.row_loops.size() > 1 ||
                          slabs_held(kernel, slab_axis_) <= kFollowedPlanes;
    const double starts = skewed_ ? skewed_->start_factor(spread_of(kernel)[slab_axis_], kernel.block[1])
                          : slab_axis_ == 2 ? 1 + kPlaneCostInRows / tile_[1]
                                            : 1;
    cost.total = starts * overlapped(cost.total, cache, followed ? kCoreOverlapLoss : kUnfetchedOverlapLoss) +
                 redundancy(fused) * fills / static_cast<double>(workload_.problem.cells[0]);
    return cost;
  }

  /// All versions of a skewed pass lie in whole arrays, so one that replaces nothing goes to memory too.
  [[nodiscard]] std::pair<double, double> skewed_memory_cost(Pass pass, double arrays) const {
    double written = 0;
    for (const vvm::Kernel* kernel : pass) {
      written += kernel->info->writes.size();
      arrays += static_cast<double>(kernel->info->writes.size() - std::ssize(kernel->replacements));
    }
    const double fetches = skewed_->fetches(
        [&](double cells) { return misses(kLiveShare * cells * arrays * bytes_, third_cache_bytes(1)); });
    const double bytes =
        (arrays + std::min(written, arrays)) * bytes_ * fetches * static_cast<double>(plan_.time_block);
    return {bytes, bytes / (is_cached_ ? cores_ * rates_.cache_bandwidth[2] : memory_bandwidth())};
  }

  /// The bytes per cell of the pass's whole arrays, and the seconds that it waits for them, with all threads.
  [[nodiscard]] std::pair<double, double> memory_cost(Pass pass, const vvm::Offset& reach) const {
    std::set<vvm::ArrayId> read;
    std::set<vvm::ArrayId> written;
    for (const vvm::Kernel* kernel : pass) {
      const runtime::KernelInfo& ports = *kernel->info;
      for (const runtime::ArrayRead& each : ports.reads) {
        if (!written.contains(each.array)) read.insert(each.array);
      }
      written.insert(ports.writes.begin(), ports.writes.end());
    }
    if (skewed_) return skewed_memory_cost(pass, static_cast<double>(read.size()));
    const bool fused = pass.size() > 1 || (plan_.time_block > 1 && !pass[0]->repeats);
    const runtime::KernelInfo& last = *pass.back()->info;
    const bool in_place = !fused && std::any_of(last.writes.begin(), last.writes.end(),
                                                [&](vvm::ArrayId array) { return read.contains(array); });
    const auto results = static_cast<double>(plan_.time_block > 1 ? changing_ : last.writes.size());
    const bool streams = plan_.stream && !in_place && last.writes.size() <= kMostStreamedResults;
    double arrays = results * (streams || in_place ? 1 : 2);
    if (fused) {
      arrays += static_cast<double>(read.size()) * redundancy(reach);
    } else {
      // A lone kernel reads only the rim that each array's own stencil reaches.
      for (const runtime::ArrayRead& each : last.reads)
        arrays += redundancy(vvm::box_of(each.footprint).high - vvm::box_of(each.footprint).low);
    }
    if (!is_cached_) return {arrays * bytes_, arrays * bytes_ / memory_bandwidth()};
    return {arrays * bytes_, arrays * bytes_ / (cores_ * rates_.cache_bandwidth[2]) +
                                 (streams ? 2 * results * bytes_ / memory_bandwidth() : 0)};
  }

  /// For needing fewer copies of the fields than the plain plan does, or more.
  [[nodiscard]] double copies_factor(Pass pass) const {
    if (skewed_) return schedule_.spared.empty() ? 1 : 1 / kSparingGain;
    const bool is_fused = pass.size() > 1 || (plan_.time_block > 1 && !pass[0]->repeats);
    const auto is_in_place = [](const vvm::Kernel* kernel) {
      return std::ssize(kernel->replacements) == kernel->info->writes.size();
    };
    return is_fused && std::ranges::all_of(pass, is_in_place) ? kSecondCopyCost : 1;
  }

  void add_pass(Pass pass, double times_in_step) {
    const auto steps = static_cast<int>(plan_.time_block);
    vvm::Offset step_reach;
    vvm::Offset spread;
    double slabs = 0;
    for (const vvm::Kernel* kernel : pass) {
      step_reach = step_reach + reach_of(*kernel);
      const double own = slabs_held(*kernel, slab_axis_);
      slabs = plan_.skew > 0 ? std::max(slabs, own) : slabs + (kernel->repeats ? 1 : steps) * own;
      spread = spread + spread_of(*kernel);
    }
    if (plan_.skew > 0) {
      skewed_.emplace(workload_, plan_, step_reach);
      cores_ = skewed_->busy_threads();
    }
    const auto times = [&](double count) {
      return vvm::Offset{{static_cast<int>(count * step_reach[0]), static_cast<int>(count * step_reach[1]),
                          static_cast<int>(count * step_reach[2])}};
    };
    vvm::Offset across = times((steps + 1) / 2.0);
    across[slab_axis_] = 0;
    if (!plan_.in_place)
      slabs += static_cast<double>(pass.back()->row_loops.back().outputs.size()) * (plan_.prefetch ? 3 : 1);
    const double working_set =
        slabs * bytes_ * tile_[0] * (slab_axis_ == 2 ? tile_[1] : 1) * redundancy(across);

    std::vector<CoreCost> costs;
    double core = 0;
    vvm::Offset ahead = step_reach + times((steps - 1) / 2.0);  // on average, over the steps of a block
    for (const vvm::Kernel* kernel : pass) {
      ahead = ahead - reach_of(*kernel);
      core += costs.emplace_back(core_cost(*kernel, ahead, working_set)).total / cores_;
    }
    const auto [bytes, memory_seconds] = memory_cost(pass, times(steps));
    const double memory = memory_seconds / steps;
    result_.bytes_per_cell += bytes / steps;
    // Fetching rows ahead keeps memory busy only during the loops that read it.
    const bool one_loop =
        (steps == 1 || pass[0]->repeats) && pass.size() == 1 && pass[0]->row_loops.size() == 1;
    const bool fetched = one_loop || (skewed_ && !plan_.prefetch)
                             ? plan_.lookahead > 0 || slabs_held(*pass[0], slab_axis_) <= kFollowedPlanes
                             : plan_.prefetch;
    double seconds = overlapped(core * (plan_.prefetch && (one_loop || skewed_) ? kPrefetchBurstCost : 1),
                                memory, fetched ? kPrefetchedOverlapLoss : kUnfetchedOverlapLoss);
    if (skewed_) seconds *= skewed_->spares_factor(spread) * skewed_->wait_factor();
    const vvm::Extents& cells = workload_.problem.cells;
    if (skewed_)
      seconds += kSecondsToPlace * static_cast<double>((cells[1] + cells[2]) * pass[0]->info->writes.size()) /
                 static_cast<double>(workload_.problem.cell_count());
    if (!is_cached_) seconds *= copies_factor(pass);
    seconds += (tiles_ > 1 && workload_.threads > 1 ? kBarrierSeconds : 0) / steps /
               static_cast<double>(workload_.problem.cell_count());

    for (const CoreCost& cost : costs) {
      const auto most =
          std::ranges::max_element(cost.by_limit, {}, [](const auto& each) { return each.second; });
      result_.kernels.push_back({times_in_step * seconds * cost.total / cores_ / core,
                                 memory > core ? "memory bandwidth" : most->first});
      result_.loops.insert(result_.loops.end(), cost.loops.begin(), cost.loops.end());
    }
  }

  const Workload& workload_;
  const vvm::Schedule& schedule_;
  const vvm::Plan& plan_;
  const Calibration& rates_;
  const vvm::Routine& step_;
  const toolchain::Machine& machine_ = toolchain::this_machine();
  const double sharers_ = workload_.cluster.ranks_per_node;
  const int slab_axis_ = workload_.program.axes == 3 ? 2 : 1;
  const double bytes_ = vvm::byte_size(workload_.program.real);
  const double lanes_ = kVectorBytes / bytes_;
  const int changing_ = static_cast<int>(step_.block.writes.size());
  const bool interleaves_ = changing_ > 1;
  std::vector<vvm::Pass> passes_ = passes_of(schedule_, step_, plan_);
  std::map<const vvm::Kernel*, const vvm::Graph*> graphs_;
  std::array<double, vvm::kMaxAxes> tile_{};
  const bool is_cached_ = sharers_ * memory_bytes(workload_.program, schedule_, workload_.problem.cells) <
                          kUsableCache * static_cast<double>(machine_.shared_cache_bytes);
  std::optional<SkewedTiles> skewed_;  ///< Of the pass at hand.
  double tiles_ = 1;
  double cores_ = 1;  ///< How many are busy, on average.
  Estimate result_;
};

}  // namespace

Estimate estimate_alone(const Workload& workload, const vvm::Schedule& schedule, const vvm::Plan& plan,
                        const Calibration& rates) {
  return Model(workload, schedule, plan, rates).run();
}

}  // namespace paraiso::tuner
