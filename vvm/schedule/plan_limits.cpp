#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "vvm/graph/loops.hpp"
#include "vvm/schedule/marches/march.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::vvm {
namespace {

/// In the routine, or in a loop in it.
int most_stages_in_pass(const runtime::RoutineInfo& routine) {
  int most = 0;
  for (int run = 0; const runtime::Task& task : routine.tasks) {
    if (task.repeat != nullptr) most = std::max(most, most_stages_in_pass(*task.repeat->body));
    if (task.stands_alone()) run = 0;
    if (task.kernel == nullptr || !task.kernel->ends_stage) continue;
    most = std::max(most, ++run);
    if (!routine.fuses || task.kernel->reduces) run = 0;
  }
  return most;
}

std::optional<std::string> why_no_time_block(const Program& program, const Schedule& schedule,
                                             const PlanLimits& limits, const Plan& plan) {
  if (const auto barrier = barrier_in(schedule.routine(BlockId::Step)))
    return fmt::format("time_block cannot apply: {}", *barrier);
  if (schedule.time_step_stands_apart)
    return "time_block cannot apply: 'time_step' has an 'assert' or a 'while', and is evaluated before each "
           "step";
  for (const Task& task : schedule.routine(BlockId::Step).tasks) {
    const auto* work = std::get_if<PointWork>(&task);
    // While a GPU reads probes, it takes the steps of a block one by one.
    if (!stands_alone(task) || (work != nullptr && work->kind == PointWork::Kind::Sample && work->rests &&
                                !has_op(program.block(BlockId::Step).graph, Op::Sample)))
      continue;
    if (work != nullptr)
      return "time_block cannot apply: each step moves points, reduces over them, deposits what it has "
             "changed of them, or samples on a GPU";
    return "time_block cannot apply: each step reduces, scans or slides along whole lines of the grid, or "
           "works on a coarser one";
  }
  if (limits.reduces) {
    return "time_block cannot apply: each step reduces over the whole grid (for its time step, say), and no "
           "tile can go on "
           "until all have";
  }
  if (!program.block(BlockId::Continue).results.empty()) {
    return "time_block cannot apply: 'run.while' is tested on the whole grid before each step";
  }
  if (plan.stages >= limits.stages) return std::nullopt;
  return fmt::format("time_block needs all {} stages of a step in one pass, but stages is {}", limits.stages,
                     plan.stages);
}

std::optional<std::string> why_not_skewed(const Program& program, const Schedule& schedule,
                                          const Plan& plan) {
  if (plan.in_place && looks_up_grid(program))
    return "in_place cannot apply: 'at' on a grid value needs arrays whose origin stays where it is";
  if (program.axes == 1) return "skew cannot apply: it keeps rows whole, so it needs two or three axes";
  if (const auto barrier = barrier_in(schedule.routine(BlockId::Step)))
    return fmt::format("skew cannot apply: {}", *barrier);
  if (plan.skew == 0) return "in_place needs a skew: tiles that overlap read each other's old values";
  if (plan.tile[0] != 0 || plan.split[0] > 1) return "skew keeps rows whole, so tile and split cannot cut x";
  if (plan.stream) return "stream cannot apply with skew, which stores into lines that have just been read";
  if (plan.overlap || plan.order != TileOrder::Rows)
    return "overlap and order cannot apply with skew, whose tiles have an order of their own";
  return std::nullopt;
}

std::optional<std::string> why_not_folded(const Program& program, const PlanLimits& limits,
                                          const Plan& plan) {
  if (program.axes == 1) return "layout=folded needs two or three axes: it lays a vector along y";
  if (looks_up_grid(program))
    return "layout=folded cannot apply: 'at' on a grid value needs rows at even steps";
  if (limits.stages > 0 && !limits.blocks_rows)
    return "layout=folded cannot apply: every kernel has windows, which move a row at a time; try "
           "fusion=inline";
  if (plan.stages > 1 || plan.time_block > 1 || plan.skew > 0)
    return "layout=folded takes one stage in a pass, so stages, time_block and skew cannot apply";
  if (plan.unroll[1] > 1)
    return "unroll cannot apply along y: with layout=folded, a vector already spans rows";
  return std::nullopt;
}

}  // namespace

PlanLimits limits_of(const Schedule& schedule) {
  const Routine& step = schedule.routine(BlockId::Step);
  PlanLimits limits{.branches = static_cast<int>(step.in_full.size()), .chains = step.ensemble.has_value()};
  limits.fusable_stages = most_stages_in_pass(*step.info);
  for_each_kernel(step, [&](const Routine&, const Kernel& kernel) {
    limits.blocks_rows = limits.blocks_rows || kernel.row_loops.size() == 1;
    limits.has_windows = limits.has_windows || !kernel.windows.empty();
    for (const VectorLoop& loop : kernel.vector_loops) limits.loops.insert(kernel.name_of(loop));
    for (const RowLoop& row_loop : kernel.row_loops) {
      const bool loops = has_loop(row_loop.body);
      int& longest = loops ? limits.longest_uncuttable : limits.longest_loop;
      if (is_cuttable(row_loop.body) || !has_branch(row_loop.body))
        longest = std::max(longest, static_cast<int>(row_loop.body.size()));
      limits.branches += static_cast<int>(std::ranges::count(row_loop.body, Role::If, &Instruction::role));
      limits.chains = limits.chains || loops;
    }
    limits.stages += kernel.ends_stage ? 1 : 0;
    limits.reduces = limits.reduces || (kernel.ends_stage && kernel.info->reduces);
  });
  return limits;
}

bool looks_up_grid(const Program& program) {
  const auto looks_up = [](const Block& block) { return has_op(block.graph, Op::Source); };
  return std::ranges::any_of(program.blocks, looks_up) ||
         std::ranges::any_of(program.loops, looks_up, &LoopBody::block);
}

AxisSet slid_axes(const Program& program) {
  AxisSet axes = 0;
  const auto add_those_of = [&](const Graph& graph) {
    for (NodeId id = 0; id < graph.size(); ++id)
      axes |= graph[id].op == Op::Slide ? axis_set(graph[id].axis) : 0;
  };
  for (const Block& block : program.blocks) add_those_of(block.graph);
  for (const LoopBody& loop : program.loops) add_those_of(loop.block.graph);
  return axes;
}

std::optional<std::string> why_single_rank(const Program& program) {
  if (!looks_up_grid(program)) return std::nullopt;
  return "'at' on a grid value needs a single rank: it may read any cell, and no rank holds the whole grid. "
         "Use --threads, or a table, of which each rank has a copy";
}

bool has_plain_rows(const Program& program, const Plan& plan) {
  constexpr int kCacheLine = 64;
  return (plan.layout == Layout::Soa || plan.layout == Layout::Aosoa) &&
         plan.pad * byte_size(program.real) % kCacheLine == 0;
}

std::optional<std::string> why_illegal(const Program& program, const Schedule& schedule, const Plan& plan,
                                       int shared_bytes) {
  for (const auto& place : plan.places) {
    if (schedule.groups.contains(place.first)) continue;
    return fmt::format(
        "{}{} names no group of values that the step reads at several offsets; {}", kPlacePrefix, place.first,
        schedule.groups.empty() ? "it has none"
                                : fmt::format("its groups are {}", fmt::join(schedule.groups, ", ")));
  }
  if (auto reason = plan.on_gpu() ? why_illegal_on_gpu(plan) : std::nullopt) return reason;
  if (!plan.on_gpu() && plan.resident > 0) return "resident cannot apply: it is a knob of --backend cuda";
  const PlanLimits limits = limits_of(schedule);
  for (const auto& knob : plan.loop_knobs) {
    if (limits.loops.contains(loop_of_knob(knob.first))) continue;
    return fmt::format("{} names no loop of the step; its loops are {}", knob.first,
                       fmt::join(limits.loops, ", "));
  }
  if (auto reason = plan.layout == Layout::Folded ? why_not_folded(program, limits, plan) : std::nullopt)
    return reason;
  if (auto reason = plan.skew > 0 || plan.in_place ? why_not_skewed(program, schedule, plan) : std::nullopt)
    return reason;
  if (limits.stages == 0) return std::nullopt;
  if (auto reason = plan.time_block > 1 ? why_no_time_block(program, schedule, limits, plan) : std::nullopt)
    return reason;
  if (std::min<std::int64_t>(plan.stages, limits.stages) > limits.fusable_stages) {
    return fmt::format(
        "stages can be at most {}: {}", limits.fusable_stages,
        barrier_in(schedule.routine(BlockId::Step))
            .value_or("a reduction, a scan, a slide or work on points lies between the step's stages"));
  }
  if (plan.cutting.cut > 0 && limits.longest_uncuttable > plan.cutting.cut) {
    return fmt::format(
        "cut must be at least {}: a row loop with a 'while' in it keeps its values in registers",
        limits.longest_uncuttable);
  }
  if (plan.on_gpu()) return why_marches_illegal(program, schedule, plan, shared_bytes);
  if (plan.shuffle && (plan.layout == Layout::Aos || plan.layout == Layout::Folded))
    return "shuffle cannot apply: it needs the entries of a row side by side, as in soa and aosoa";
  if (plan.stream && !has_plain_rows(program, plan)) {
    return "stream cannot apply: it stores whole cache lines, so it needs soa or aosoa, and a pad of whole "
           "lines";
  }
  const bool unrolls_rows = std::any_of(plan.unroll.begin() + 1, plan.unroll.begin() + program.axes,
                                        [](auto count) { return count > 1; });
  if (unrolls_rows && !limits.blocks_rows) {
    return "unroll cannot apply along y or z: every kernel has windows, which move a row at a time; try "
           "fusion=inline";
  }
  return std::nullopt;
}

}  // namespace paraiso::vvm
