#include <fmt/format.h>

#include <algorithm>

#include "vvm/graph/loops.hpp"
#include "vvm/schedule/marches/march.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::vvm {
namespace {

std::optional<std::string> why_no_time_block(const Program& program, const Schedule& schedule,
                                             const PlanLimits& limits, const Plan& plan) {
  if (const auto barrier = barrier_in(schedule.routine(BlockId::Step)))
    return fmt::format("time_block cannot apply: {}", *barrier);
  if (schedule.time_step_stands_apart)
    return "time_block cannot apply: 'time_step' has an 'assert' or a 'while', and is evaluated before each "
           "step";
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

}  // namespace

PlanLimits limits_of(const Schedule& schedule) {
  const Routine& step = schedule.routine(BlockId::Step);
  const bool has_barrier = barrier_in(step).has_value();
  PlanLimits limits{.branches = static_cast<int>(step.in_full.size()), .chains = step.ensemble.has_value()};
  int run = 0;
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
    if (!kernel.ends_stage) return;
    ++limits.stages;
    limits.fusable_stages = std::max(limits.fusable_stages, ++run);
    limits.reduces = limits.reduces || kernel.info->reduces;
    if (has_barrier || kernel.info->reduces) run = 0;
  });
  return limits;
}

std::optional<std::string> why_single_rank(const Program& program) {
  const auto looks_up = [](const Block& block) { return has_op(block.graph, Op::Source); };
  if (std::ranges::none_of(program.blocks, looks_up) &&
      std::ranges::none_of(program.loops, looks_up, &LoopBody::block))
    return std::nullopt;
  return "'at' on a grid value needs a single rank: it may read any cell, and no rank holds the whole grid. "
         "Use --threads, or a table, of which each rank has a copy";
}

bool has_plain_rows(const Program& program, const Plan& plan) {
  constexpr int kCacheLine = 64;
  return plan.layout != Layout::Aos && plan.pad * byte_size(program.real) % kCacheLine == 0;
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
  const PlanLimits limits = limits_of(schedule);
  for (const auto& knob : plan.loop_knobs) {
    if (limits.loops.contains(loop_of_knob(knob.first))) continue;
    return fmt::format("{} names no loop of the step; its loops are {}", knob.first,
                       fmt::join(limits.loops, ", "));
  }
  if (limits.stages == 0) return std::nullopt;
  if (auto reason = plan.time_block > 1 ? why_no_time_block(program, schedule, limits, plan) : std::nullopt)
    return reason;
  if (std::min<std::int64_t>(plan.stages, limits.stages) > limits.fusable_stages) {
    return fmt::format("stages can be at most {}: {}", limits.fusable_stages,
                       barrier_in(schedule.routine(BlockId::Step))
                           .value_or("a reduction over the whole grid lies between the step's stages"));
  }
  if (plan.on_gpu()) return why_marches_illegal(program, schedule, plan, shared_bytes);
  if (plan.cutting.cut > 0 && limits.longest_uncuttable > plan.cutting.cut) {
    return fmt::format(
        "cut must be at least {}: a row loop with a 'while' in it keeps its values in registers",
        limits.longest_uncuttable);
  }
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
