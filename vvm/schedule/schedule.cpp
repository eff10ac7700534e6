#include "vvm/schedule/schedule.hpp"

#include <numeric>

#include "vvm/graph/demand.hpp"
#include "vvm/graph/levels.hpp"
#include "vvm/graph/points.hpp"
#include "vvm/schedule/kernels/rarity.hpp"
#include "vvm/schedule/steps.hpp"
#include "vvm/schedule/tables.hpp"

namespace paraiso::vvm {
namespace {

using Visitor = std::function<void(ArrayId&, Access)>;

void visit_arrays(Body& body, const Visitor& visit) {
  for (Instruction& load : body) {
    if (load.from.storage == Storage::Array) visit(load.from.index, Access::Read);
    if (load.source != kNoArray) visit(load.source, Access::LookUp);
  }
}

void visit_arrays(Fill& fill, const Visitor& visit) {
  for (Body& body : fill.rule_bodies) visit_arrays(body, visit);
  visit(fill.array, Access::Update);
}

void visit_arrays(RowLoop& row_loop, const Visitor& visit) {
  visit_arrays(row_loop.body, visit);
  for (Output& output : row_loop.outputs) {
    if (output.to.storage == Storage::Array) visit(output.to.index, Access::Write);
  }
}

void visit_arrays(Kernel& kernel, const Visitor& visit) {
  for (RowLoop& row_loop : kernel.row_loops) visit_arrays(row_loop, visit);
  if (kernel.blocked) visit_arrays(*kernel.blocked, visit);
  for (Fill& fill : kernel.row_fills) visit_arrays(fill, visit);
  for (Replacement& each : kernel.replacements) {
    visit(each.read, Access::Read);
    visit(each.written, Access::Write);
  }
}

void visit_arrays(Copy& copy, const Visitor& visit) {
  visit(copy.from, Access::Read);
  visit(copy.to, Access::Write);
}

void visit_arrays(Evaluate& evaluate, const Visitor& visit) { visit_arrays(evaluate.body, visit); }

void visit_arrays(Tabulate& /*tabulate*/, const Visitor& /*visit*/) {}

void visit_arrays(PointWork& work, const Visitor& visit) { visit_arrays(work.taps, visit); }

void visit_arrays(Collect& collect, const Visitor& visit) {
  for (ArrayId& array : collect.arrays) visit(array, Access::Read);
}

/// A scan works in fresh arrays, as a loop does.
void visit_arrays(Lines& lines, const Visitor& visit) {
  visit_arrays(lines.body, visit);
  if (lines.slid != kNoArray) visit(lines.slid, Access::Read);
  for (ArrayId& array : lines.results) visit(array, lines.slid == kNoArray ? Access::Read : Access::Write);
}

void visit_arrays(Descent& descent, const Visitor& visit) {
  for (ArrayId& array : descent.arguments) {
    if (array != kNoArray) visit(array, Access::Read);
  }
  for (ArrayId& array : descent.results) visit(array, Access::Write);
}

/// Nothing else sees the loop's own arrays before it ends, so they count as read.
void visit_arrays(Repeat& repeat, const Visitor& visit) {
  for (std::size_t array = 0; array < repeat.arrays.size(); ++array) {
    if (repeat.arrays[array] == kNoArray) continue;
    visit(repeat.arrays[array], array < repeat.body[0].components.size() ? Access::Read : Access::Write);
  }
}

/// Widens the margin to the entries of arrays, profiles and coordinate tables that a body reads on `box`.
void cover(const Graph& graph, const Body& body, const Box& box, Box& margin) {
  for (const Instruction& load : body) {
    if (load.from.storage == Storage::Array || graph[load.node].op == Op::Coordinate)
      margin = margin.joined(box.shifted(load.offset));
    if (load.from.storage == Storage::Profile)
      margin = margin.joined(box.shifted(load.offset).along(load.from.axes));
  }
}

void cover(const Graph& graph, const Fill& fill, Box& margin) {
  margin = margin.joined(fill.box);
  for (const Body& body : fill.rule_bodies) cover(graph, body, fill.box, margin);
}

void cover(const Graph& graph, const Kernel& kernel, Box& margin) {
  margin = margin.joined({{}, kernel.extra});
  for (const RowLoop& row_loop : kernel.row_loops) {
    cover(graph, row_loop.body, {row_loop.box.low, row_loop.box.high + kernel.extra}, margin);
  }
  for (const Fill& fill : kernel.row_fills) cover(graph, fill, margin);
}

void note_needed_boxes(const Graph& graph, const Demands& demands, Kernel& kernel) {
  const auto note = [&](RowLoop& row_loop) {
    for (Instruction& open : row_loop.body) {
      if (open.role == Role::Open || (graph[open.node].op == Op::Call && !graph[open.node].uniform))
        open.needed = demands[open.node]->shifted(-open.offset);
    }
  };
  std::ranges::for_each(kernel.row_loops, note);
  if (kernel.blocked) note(*kernel.blocked);
}

/// Gives the tasks of a loop or a level the arrays that its own stand for, out of `count`.
void bind_arrays(Routine& body, const std::vector<ArrayId>& arrays, std::size_t count) {
  for (Task& inner : body.tasks)
    for_each_array(inner, [&](ArrayId& array, Access) { array = arrays[array]; });
  std::vector<ArrayId> renaming(count);
  std::iota(renaming.begin(), renaming.end(), 0);
  for (std::size_t array = 0; array < arrays.size(); ++array) {
    if (arrays[array] != kNoArray) renaming[arrays[array]] = arrays[body.renaming[array]];
  }
  body.renaming = std::move(renaming);
  body.own_arrays = arrays;
}

void bind_loops(Routine& routine, std::size_t count) {
  for (Task& task : routine.tasks) {
    auto* repeat = std::get_if<Repeat>(&task);
    if (repeat == nullptr) continue;
    bind_arrays(repeat->body[0], repeat->arrays, count);
    bind_loops(repeat->body[0], count);
  }
}

/// The levels that the step runs, by their numbers among the program's loops.
std::set<std::int64_t> levels_in_step(const Program& program) {
  std::set<std::int64_t> found;
  for (std::vector<const Graph*> open = {&program.block(BlockId::Step).graph}; !open.empty();) {
    const Graph& graph = *open.back();
    open.pop_back();
    for (NodeId id = 0; id < graph.size(); ++id) {
      const Node& node = graph[id];
      const bool calls = node.op == Op::Repeat || (node.op == Op::Descend && node.payload != kSameLevel);
      if (calls && found.insert(node.payload).second)
        open.push_back(&program.loops[node.payload].block.graph);
    }
  }
  return found;
}

void arrange_routine(Routine& routine, const Plan& plan) {
  const Rarity rarity(routine.block, Skip::Rare);
  for (Task& task : routine.tasks) {
    if (auto* repeat = std::get_if<Repeat>(&task)) arrange_routine(repeat->body[0], plan);
    auto* kernel = std::get_if<Kernel>(&task);
    if (kernel == nullptr) continue;
    kernel->vector_loops = vector_loops_of(*kernel, plan.jam);
    for (VectorLoop& loop : kernel->vector_loops)
      cut_into_pieces(routine.block.graph, rarity, plan.cutting_of(kernel->name_of(loop)), loop);
  }
  if (routine.ensemble) routine.ensemble->vector_loops = vector_loops_of(*routine.ensemble, false);
  for (Routine& whole : routine.in_full) arrange_routine(whole, {.cutting = plan.cutting, .jam = plan.jam});
}

class Scheduler {
 public:
  explicit Scheduler(const Program& program)
      : program_(program),
        schedule_{.arrays = arrays_for(program.components),
                  .profiles = profiles_of_fields(program.components)} {}

  Schedule run(Plan plan) {
    plan.in_place = plan.in_place && !looks_up_grid(program_);
    // A GPU unrolls in its marches, and a window may not fit in the blocks that work outside the step has.
    if (plan.on_gpu()) plan.unroll = {1, 1, 1};
    const Plan outside_step{.fusion = plan.on_gpu() ? Placement::Inline : plan.fusion, .skip = plan.skip};
    const std::vector<std::vector<Type>> level_arrays = add_levels(plan, outside_step);
    RotatedStep rotated = rotate_step(program_);
    schedule_.time_step_stands_apart = rotated.time_step_stands_apart;
    for (int id = 0; id < kBlockCount; ++id) {
      is_step_ = id == static_cast<int>(BlockId::Step);
      is_probes_ = id == static_cast<int>(BlockId::Probes);
      groups_.clear();
      runs_often_ = is_step_ || (id == static_cast<int>(BlockId::TimeStep) && rotated.time_step_stands_apart);
      schedule_.routines.push_back(
          is_step_ ? step_routine(rotated, plan)
                   : routine_for({std::string(kBlockNames[id]), program_.blocks[id]}, outside_step, {}));
      if (is_step_) schedule_.groups = groups_;
    }
    schedule_.routines.push_back(routine_for({"refill", std::move(rotated.refill)}, plan, {}));
    for (std::size_t level = 0; level < level_arrays.size(); ++level)
      bind_level(schedule_.levels[level], level_arrays[level]);
    Routine& step = schedule_.routines[static_cast<int>(BlockId::Step)];
    if (!rotated.time_step_stands_apart && !plan.on_gpu()) step.ensemble = ensemble_kernel(step, plan);
    if (step.ensemble) note_needed_boxes(step.block.graph, demanded_boxes(step.block), *step.ensemble);
    if (plan.in_place) schedule_.spared = spared_arrays(schedule_);
    lower_to_tables(program_, plan.layout, schedule_);
    arrange_vector_loops(schedule_, plan);
    verify(program_, schedule_);
    return std::move(schedule_);
  }

 private:
  static std::vector<Type> arrays_for(Components components) {
    std::vector<Type> arrays;
    for (const Component& component : components) arrays.push_back(stored_type(component.type));
    return arrays;
  }

  Routine routine_for(Routine routine, const Plan& plan, const std::vector<bool>& carried) {
    routine.components = program_.components;
    routine.point_arrays = point_arrays_.of_fields();
    point_arrays_.release(PointArrays::Kind::Temporary);
    add_tasks(routine, plan, carried, schedule_.arrays);
    bind_loops(routine, schedule_.arrays.size());
    return routine;
  }

  Routine step_routine(const RotatedStep& rotated, const Plan& plan) {
    std::optional<Block> guess = plan.skip != Skip::None ? guess_step(program_, rotated.step) : std::nullopt;
    Routine whole = routine_for({guess ? "step_in_full" : "step", rotated.step}, plan, rotated.carried);
    if (!guess) return whole;
    return routine_for({.name = "step", .block = std::move(*guess), .in_full = {std::move(whole)}}, plan,
                       rotated.carried);
  }

  Routine loop_routine(int number, const Plan& plan, std::vector<Type>& arrays) {
    const LoopBody& loop = program_.loops[number];
    Routine routine{.name = (loop.is_level ? "level" : "loop") + std::to_string(number),
                    .block = loop.block,
                    .components = loop.components,
                    .first_component = first_component_of(program_, number)};
    arrays = arrays_for(loop.components);
    for (const Component& each : loop.components)
      routine.point_arrays.push_back(
          each.set == kNoSet ? -1 : point_arrays_.take(PointArrays::Kind::Temporary, each.set, each.type));
    add_tasks(routine, plan, {}, arrays);
    return routine;
  }

  /// Gives the types of each one's arrays.
  std::vector<std::vector<Type>> add_levels(const Plan& plan, const Plan& outside_step) {
    const std::set<std::int64_t> in_step = levels_in_step(program_);
    std::vector<std::vector<Type>> arrays;
    for (int number = 0; number < std::ssize(program_.loops); ++number) {
      if (!program_.loops[number].is_level) continue;
      level_numbers_.push_back(number);
      schedule_.levels.push_back(
          loop_routine(number, in_step.contains(number) ? plan : outside_step, arrays.emplace_back()));
      schedule_.levels.back().interpolates = program_.loops[number].interpolates;
      schedule_.levels.back().is_level_of_step = in_step.contains(number);
    }
    return arrays;
  }

  /// A coarser grid has memory of its own, so a level may take any number that an array of its type has.
  void bind_level(Routine& level, const std::vector<Type>& types) {
    std::vector<ArrayId> arrays;
    for (std::size_t own = 0; own < types.size(); ++own) {
      const auto fits = [&](ArrayId array) {
        return schedule_.arrays[array] == types[own] && std::ranges::count(arrays, array) == 0 &&
               (array >= std::ssize(program_.components) || program_.components[array].has_array());
      };
      const bool is_unused = own < level.components.size() && level.components[own].uniform;
      ArrayId array = 0;
      while (array < std::ssize(schedule_.arrays) && !fits(array)) ++array;
      if (!is_unused && array == std::ssize(schedule_.arrays)) schedule_.arrays.push_back(types[own]);
      arrays.push_back(is_unused ? kNoArray : array);
    }
    bind_arrays(level, arrays, schedule_.arrays.size());
  }

  [[nodiscard]] Descent descent_of(const Graph& graph, NodeId id) const {
    const int number =
        graph[id].payload == kSameLevel ? level_numbers_.back() : static_cast<int>(graph[id].payload);
    const LoopBody& level = program_.loops[number];
    const std::size_t results = level.block.writes.size();
    Descent descent{id,
                    static_cast<int>(std::ranges::find(level_numbers_, number) - level_numbers_.begin()),
                    first_component_of(program_, number) + static_cast<int>(results),
                    {},
                    std::vector<ArrayId>(results)};
    for (const Component& component :
         std::span(level.components).subspan(results, arguments_of(graph, graph[id]).size()))
      descent.arguments.push_back(component.uniform ? kNoArray : 0);
    return descent;
  }

  void add_tasks(Routine& routine, const Plan& plan, const std::vector<bool>& carried,
                 std::vector<Type>& arrays) {
    const Graph& graph = routine.block.graph;
    std::set<SetId> resting;
    for (SetId set = 1; routine.first_component == 0 && set <= last_set(program_.sets); ++set) {
      if (is_step_ ? rests_in(program_, routine.block, set)
                   : is_probes_ && rests_in(program_, with_probes(program_), set))
        resting.insert(set);
    }
    Draft draft = cut_into_tasks(
        routine, plan, program_.axes,
        {routine, program_.axes, runs_often_ || routine.first_component > 0, schedule_.profiles},
        {routine, point_arrays_, resting, is_step_ && !plan.on_gpu()},
        {[&](const Node& repeat, std::vector<Type>& own) {
           return loop_routine(static_cast<int>(repeat.payload), plan, own);
         },
         [&](NodeId id) { return descent_of(graph, id); }});
    groups_.merge(draft.groups);
    draft.keeps_start = !routine.in_full.empty();
    fill_in_place(graph, carried, draft);
    fold_row_fills(graph, draft);
    routine.renaming = share_arrays(draft, arrays);
    routine.tasks = std::move(draft.tasks);
    routine.profile_writes = std::move(draft.profile_writes);
    find_replacements(routine, arrays, plan.in_place && routine.first_component == 0);

    Box& margin = schedule_.margin;
    margin = margin.joined(extra_of(routine));
    for (const Tabulate& write : routine.profile_writes) cover(graph, write.body, write.box, margin);
    const Demands demands = demanded_boxes(routine.block);
    for (Task& task : routine.tasks) {
      if (const auto* fill = std::get_if<Fill>(&task)) cover(graph, *fill, margin);
      if (const auto* tabulate = std::get_if<Tabulate>(&task))
        cover(graph, tabulate->body, tabulate->box, margin);
      if (const auto* work = std::get_if<PointWork>(&task); work != nullptr && work->spot >= 0)
        cover(graph, work->taps, Stencil::of(graph[work->spot]).reach(), margin);
      if (auto* kernel = std::get_if<Kernel>(&task)) {
        cover(graph, *kernel, margin);
        note_needed_boxes(graph, demands, *kernel);
      }
    }
  }

  const Program& program_;
  Schedule schedule_;
  PointArrays point_arrays_{program_, schedule_};
  std::vector<int> level_numbers_;  ///< Among the program's loops.
  // Of the block in hand.
  std::set<std::string> groups_;
  bool is_step_ = false;
  bool is_probes_ = false;
  bool runs_often_ = false;
};

}  // namespace

void for_each_array(Task& task, const Visitor& visit) {
  std::visit([&](auto& each) { visit_arrays(each, visit); }, task);
}

void for_each_kernel(const Routine& routine,
                     const std::function<void(const Routine&, const Kernel&)>& visit) {
  for (const Task& task : routine.tasks) {
    if (const auto* kernel = std::get_if<Kernel>(&task)) visit(routine, *kernel);
    if (const auto* repeat = std::get_if<Repeat>(&task)) for_each_kernel(repeat->body[0], visit);
  }
}

void arrange_vector_loops(Schedule& schedule, const Plan& plan) {
  // Other routines are the same under all plans, so they are compiled once. Cutting keeps that quick.
  constexpr int kLongestOtherLoop = 1000;
  const Plan other{.cutting = {.cut = kLongestOtherLoop}};
  for (Routine& routine : schedule.routines) arrange_routine(routine, routine.info->in_step ? plan : other);
  for (Routine& level : schedule.levels)
    arrange_routine(level, level.info->in_step ? Plan{.cutting = plan.cutting, .jam = plan.jam} : other);
}

Schedule make_schedule(const Program& program, const Plan& plan) { return Scheduler(program).run(plan); }

}  // namespace paraiso::vvm
