#include "vvm/schedule/tables.hpp"

#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "vvm/graph/demand.hpp"
#include "vvm/graph/points.hpp"
#include "vvm/schedule/profiles.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::vvm {
namespace {

using runtime::Pool;
using TaskKind = runtime::Task::Kind;

runtime::Margins margins_of(const Box& box) {
  return {{box.low[0], box.low[1], box.low[2]}, {box.high[0], box.high[1], box.high[2]}};
}

Pool pool_of(Type type) { return is_real(type) ? Pool::Real : Pool::Int; }

bool has_output(const Kernel& kernel, Storage storage) {
  return std::ranges::any_of(kernel.row_loops.back().outputs,
                             [&](const Output& each) { return each.to.storage == storage; });
}

/// For each array that the kernel reads, the offsets on which its results depend.
std::map<ArrayId, runtime::Reach> reaches_of(const Kernel& kernel) {
  std::map<ArrayId, runtime::Reach> reaches;
  std::vector<std::set<Offset>> used_at(kernel.row_loops.size());  // from the cell of a result
  used_at.back() = {Offset{}};
  for (auto row_loop = std::ssize(kernel.row_loops) - 1; row_loop >= 0; --row_loop) {
    for (const Instruction& load : kernel.row_loops[row_loop].body) {
      if (load.from.storage == Storage::None) continue;
      for (const Offset& at : used_at[row_loop]) {
        const Offset offset = at + load.offset;
        if (load.from.storage == Storage::Window) used_at[load.from.index].insert(offset);
        if (load.from.storage == Storage::Array) reaches[load.from.index].add(margins_of({offset, offset}));
      }
    }
  }
  return reaches;
}

/// The state comes first in its pool and then the temporaries, so that an interleaved allocation holds one
/// copy of the state. Fixed fields come last.
std::vector<runtime::ArrayInfo> array_infos(const Program& program, const Schedule& schedule) {
  std::vector<runtime::ArrayInfo> infos(schedule.arrays.size(), {Pool::Real, -1});
  std::map<Pool, int> next_position;
  for (const bool fixed : {false, true}) {
    for (std::size_t array = 0; array < infos.size(); ++array) {
      const Component owner = array < program.components.size() ? program.components[array] : Component{};
      const Pool pool = pool_of(schedule.arrays[array]);
      if (owner.has_array() && owner.fixed == fixed)
        infos[array] = {pool, next_position[pool]++, schedule.spared.contains(static_cast<ArrayId>(array))};
      if (owner.is_profile() || owner.set != kNoSet) infos[array].pool = pool;
    }
  }
  return infos;
}

void add_loaded_arrays(const Body& body, std::vector<int>& arrays) {
  for (const Instruction& load : body) {
    if (load.from.storage == Storage::Array && std::ranges::count(arrays, load.from.index) == 0)
      arrays.push_back(load.from.index);
  }
}

bool can_fail(const PointWork& work) {
  return has_loop(work.body) || has_loop(work.taps) ||
         std::ranges::any_of(work.outputs,
                             [](const Output& each) { return each.to.storage == Storage::Check; });
}

class Lowering {
 public:
  explicit Lowering(const Program& program) : program_(program) {}

  std::shared_ptr<const runtime::Description> lower(Schedule& schedule, Layout layout) {
    const AxisSet slid = slid_axes(program_);
    runtime::Description description{
        .axes = program_.axes,
        .real_bytes = byte_size(program_.real),
        .flush_subnormals = !program_.keeps_subnormals,
        .layout = static_cast<runtime::Layout>(layout),
        .interleaved = {interleaving(program_, layout, Pool::Real),
                        interleaving(program_, layout, Pool::Int)},
        .fold = 1,  // only the compiler knows how wide a vector is
        .margins = margins_of(schedule.margin),
        .periodic = {program_.periodic[0], program_.periodic[1], program_.periodic[2]},
        .slides = {has_axis(slid, 0), has_axis(slid, 1), has_axis(slid, 2)},
        .parameter_count = static_cast<int>(program_.parameters.size()),
        .uniform_field_count = first_component_of(program_, static_cast<int>(program_.loops.size())),
        .components = list_of(program_.components,
                              [&](const Component& each) {
                                const auto number = static_cast<int>(&each - program_.components.data());
                                return runtime::ComponentInfo{each.uniform,
                                                              is_real(each.type),
                                                              {each.extra[0], each.extra[1], each.extra[2]},
                                                              profile_of_field(program_.components, number),
                                                              schedule.routines[0].point_arrays[number]};
                              }),
        .tables = list_of(program_.tables,
                          [](const Table& each) {
                            return runtime::TableInfo{each.is_real ? Pool::Real : Pool::Int, each.rank};
                          }),
        .arrays = list_of(array_infos(program_, schedule)),
        .profiles = list_of(schedule.profiles),
        .evens_spacings = program_.geometry.is_plain(),
        .initial_block = static_cast<int>(BlockId::Initial),
        .step_block = static_cast<int>(BlockId::Step),
        .time_step_block = static_cast<int>(BlockId::TimeStep),
        .time_step_stands_apart = schedule.time_step_stands_apart,
        .point_sets = list_of(program_.sets,
                              [](const PointSet& each) {
                                return runtime::PointSetInfo{each.table, each.parameter};
                              }),
        .point_arrays = list_of(schedule.point_arrays),
        .sparse_count = schedule.sparse_count,
        .probes_block = static_cast<int>(BlockId::Probes),
        .probes_in_step = program_.probes_in_step};
    description.routines = list_of(schedule.routines, [&](Routine& routine) {
      is_timed_ = in_step_ = &routine == &schedule.routine(BlockId::Step);
      kernels_ = 0;
      runtime::RoutineInfo info = info_of(routine);
      if (in_step_) {
        description.phase_count = PARAISO_FIRST_KERNEL + kernels_;
        description.loop_count = loops_;
        add_variants_of_step(routine, info);
      }
      return info;
    });
    description.levels = list_of(schedule.levels, [&](Routine& level) { return level_info(level); });
    for (int each = 0; Routine & routine : schedule.routines) routine.info = &description.routines[each++];
    return {kept_, keep(description)};
  }

 private:
  template <class T>
  const T* keep(T item) {
    auto kept = std::make_shared<T>(std::move(item));
    kept_->push_back(kept);
    return kept.get();
  }

  template <class Items, class Convert = std::identity>
  auto list_of(Items&& items, const Convert& convert = {})
      -> runtime::List<std::decay_t<decltype(convert(items[0]))>> {
    std::vector<std::decay_t<decltype(convert(items[0]))>> converted;
    for (auto& item : items) converted.push_back(convert(item));
    const auto* kept = keep(std::move(converted));
    return {kept->data(), static_cast<int>(kept->size())};
  }

  runtime::List<int> arrays_among(std::span<const ArrayId> arrays) {
    std::vector<int> used(arrays.begin(), arrays.end());
    std::erase(used, kNoArray);
    return list_of(used);
  }

  runtime::LevelInfo level_info(Routine& level) {
    in_step_ = level.is_level_of_step;
    is_timed_ = false;
    kernels_ = 0;
    level.info = keep(info_of(level));
    const std::span<const ArrayId> own = level.own_arrays;
    const std::size_t results = level.block.writes.size();
    return {level.info, arrays_among(own.first(level.components.size()).subspan(results)),
            arrays_among(own.first(results)), level.interpolates};
  }

  void add_variants_of_step(Routine& step, runtime::RoutineInfo& info) {
    if (step.ensemble) {
      kernels_ = loops_ = 0;
      const runtime::Task task = task_of(step, *step.ensemble);
      info.ensemble =
          keep(runtime::RoutineInfo{.tasks = list_of(std::array{task}), .may_fail = info.may_fail});
    }
    for (Routine& whole : step.in_full) {
      kernels_ = 0;
      is_timed_ = false;
      info.in_full = whole.info = keep(info_of(whole));
    }
  }

  runtime::RoutineInfo info_of(Routine& routine) {
    std::vector<runtime::Task> tasks;
    bool may_fail = false;
    for_each_table_task(routine, [&]<class Source>(Source&& source) {
      tasks.push_back(task_of(routine, source));
      if constexpr (std::is_same_v<Source, Kernel&>) may_fail = may_fail || source.info->may_fail;
      if constexpr (std::is_same_v<Source, Lines&>) may_fail = may_fail || has_loop(source.body);
      if constexpr (std::is_same_v<Source, PointWork&>) may_fail = may_fail || can_fail(source);
      if constexpr (std::is_same_v<Source, Fill&>)
        may_fail = may_fail || std::ranges::any_of(source.rule_bodies, has_loop);
    });
    std::vector<ArrayId> kept(routine.components.size());
    std::iota(kept.begin(), kept.end(), 0);
    if (!routine.own_arrays.empty()) std::copy_n(routine.own_arrays.begin(), kept.size(), kept.begin());
    return {.tasks = list_of(tasks),
            .renaming = list_of(routine.renaming),
            .kept = arrays_among(kept),
            .own = arrays_among(routine.own_arrays),
            .result_count = static_cast<int>(routine.block.results.size()),
            .changes_fields = !routine.block.writes.empty(),
            .in_step = in_step_,
            .fuses = in_step_ && !barrier_in(routine),
            .may_fail = may_fail,
            .extra = margins_of(extra_of(routine))};
  }

  std::vector<runtime::ArrayRead> reads_of(const Kernel& kernel) {
    std::vector<runtime::ArrayRead> reads;
    std::map<ArrayId, runtime::Reach> reaches = reaches_of(kernel);
    for (const RowLoop& row_loop : kernel.row_loops) {
      for (const Instruction& load : row_loop.body) {
        if (load.from.storage != Storage::Array) continue;
        const runtime::Margins footprint = margins_of(row_loop.box.shifted(load.offset));
        const runtime::Margins offsets = margins_of({load.offset, load.offset});
        const auto known = std::ranges::find(reads, load.from.index, &runtime::ArrayRead::array);
        if (known == reads.end()) {
          reads.push_back({load.from.index, footprint, offsets, list_of(reaches[load.from.index].boxes())});
        } else {
          known->footprint = joined(known->footprint, footprint);
          known->offsets = joined(known->offsets, offsets);
        }
      }
    }
    return reads;
  }

  runtime::Task task_of(const Routine& /*routine*/, Kernel& kernel) {
    std::vector<int> writes;
    for (const Output& output : kernel.row_loops.back().outputs) {
      if (output.to.storage == Storage::Array) writes.push_back(output.to.index);
    }
    Box reach;
    for (const RowLoop& row_loop : kernel.row_loops) reach = reach.joined(row_loop.box);
    const int loop_count = static_cast<int>(kernel.row_loops.size());
    const std::vector<runtime::ArrayRead> reads = reads_of(kernel);
    const auto replacement_of = [&](ArrayId array) -> runtime::Replacement {
      const auto own = std::ranges::find(kernel.replacements, array, &Replacement::written);
      if (own == kernel.replacements.end()) return {-1, {}};
      return {
          static_cast<int>(std::ranges::find(reads, own->read, &runtime::ArrayRead::array) - reads.begin()),
          {0, own->drift[1], own->drift[2]}};
    };
    kernel.number = ++kernels_;
    kernel.info = keep(runtime::KernelInfo{
        .phase = is_timed_ ? PARAISO_FIRST_KERNEL + kernel.number - 1 : PARAISO_OTHER_WORK,
        .extra = {kernel.extra[0], kernel.extra[1], kernel.extra[2]},
        .block = {kernel.block[0], kernel.block[1], kernel.block[2]},
        .reach = margins_of(reach),
        .ends_stage = kernel.ends_stage,
        .reduces = has_output(kernel, Storage::Reduction),
        .may_fail = has_output(kernel, Storage::Check) ||
                    std::ranges::any_of(kernel.row_loops, has_loop, &RowLoop::body),
        .first_loop = is_timed_ ? std::exchange(loops_, loops_ + loop_count) : -1,
        .loop_count = loop_count,
        .width = kernel.width,
        .windows = list_of(kernel.windows,
                           [](const Window& each) {
                             return runtime::WindowShape{each.values, each.rows_back, each.planes_back};
                           }),
        .reads = list_of(reads),
        .writes = list_of(writes),
        .replacements = list_of(writes, replacement_of)});
    return {.kind = TaskKind::Kernel, .kernel = kernel.info};
  }

  runtime::Task task_of(const Routine& routine, Fill& fill) {
    std::vector<int> arrays = {fill.array};
    for (const Body& body : fill.rule_bodies) add_loaded_arrays(body, arrays);
    const Node& bound = routine.block.graph[fill.bound];
    fill.info = keep(runtime::FillInfo{.bound = bound.op == Op::Wrap   ? runtime::Bound::Wrap
                                                : bound.op == Op::Wall ? runtime::Bound::Wall
                                                                       : runtime::Bound::Ghost,
                                       .axis = bound.axis,
                                       .extra = bound.extra[bound.axis],
                                       .depth = fill.depth,
                                       .box = margins_of(fill.box),
                                       .timeless = fill.timeless,
                                       .follows_rows = fill.follows_rows,
                                       .arrays = list_of(arrays)});
    return {.kind = TaskKind::Fill, .fill = fill.info};
  }

  runtime::Task task_of(const Routine& routine, Repeat& repeat) {
    Routine& body = repeat.body[0];
    body.info = keep(info_of(body));
    return {
        .kind = TaskKind::Repeat,
        .repeat = keep(runtime::RepeatInfo{body.info, body.first_component,
                                           program_.loops[routine.block.graph[repeat.node].payload].site})};
  }

  runtime::Task task_of(const Routine& /*routine*/, Tabulate& tabulate) {
    return {.kind = TaskKind::Evaluate,
            .tabulate = keep(runtime::TabulateInfo{tabulate.axes,
                                                   margins_of(tabulate.box),
                                                   tabulate.is_timeless,
                                                   tabulate.writes_fields,
                                                   {.axis = -1}})};
  }

  runtime::Task task_of(const Routine& routine, Collect& collect) {
    using Kind = runtime::CollectInfo::Kind;
    const Op op = routine.block.graph[collect.node].op;
    const Kind kind = op == Op::SumAlong    ? Kind::Sum
                      : op == Op::MinAlong  ? Kind::Least
                      : op == Op::Histogram ? Kind::Histogram
                                            : Kind::Greatest;
    return {.kind = TaskKind::Collect,
            .collect = keep(runtime::CollectInfo{
                kind, collect.arrays[0], op == Op::Histogram ? collect.arrays[1] : -1, collect.profile})};
  }

  runtime::Task task_of(const Routine& routine, Lines& lines) {
    std::vector<int> arrays = lines.results;
    if (lines.slid != kNoArray) arrays.push_back(lines.slid);
    add_loaded_arrays(lines.body, arrays);
    const Node& node = routine.block.graph[lines.node];
    return {.kind = TaskKind::Lines,
            .lines = keep(runtime::LinesInfo{{node.extra[0], node.extra[1], node.extra[2]},
                                             static_cast<int>(lines.results.size()),
                                             node.side == Side::High,
                                             {node.op == Op::Scan ? node.axis : -1, list_of(arrays)}})};
  }

  runtime::Task task_of(const Routine& /*routine*/, Descent& descent) {
    return {.kind = TaskKind::Descent,
            .descent = keep(runtime::DescentInfo{descent.level, arrays_among(descent.arguments),
                                                 list_of(descent.results)})};
  }

  runtime::Task task_of(const Routine& routine, PointWork& work) {
    const Stencil stencil = work.spot >= 0 ? Stencil::of(routine.block.graph[work.spot]) : Stencil{};
    std::vector<int> arrays;
    add_loaded_arrays(work.taps, arrays);
    const auto reads = list_of(arrays, [&](ArrayId array) {
      std::optional<Box> reach;
      for (const Instruction& load : work.taps) {
        if (load.from.storage == Storage::Array && load.from.index == array)
          widen(reach, stencil.reach().shifted(load.offset));
      }
      const runtime::Margins box = margins_of(*reach);
      return runtime::ArrayRead{array, box, box, list_of(std::array{box})};
    });
    runtime::Task task{
        .kind = work.turn == PointWork::Turn::Alone ? TaskKind::Points : TaskKind::Evaluate,
        .points = keep(runtime::PointWorkInfo{work.kind,
                                              work.set - 1,
                                              work.rests,
                                              {-1, list_of(arrays)},
                                              reads,
                                              list_of(work.operands),
                                              work.profile,
                                              {stencil.width, stencil.staggered, stencil.extrapolated},
                                              work.sparse,
                                              list_of(work.densities),
                                              {-1}})};
    if (work.turn != PointWork::Turn::InPass) return task;
    task.kind = TaskKind::Kernel;
    // A pass that starts with it goes on to the next kernel.
    task.kernel =
        keep(runtime::KernelInfo{.phase = is_timed_ ? PARAISO_FIRST_KERNEL + kernels_ : PARAISO_OTHER_WORK,
                                 .block = {1, 1, 1},
                                 .may_fail = can_fail(work),
                                 .first_loop = -1,
                                 .reads = reads,
                                 .samples = true});
    return task;
  }

  static runtime::Task task_of(const Routine& /*routine*/, Copy& copy) {
    return {.kind = TaskKind::Copy, .from = copy.from, .to = copy.to};
  }

  static runtime::Task task_of(const Routine& /*routine*/, const auto& /*uniform_work*/) {
    return {.kind = TaskKind::Evaluate};
  }

  using Kept = std::vector<std::shared_ptr<const void>>;

  const Program& program_;
  std::shared_ptr<Kept> kept_ = std::make_shared<Kept>();
  // Of the block in hand.
  int kernels_ = 0;
  int loops_ = 0;
  bool in_step_ = false;
  bool is_timed_ = false;
};

}  // namespace

int interleaving(const Program& program, Layout layout, Pool pool) {
  const auto count = std::ranges::count_if(program.components, [&](const Component& each) {
    return (layout == Layout::Aos || layout == Layout::Aosoa) && each.has_array() && !each.fixed &&
           pool_of(each.type) == pool;
  });
  return std::max(static_cast<int>(count), 1);
}

void lower_to_tables(const Program& program, Layout layout, Schedule& schedule) {
  schedule.description = Lowering(program).lower(schedule, layout);
}

int port_of(const Kernel& kernel, ArrayId array, Access access) {
  const runtime::KernelInfo& info = *kernel.info;
  if (access == Access::Write) return info.reads.size() + info.writes.position_of(array);
  return static_cast<int>(std::ranges::find(info.reads, array, &runtime::ArrayRead::array) -
                          info.reads.begin());
}

paraiso_settings settings_of(const Plan& plan, const Problem& problem, int threads) {
  paraiso_settings settings{.pad = plan.pad,
                            .threads = threads,
                            .stages = static_cast<int>(plan.stages),
                            .time_block = static_cast<int>(plan.time_block),
                            .skew = static_cast<int>(plan.skew),
                            .morton = plan.order == TileOrder::Morton ? 1 : 0,
                            .stream = plan.stream ? 1 : 0,
                            .prefetch = plan.prefetch ? 1 : 0,
                            .lookahead = static_cast<int>(plan.lookahead),
                            .seed = problem.seed,
                            .max_passes = problem.max_passes,
                            .halo = static_cast<int>(plan.halo),
                            .overlap = plan.overlap ? 1 : 0,
                            .on_gpu = plan.on_gpu() ? 1 : 0};
  std::ranges::copy(problem.cells, settings.cells);
  std::ranges::copy(problem.low, settings.low);
  std::ranges::copy(problem.high, settings.high);
  std::ranges::copy(plan.tile, settings.tile);
  std::ranges::copy(plan.split, settings.split);
  return settings;
}

std::vector<Pass> passes_of(const Schedule& schedule, const Routine& routine, const Plan& plan) {
  std::map<const runtime::KernelInfo*, const Kernel*> kernels;
  std::map<const runtime::RoutineInfo*, const Routine*> loops;
  for (const Task& task : routine.tasks) {
    if (const auto* kernel = std::get_if<Kernel>(&task)) kernels[kernel->info] = kernel;
    if (const auto* repeat = std::get_if<Repeat>(&task)) loops[repeat->body[0].info] = repeat->body.data();
  }
  std::vector<Pass> passes;
  const int steps = block_steps(*schedule.description, *routine.info, plan.time_block);
  for (const runtime::Action& action :
       cut_into_actions(*routine.info, static_cast<int>(plan.stages), steps, false)) {
    const runtime::Stretch& stretch = action.stretch;
    if (action.kind == runtime::Action::Kind::Repeat) {
      const std::vector<Pass> inner = passes_of(schedule, *loops.at(stretch.first_task().repeat->body), plan);
      passes.insert(passes.end(), inner.begin(), inner.end());
    } else if (action.kind == runtime::Action::Kind::Pass) {
      passes.push_back({&routine, stretch});
      for (const auto* info : runtime::Stretch{routine.info, stretch.first, stretch.last}.kernels()) {
        if (!info->samples) passes.back().kernels.push_back(kernels.at(info));
      }
    }
  }
  return passes;
}

}  // namespace paraiso::vvm
