#include "tuner/space/plan_space.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "tuner/model/memory.hpp"
#include "vvm/schedule/tables.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::tuner {
namespace {

using vvm::Plan;

constexpr int kShortLoop = 40;
constexpr int kLongLoop = 200;
constexpr std::size_t kKeptSchedules = 48;
/// The model must promise this much before the untuned plan gives up a plainer choice.
constexpr double kWorthChanging = 1.01;

/// The slabs in a round of skewed tiles, before the model or a search has had its say.
constexpr std::int64_t kUsualSkew = 4;

/// Where the memory allows so much, and so many times the plain arrays, no plan's need be counted.
constexpr double kLeastPeak = 1e9;
constexpr double kMostGrowth = 8;
constexpr double kUsableGpuMemory = 0.9;  // the rest is for margins and the driver

constexpr std::size_t kGpuShortlist = 6;
constexpr std::size_t kSeeds = 6;

bool is_depth(const std::string& knob) { return knob == "stages" || knob == "time_block"; }

}  // namespace

PlanSpace::PlanSpace(const Workload& workload, vvm::Knobs pinned, unsigned seed)
    : workload_(workload), pinned_(std::move(pinned)), base_(vvm::with_knobs({}, pinned_)), random_(seed) {
  if (workload.target.is_gpu() && !base_.on_gpu()) base_.block = {vvm::kWarpThreads, 1, 1};
  if (base_.on_gpu() != workload.target.is_gpu())
    throw InputError("block cannot apply: it is a knob of --backend cuda");
  const bool unrolls_rows =
      !base_.on_gpu() && (base_.unroll[1] * base_.unroll[2] > 1 || base_.layout == vvm::Layout::Folded);
  if (unrolls_rows && !pinned_.contains("fusion") && !limits_of(schedule_of(base_)).blocks_rows)
    base_.fusion = vvm::Placement::Inline;
  const vvm::Schedule schedule = schedule_of(base_);
  limits_ = limits_of(schedule);
  may_inline_ = !schedule.groups.empty() && !pinned_.contains("fusion") &&
                limits_.longest_loop <= kShortLoop && limits_.longest_uncuttable == 0;
  base_ = normalised(base_);
  if (base_.on_gpu()) base_ = with_fitting_blocks(base_);
  if (const auto reason = why_illegal(base_)) throw InputError(*reason);
  splits_ = fitting_splits();
  base_.split = splits_[0];
  add_genes(schedule);
}

/// Their schedules are slow to make, and the model would never choose to inline or to block them.
bool PlanSpace::has_long_windowed_loops() const {
  return limits_.has_windows && limits_.longest_loop > kLongLoop;
}

const vvm::Schedule& PlanSpace::schedule_of(const Plan& plan) {
  Plan key = plan.code_knobs();
  if (key.layout != vvm::Layout::Folded) key.layout = {};
  key.width = key.lookahead = 0;
  if (plan.on_gpu())
    key = {.fusion = plan.fusion,
           .places = plan.places,
           .cutting = key.cutting,
           .skip = plan.skip,
           .block = {1, 1, 1}};
  for (const auto& known : schedules_) {
    if (known.first == key) return known.second;
  }
  Plan uncut = key;
  uncut.cutting = {};
  uncut.loop_knobs.clear();
  vvm::Schedule schedule = uncut == key ? make_schedule(workload_.program, key) : schedule_of(uncut);
  if (uncut != key) arrange_vector_loops(schedule, key);
  if (schedules_.size() == kKeptSchedules) schedules_.pop_front();
  return schedules_.emplace_back(key, std::move(schedule)).second;
}

/// The two kinds of plan that rule out some other knobs.
Plan PlanSpace::fitted_to_fold_and_skew(const Plan& plan) const {
  Plan fitted = plan;
  if (plan.layout == vvm::Layout::Folded) {
    fitted.stages = fitted.time_block = fitted.unroll[1] = 1;
    fitted.skew = fitted.tile[0] = 0;  // it gains by its long streams
    if (may_inline_ && !limits_.blocks_rows) fitted.fusion = vvm::Placement::Inline;
  }
  if (plan.layout == vvm::Layout::Folded || plan.layout == vvm::Layout::Aos) fitted.shuffle = false;
  if (base_.in_place && pinned_.contains("in_place") && fitted.skew == 0) fitted.skew = kUsualSkew;
  fitted.in_place = fitted.skew > 0 && may_drift_;
  if (fitted.skew > 0) {
    fitted.tile[0] = 0;
    fitted.stream = fitted.overlap = false;
    fitted.order = {};
  }
  return fitted == plan ? plan : with_knobs(fitted, pinned_);
}

Plan PlanSpace::normalised(Plan plan) const {
  plan = fitted_to_fold_and_skew(plan);
  if (plan.time_block > 1 && !pinned_.contains("stages")) plan.stages = std::max(limits_.stages, 1);
  if (workload_.cluster.ranks > 1 && !pinned_.contains("halo")) {
    const std::int64_t fused = stages_per_pass(plan);
    plan.halo = std::max(plan.halo / fused * fused, fused);
  }
  std::erase_if(plan.places, [&](const auto& place) {
    return place.second == plan.fusion && !pinned_.contains(std::string(vvm::kPlacePrefix) + place.first);
  });
  if (!pinned_.contains("stream") && !plan.on_gpu() && !has_plain_rows(workload_.program, plan))
    plan.stream = false;
  const auto cut_axes =
      std::count_if(plan.tile.begin(), plan.tile.end(), [](std::int64_t size) { return size != 0; });
  if (cut_axes < 2 && !pinned_.contains("order")) plan.order = {};
  if (!plan.cutting.cuts() && plan.loop_knobs.empty() && !pinned_.contains("strip")) plan.cutting = {};
  if (plan.width > 0 && !pinned_.contains("width")) {
    const std::int64_t row =
        std::min(tile_size(workload_, plan, 0), divide_up(workload_.problem.cells[0], plan.split[0]));
    plan.width = std::min(divide_up(row, vvm::kLeastWidth) * vvm::kLeastWidth, vvm::kMostWidth);
  }
  return plan;
}

double PlanSpace::peak_of(const Plan& plan) {
  const auto [known, is_new] = peaks_.try_emplace(to_text(plan, workload_.program.axes));
  if (is_new) known->second = peak_bytes(workload_, schedule_of(plan), plan);
  return known->second;
}

bool PlanSpace::fits_memory(const Plan& plan) {
  if (workload_.target.info().needs_gpu) {
    const double with_spares = stages_per_pass(plan) > 1 ? 1.5 : 1;
    return with_spares * peak_of(plan) < kUsableGpuMemory * workload_.target.gpu.memory_bytes;
  }
  if (std::isinf(workload_.allowed_bytes)) return true;
  const double plain = memory_bytes(workload_.program, schedule_of(plan), workload_.problem.cells);
  if (kLeastPeak + kMostGrowth * plain / workload_.cluster.ranks < workload_.allowed_bytes) return true;
  return peak_of(plan) <= workload_.allowed_bytes;
}

bool PlanSpace::applies(const Plan& plan) {
  // Whole passes fit between exchanges, so any other time block would narrow a halo that was asked for.
  const bool keeps_halo = plan.ranks() == 1 || plan.halo % stages_per_pass(plan) == 0 ||
                          pinned_.contains("time_block") || pinned_.contains("stages");
  return with_knobs(plan, pinned_) == plan && keeps_halo && plan.on_gpu() == base_.on_gpu() &&
         !why_illegal(plan) && !why_illegal_on_ranks(plan);
}

Estimate PlanSpace::estimate(const Plan& plan, const toolchain::Usages& usages, const Calibration& rates) {
  const Traffic& traffic = traffic_of(plan);
  return tuner::estimate(workload_, schedule_of(plan), plan, traffic, rates, usages);
}

std::string PlanSpace::value_of(const Plan& plan, const Gene& gene) const {
  if (gene.axis >= 0) return std::to_string((gene.knob == "tile" ? plan.tile : plan.unroll)[gene.axis]);
  if (gene.knob == "width") return gene.values[plan.width > 0 ? 1 : 0];
  const vvm::Knobs knobs = knobs_of(plan, workload_.program.axes);
  return knobs.at(knobs.contains(gene.knob) ? gene.knob : "fusion");
}

Plan PlanSpace::with_value(Plan plan, const Gene& gene, const std::string& value) const {
  // A loop's own knobs would hide this one, or may name a loop that it takes away.
  const bool changes_loops =
      gene.knob == "jam" || gene.knob == "fusion" || gene.knob.starts_with(vvm::kPlacePrefix);
  std::erase_if(plan.loop_knobs, [&](const auto& own) {
    return !pinned_.contains(own.first) && (changes_loops || own.first.starts_with(gene.knob + "."));
  });
  if (gene.axis < 0) return normalised(with_knobs(plan, {{gene.knob, value}}));
  (gene.knob == "tile" ? plan.tile : plan.unroll)[gene.axis] = std::stoll(value);
  return normalised(plan);
}

PlanSpace::Rated PlanSpace::climb(Plan plan, const Calibration& rates, std::vector<Rated>& met) {
  double speed = estimate(plan, {}, rates).cell_updates_per_second;
  for (Plan before{.pad = -1}; before != plan;) {
    before = plan;
    for (const Gene& gene : genes_) {
      if (!gene.modelled || is_depth(gene.knob)) continue;
      const double needed = speed * kWorthChanging;
      for (const Plan from = plan; const std::string& value : gene.values) {
        const Plan other = with_value(from, gene, value);
        if ((other.skew == 0) != (from.skew == 0) || !applies(other)) continue;
        met.push_back({estimate(other, {}, rates).cell_updates_per_second, other});
        if (met.back().speed > std::max(speed, needed) && (!is_tight_ || fits_memory(other)))
          std::tie(speed, plan) = std::pair(met.back().speed, other);
      }
    }
  }
  return {speed, plan};
}

std::vector<Plan> PlanSpace::starts_of_climbs(const Calibration& rates) {
  // The best tile depends much on a pass's steps and stages, so each of those gets its own climb.
  std::vector<Plan> starts = {base_};
  for (const Gene& gene : genes_) {
    for (std::size_t value = 1; is_depth(gene.knob) && value < gene.values.size(); ++value)
      starts.push_back(with_value(base_, gene, gene.values[value]));
  }
  for (std::size_t start = 0, count = starts.size(); may_inline_ && start < count; ++start)
    starts.push_back(normalised(with_knobs(starts[start], {{"fusion", "inline"}})));
  // No single step leads from one kind of tile or layout to the best of another.
  const auto offers = [&](const std::string& knob, const std::string& value) {
    const auto gene = std::ranges::find(genes_, knob, &Gene::knob);
    return gene != genes_.end() && std::ranges::count(gene->values, value) > 0 &&
           (is_tight_ || !has_long_windowed_loops());
  };
  const std::string skew = std::to_string(kUsualSkew);
  for (std::size_t start = 0, count = starts.size(); offers("skew", skew) && start < count; ++start)
    starts.push_back(normalised(with_knobs(starts[start], {{"skew", skew}})));
  if (offers("layout", "folded")) starts.push_back(normalised(with_knobs(base_, {{"layout", "folded"}})));
  // The model sees only memory's limit in a wide stencil, and planes that share their loads come far nearer
  // to it.
  const bool has_registers = rates.vector_bytes == kVectorBytes && workload_.program.axes == 3;
  for (Plan& start : starts) {
    if (!has_registers || start.layout != vvm::Layout::Folded) continue;
    if (const Plan deeper = with_deepest_unroll(start); applies(deeper)) start = deeper;
  }
  return starts;
}

std::vector<Plan> PlanSpace::by_model(const Calibration& rates) {
  std::vector<Plan> plans = peaks_of_model(rates);
  if (!is_tight_ && !fits_memory(plans.front())) {
    is_tight_ = true;
    plans = peaks_of_model(rates);
  }
  std::erase_if(plans, [&](const Plan& plan) { return !fits_memory(plan); });
  if (!plans.empty()) return plans;
  plans = starts_of_climbs(rates);
  std::erase_if(plans, [&](const Plan& plan) { return plan != base_ && !applies(plan); });
  return {std::ranges::min(plans, {}, [&](const Plan& plan) { return peak_of(plan); })};
}

std::vector<Plan> PlanSpace::peaks_of_model(const Calibration& rates) {
  std::vector<Rated> peaks;
  std::vector<Rated> met;
  for (Plan plan : starts_of_climbs(rates)) {
    if (plan.on_gpu() && plan != base_) plan = with_fitting_blocks(plan);
    if ((is_tight_ ? holds(plan) : applies(plan)) && std::ranges::count(peaks, plan, &Rated::plan) == 0)
      peaks.push_back(climb(plan, rates, met));
  }
  if (peaks.empty()) return {};
  for (Rated& peak : peaks) peak = with_best_loops(peak, rates);
  std::ranges::stable_sort(peaks, std::greater(), &Rated::speed);
  peaks.front() = with_best_places(peaks.front(), rates);
  std::vector<Plan> plans;
  for (const Rated& peak : peaks) {
    if (std::ranges::count(plans, peak.plan) == 0) plans.push_back(peak.plan);
  }
  // Registers are only guessed, so a GPU's runners-up in other shapes are worth compiling.
  std::ranges::stable_sort(met, std::greater(), &Rated::speed);
  for (auto each = met.begin(); base_.on_gpu() && each != met.end() && plans.size() < kGpuShortlist; ++each) {
    const auto is_alike = [&](const Plan& plan) {
      return plan.block == each->plan.block && plan.unroll == each->plan.unroll;
    };
    if (std::ranges::none_of(plans, is_alike)) plans.push_back(each->plan);
  }
  return plans;
}

std::vector<Plan> PlanSpace::seeds(const Calibration& rates) {
  std::vector<Plan> plans = by_model(rates);
  // The best plan with the other kind of tile is further from the first than any other depth is.
  const auto rival =
      std::ranges::find_if(plans, [&](const Plan& plan) { return (plan.skew > 0) != (plans[0].skew > 0); });
  if (rival != plans.end()) std::rotate(plans.begin() + 1, rival, rival + 1);
  // Other programs, or other virtual machines, may crowd the shared cache. The best plan that does not count
  // on it can be far from these, and the model would steer breeding away from it.
  Calibration crowded = rates;
  crowded.cache_bandwidth[2] = std::min(rates.cache_bandwidth[2], rates.core_memory_bandwidth);
  if (const Plan hedge = by_model(crowded).front(); hedge != plans.front()) {
    std::erase(plans, hedge);
    plans.insert(plans.begin() + 1, hedge);
  }
  plans.resize(std::min(plans.size(), kSeeds));
  return plans;
}

}  // namespace paraiso::tuner
