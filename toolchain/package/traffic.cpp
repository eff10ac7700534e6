#include "toolchain/package/traffic.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/common/ports.hpp"
#include "runtime/plan/run_plan.hpp"
#include "runtime/plan/subdomain.hpp"
#include "vvm/graph/loops.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::toolchain {
namespace {

using runtime::Job;
using runtime::Move;

Job job_of(const vvm::Graph& graph, const vvm::Fill& fill, bool follows_rows) {
  const vvm::Node& bound = graph[fill.bound];
  Job job{.kind = Job::Kind::Fill,
          .writes = {fill.array},
          .box = backends::margins_of(fill.box),
          .bound = bound.op == vvm::Op::Wrap   ? runtime::Bound::Wrap
                   : bound.op == vvm::Op::Wall ? runtime::Bound::Wall
                                               : runtime::Bound::Ghost,
          .axis = bound.axis,
          .depth = fill.depth,
          .follows_rows = follows_rows};
  for (const vvm::ArrayId array : backends::arrays_of(fill)) job.reads.push_back({array, {}});
  return job;
}

/// The same that a solver finds in its tables, but for uniform work.
std::vector<Job> jobs_of(const vvm::Routine& routine) {
  std::vector<Job> jobs;
  for (const vvm::Task& task : routine.tasks) {
    if (const auto* kernel = std::get_if<vvm::Kernel>(&task)) {
      const backends::KernelPorts ports(*kernel);
      Job job{Job::Kind::Kernel,  {},
              ports.writes,       backends::margins_of({{}, kernel->extra}),
              kernel->ends_stage, reduces(*kernel)};
      for (const runtime::Reach& reach : backends::reaches_of(*kernel))
        job.reads.push_back({ports.reads[job.reads.size()].array, reach});
      jobs.push_back(std::move(job));
      for (const vvm::Fill& fill : kernel->row_fills) jobs.push_back(job_of(routine.block.graph, fill, true));
    } else if (const auto* fill = std::get_if<vvm::Fill>(&task)) {
      jobs.push_back(job_of(routine.block.graph, *fill, false));
    } else if (const auto* copy = std::get_if<vvm::Copy>(&task)) {
      jobs.push_back({Job::Kind::Copy, {{copy->from, {}}}, {copy->to}});
    } else if (const auto* repeat = std::get_if<vvm::Repeat>(&task)) {
      jobs.push_back(
          {Job::Kind::Loop, {}, used_arrays(*repeat), backends::margins_of(extra_of(repeat->body[0]))});
    } else {
      jobs.emplace_back();
    }
  }
  return jobs;
}

class Counter {
 public:
  Counter(const vvm::Program& program, const vvm::Schedule& schedule, const vvm::Plan& plan,
          const vvm::Extents& cells)
      : schedule_(schedule),
        plan_(plan),
        split_{cells, plan.split, program.periodic},
        part_(split_,
              static_cast<int>(plan.split[0] / 2 +
                               plan.split[0] * (plan.split[1] / 2 + plan.split[1] * (plan.split[2] / 2)))) {}

  Traffic count() {
    for (const vvm::Routine& routine : schedule_.routines)
      add(routine, &routine == &schedule_.routine(vvm::BlockId::Step));
    if (passes_ > 0) traffic_.redundancy = cells_computed_ / passes_ / volume({});
    return traffic_;
  }

 private:
  [[nodiscard]] double volume(const runtime::Margins& region) const {
    double cells = 1;
    for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
      std::int64_t length = 0;
      for (const runtime::Interval& each : part_.around(axis, region)) length += each.size();
      cells *= static_cast<double>(length);
    }
    return cells;
  }

  void add_exchange(const std::vector<runtime::Halo>& halos, double times) {
    std::set<int> ranks;
    for (const runtime::Halo& halo : halos) {
      for (const auto& [rank, box] : part_.strips(halo)) {
        ranks.insert(rank);
        double bytes = times * vvm::byte_size(schedule_.arrays[halo.array]);
        for (int axis = 0; axis < vvm::kMaxAxes; ++axis)
          bytes *= static_cast<double>(box.end[axis] - box.begin[axis]);
        traffic_.bytes += bytes;
      }
    }
    traffic_.exchanges += times;
    traffic_.messages += times * static_cast<double>(ranks.size());
  }

  /// The step in full seldom runs, but the parts must be thick enough for it.
  void add(const vvm::Routine& routine, bool in_step) {
    const vvm::Routine& step = schedule_.routine(vvm::BlockId::Step);
    const bool is_seldom = !step.in_full.empty() && &routine == step.in_full.data();
    const bool is_step = &routine == &step || is_seldom;
    for (const vvm::Routine& whole : routine.in_full) add(whole, in_step);
    runtime::Outline outline{jobs_of(routine),
                             {},
                             routine.renaming,
                             static_cast<int>(schedule_.arrays.size()),
                             backends::margins_of(extra_of(routine)),
                             is_step && !barrier_in(routine),
                             may_fail(routine)};
    if (is_step) outline.refills = jobs_of(schedule_.routines.back());
    std::erase_if(outline.refills, [](const Job& job) { return job.kind != Job::Kind::Fill; });
    const runtime::Choices choices{
        .stages = static_cast<int>(plan_.stages),
        .steps = is_step && plan_.time_block > 1 ? static_cast<int>(plan_.time_block) : 0,
        .halo = in_step ? static_cast<int>(plan_.halo) : 1,
        .whole_rows = !plan_.on_gpu() && plan_.split[0] == 1 &&
                      (plan_.tile[0] == 0 || plan_.tile[0] >= split_.cells[0]),
        .split = split_.axes(),
        .margins = backends::margins_of(schedule_.margin)};
    const runtime::RunPlan run_plan = plan_runs(outline, choices);
    for (int axis = 0; axis < vvm::kMaxAxes; ++axis)
      traffic_.least_part[axis] =
          std::max<std::int64_t>(traffic_.least_part[axis], run_plan.least_part[axis]);
    const double times = 1.0 / static_cast<double>(run_plan.turns.size()) / std::max(choices.steps, 1);
    for (const std::vector<Move>& turn :
         in_step && !is_seldom ? run_plan.turns : std::vector<std::vector<Move>>{}) {
      for (const Move& move : turn) {
        if (move.kind == Move::Kind::Exchange) add_exchange(move.halos, times);
        if (move.kind != Move::Kind::Pass) continue;
        ++passes_;
        cells_computed_ += volume(move.region);
        const bool reduces = std::any_of(&outline.jobs[move.first], &outline.jobs[move.last] + 1,
                                         [](const Job& job) { return job.reduces; });
        traffic_.collectives += times * ((reduces ? 1 : 0) + (outline.may_fail ? 1 : 0));
      }
    }
    for (const vvm::Task& task : routine.tasks) {
      if (const auto* repeat = std::get_if<vvm::Repeat>(&task)) add(repeat->body[0], in_step);
    }
  }

  const vvm::Schedule& schedule_;
  const vvm::Plan& plan_;
  runtime::Split split_;
  runtime::Subdomain part_;
  Traffic traffic_;
  double passes_ = 0;
  double cells_computed_ = 0;
};

}  // namespace

Traffic traffic_of(const vvm::Program& program, const vvm::Schedule& schedule, const vvm::Plan& plan,
                   const vvm::Extents& cells) {
  return plan.ranks() == 1 ? Traffic{} : Counter(program, schedule, plan, cells).count();
}

std::optional<std::string> misfit(const vvm::Plan& plan, const vvm::Extents& least_part,
                                  const vvm::Extents& cells) {
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
    const std::int64_t thinnest = cells[axis] / plan.split[axis];
    if (plan.split[axis] == 1 || thinnest >= least_part[axis]) continue;
    return fmt::format(
        "along {}, {} cells on {} ranks leave a part of {}, but with halo={} each needs a width of at least "
        "{}",
        vvm::kAxisNames[axis], cells[axis], plan.split[axis], thinnest, plan.halo, least_part[axis]);
  }
  return std::nullopt;
}

std::optional<std::string> why_single_rank(const vvm::Program& program) {
  const auto looks_up = [](const vvm::Block& block) { return has_op(block.graph, vvm::Op::Source); };
  if (std::ranges::none_of(program.blocks, looks_up) &&
      std::ranges::none_of(program.loops, looks_up, &vvm::LoopBody::block))
    return std::nullopt;
  return "'at' on a grid value needs a single rank: it may read any cell, and no rank holds the whole grid. "
         "Use --threads, or a table, of which each rank has a copy";
}

}  // namespace paraiso::toolchain
