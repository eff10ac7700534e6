// What trials.json says beyond speeds, so that a report can explain them without the recipe.
#include <fmt/format.h>

#include <numeric>
#include <set>

#include "runtime/interface.h"
#include "toolchain/machine.hpp"
#include "tuner/store/trials_file.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::tuner {
namespace {

constexpr int kBaselineRounds = 5;

/// The most operations and bytes in a second, on all ranks.
Json roof_json(const Workload& workload) {
  const bool is_single = workload.program.real == vvm::Type::Float32;
  const double ranks = workload.cluster.ranks;
  if (const toolchain::Gpu& gpu = workload.target.gpu; workload.target.is_gpu()) {
    return {{"operations",
             ranks * gpu.multiprocessors * gpu.hertz * (is_single ? gpu.single_rate() : gpu.double_rate())},
            {"bandwidth", ranks * gpu.bandwidth}};
  }
  const Calibration& rates = calibration();
  const double nodes = ranks / workload.cluster.ranks_per_node;
  const double cores = workload.threads * workload.cluster.ranks_per_node;
  return {{"operations", nodes * cores * rates.operations * (is_single ? 2 : 1)},
          {"bandwidth", nodes * std::min(rates.memory_bandwidth, cores * rates.core_memory_bandwidth)}};
}

std::vector<std::string> kernel_names(const vvm::Schedule& schedule) {
  std::vector<std::string> names;
  int stage = 1;
  for_each_kernel(schedule.routine(vvm::BlockId::Step), [&](const vvm::Routine&, const vvm::Kernel& kernel) {
    names.push_back(kernel.ends_stage ? fmt::format("stage {}", stage++)
                                      : fmt::format("{} of stage {}", kernel.row_loops.back().name, stage));
  });
  return names;
}

Json parts_json(const std::vector<double>& seconds, const std::vector<std::string>& names,
                const Estimate& estimate) {
  std::vector<std::string> limits;
  for (const KernelEstimate& kernel : estimate.kernels)
    limits.insert(limits.end(), kernel.kernels, kernel.limit);
  const double all = std::reduce(seconds.begin(), seconds.end());
  const std::span kernels = std::span(seconds).subspan(PARAISO_FIRST_KERNEL);
  Json parts = Json::array();
  for (std::size_t first = 0, end = 1; first < kernels.size(); first = end++) {
    while (end < kernels.size() && kernels[end] == 0) ++end;
    parts.push_back(
        {{"name", end - first == 1 ? names.at(first) : names.at(first) + " to " + names.at(end - 1)},
         {"share", kernels[first] / all}});
    if (end <= limits.size()) parts.back()["limit"] = limits[end - 1];
  }
  for (const auto& [part, name] : {std::pair(PARAISO_BOUNDARIES, "boundaries"),
                                   {PARAISO_EXCHANGES, "exchanges"},
                                   {PARAISO_OTHER_WORK, "other work"}}) {
    if (seconds[part] > 0) parts.push_back({{"name", name}, {"share", seconds[part] / all}});
  }
  return parts;
}

/// Cycles are of one core, for each vector of cells.
Json loops_json(const Trial& trial, const Workload& workload, const Estimate& estimate) {
  const Calibration& rates = calibration();
  const double to_cycles = rates.hertz * rates.vector_bytes / vvm::byte_size(workload.program.real);
  const double per_share = to_cycles * workload.threads * workload.cluster.ranks / trial.speed();
  Json loops = Json::array();
  for (const LoopEstimate& loop : estimate.loops) {
    const double share = trial.profile.loops.at(loop.timer);
    loops.push_back({{"name", loop.name},
                     {"share", share},
                     {"cycles", share * per_share},
                     {"bound", loop.bound * to_cycles},
                     {"predicted", loop.seconds * to_cycles},
                     {"limit", loop.limit}});
  }
  return loops;
}

}  // namespace

Json explained(const Trial& trial, const Workload& workload, PlanSpace& space) {
  const Estimate estimate = space.estimate(trial.plan);
  const vvm::Schedule& schedule = space.schedule_of(trial.plan);
  Json json = to_json(trial, workload.program.axes);
  json.update({{"predicted_cell_updates_per_second", estimate.cell_updates_per_second},
               {"operations", work_of(schedule.routine(vvm::BlockId::Step)).operations},
               {"bytes", estimate.bytes_per_cell},
               {"roof", roof_json(workload)}});
  if (!estimate.kernels.empty())
    json["limit"] =
        estimate.efficiency < 0.5
            ? "exchanges"
            : std::ranges::max_element(estimate.kernels, {}, &KernelEstimate::seconds_per_cell)->limit;
  if (std::reduce(trial.profile.parts.begin(), trial.profile.parts.end()) > 0)
    json["parts"] = parts_json(trial.profile.parts, kernel_names(schedule), estimate);
  if (std::reduce(trial.profile.loops.begin(), trial.profile.loops.end()) > 0 && trial.speed() > 0)
    json["loops"] = loops_json(trial, workload, estimate);
  return json;
}

Json graph_json(const vvm::Program& program) {
  const vvm::Schedule schedule = make_schedule(program, {.fusion = vvm::Placement::Window});
  Json nodes = {{{"name", "fields"}, {"kind", "start"}, {"operations", 0}, {"reads", Json::array()}}};
  std::map<vvm::ArrayId, std::size_t> writers;
  int stages = 0;
  for_each_kernel(schedule.routine(vvm::BlockId::Step), [&](const vvm::Routine& routine,
                                                            const vvm::Kernel& kernel) {
    const std::size_t first = nodes.size();
    for (const vvm::RowLoop& row_loop : kernel.row_loops) {
      std::set<std::size_t> reads;
      for (const vvm::Instruction& load : row_loop.body) {
        if (load.from.storage == vvm::Storage::Window) reads.insert(first + load.from.index);
        if (load.from.storage == vvm::Storage::Array) reads.insert(writers[load.from.index]);
        if (load.source != vvm::kNoArray) reads.insert(writers[load.source]);
      }
      nodes.push_back({{"name", row_loop.name},
                       {"kind", "group"},
                       {"operations", work_of(routine.block.graph, row_loop).operations},
                       {"reads", reads}});
    }
    ++stages;
    nodes.back().update({{"name", fmt::format("stage {}", stages)}, {"kind", "stage"}, {"stage", stages}});
    for (const vvm::Output& output : kernel.row_loops.back().outputs) {
      if (output.to.storage == vvm::Storage::Array) writers[output.to.index] = nodes.size() - 1;
    }
  });
  nodes.back()["kind"] = "end";
  return nodes;
}

std::optional<vvm::Plan> plain_plan(const Workload& workload, const vvm::Plan& like) {
  vvm::Plan plan{.fusion = vvm::Placement::Store, .split = like.split, .block = like.block};
  const int last = workload.program.axes - 1;
  if (!plan.on_gpu() && workload.threads > 1)
    plan.tile[last] = divide_up(divide_up(workload.problem.cells[last], plan.split[last]), workload.threads);
  const bool fits =
      solver_bytes(workload, plan) * workload.cluster.ranks_per_node < memory_for_solvers(workload);
  return fits && PlanSpace(workload).holds(plan) ? std::optional(plan) : std::nullopt;
}

Trial relative_trial(TrialRunner& trial_runner, const vvm::Plan& plan, const vvm::Plan& rival,
                     base::Deadline deadline) {
  if (plan == rival) return {.plan = plan, .speeds = {1}};
  std::array trials = {Trial{rival}, Trial{plan}};
  race({&trials[0], &trials[1]}, kBaselineRounds,
       [&](std::size_t place) { return trial_runner.measure(trials[place].plan, deadline); });
  trial_runner.retire(plan);
  if (trials[0].speeds.empty()) trials[1].speeds.clear();
  for (double& speed : trials[1].speeds) speed /= trials[0].speed();
  return trials[1];
}

}  // namespace paraiso::tuner
