#include "runtime/plan/decomposition.hpp"

#include "runtime/exec/engine.hpp"
#include "runtime/plan/outline.hpp"

namespace paraiso::runtime {
namespace {

constexpr Index kMostCells = (Index{1} << 31) - (Index{1} << 20);  // along one axis: `index` has 32 bits
constexpr Index kMostPadding = Index{1} << 20;

const char* fault_in(const paraiso_settings& settings, int axes) {
  for (int axis = 0; axis < 3; ++axis) {
    const Index most = axis < axes ? kMostCells : 1;
    if (settings.cells[axis] < 1 || settings.cells[axis] > most) return "a cell count is out of range";
    if (settings.tile[axis] < 0) return "a tile size is negative";
  }
  if (settings.pad < 0 || settings.pad > kMostPadding) return "the padding is out of range";
  if (settings.stages < 1 || settings.time_block < 1) return "the stages or steps per pass are not positive";
  if (settings.network != nullptr) {
    for (int axis = 0; axis < 3; ++axis) {
      if (settings.split[axis] < 1 || settings.split[axis] > settings.cells[axis])
        return "the ranks along an axis are none, or more than its cells";
    }
    if (settings.halo < 1) return "the stages between exchanges are not positive";
  }
  if (settings.max_passes < 1) return "the most passes of a loop is not positive";
  return settings.threads < 1 ? "the thread count is not positive" : nullptr;
}

Subdomain part_for(const Description& description, const paraiso_settings& settings) {
  if (const char* fault = fault_in(settings, description.axes)) throw Refusal{PARAISO_BAD_ARGUMENT, fault};
  Split split;
  for (int axis = 0; axis < 3; ++axis) {
    split.cells[axis] = settings.cells[axis];
    split.parts[axis] = settings.network == nullptr ? 1 : settings.split[axis];
    split.periodic[axis] = description.periodic[axis];
  }
  return {split, settings.network == nullptr ? 0 : settings.network->rank};
}

/// On a tiny axis the rule of one wall reads the entry on the other, and only a whole fill does both at once.
bool walls_meet(const RoutineInfo& step, const Index* cells) {
  if (step.in_full != nullptr && walls_meet(*step.in_full, cells)) return true;
  return std::any_of(step.tasks.begin(), step.tasks.end(), [&](const Task& task) {
    return task.fill != nullptr && task.fill->bound == Bound::Wall &&
           task.fill->depth > cells[task.fill->axis];
  });
}

bool allows_time_blocks(const Description& description) {
  const RoutineInfo& step = description.step_routine();
  const auto is_kernel = [](const Task& task) { return task.kernel != nullptr; };
  const auto reduces = [](const Task& task) {
    return task.kernel != nullptr && task.kernel->totals != nullptr;
  };
  return step.fuses && !description.time_step_stands_apart &&
         std::any_of(step.tasks.begin(), step.tasks.end(), is_kernel) &&
         std::none_of(step.tasks.begin(), step.tasks.end(), reduces);
}

/// How deep its loops nest. It widens `uniform_bytes` to what any of them needs.
int measure_loops(const RoutineInfo& routine, Index& uniform_bytes) {
  uniform_bytes = std::max(uniform_bytes, round_up(routine.uniform_bytes, kCacheLine));
  int depth = routine.in_full == nullptr ? 0 : measure_loops(*routine.in_full, uniform_bytes);
  for (const Task& task : routine.tasks) {
    if (task.repeat != nullptr) depth = std::max(depth, 1 + measure_loops(*task.repeat->body, uniform_bytes));
  }
  return depth;
}

}  // namespace

Decomposition::Decomposition(const Description& description, const paraiso_settings& settings)
    : description_(description),
      settings_(settings),
      part_(part_for(description, settings)),
      stages_(settings.stages),
      time_block_(allows_time_blocks(description) ? settings.time_block : 1) {
  if (walls_meet(description.step_routine(), settings.cells)) stages_ = time_block_ = 1;
  held_ = narrow_to_fit();
  for (const RoutineInfo& routine : description.routines)
    loop_depth_ = std::max(loop_depth_, measure_loops(routine, uniform_stride_));
}

int Decomposition::scalar_count() const {
  int most_results = 0;
  for (const RoutineInfo& routine : description_.routines)
    most_results = std::max(most_results, routine.result_count);
  return description_.parameter_count + description_.uniform_field_count + most_results;
}

RunPlan Decomposition::plan_of(const RoutineInfo& routine, bool repeats, int steps) const {
  return plan_runs(outline_of(description_, routine), choices_for(repeats, steps));
}

/// A time block that is cut short has an exchange of its own.
Choices Decomposition::choices_for(bool repeats, int steps) const {
  const bool widens = repeats && settings_.network != nullptr && (steps == 0 || steps == time_block_);
  const Axes split = part_.split().axes();
  return {.stages = repeats ? stages_ : 1,
          .steps = steps,
          .halo = widens ? settings_.halo : 1,
          .whole_rows = settings_.on_gpu == 0 && !split[0] &&
                        (settings_.tile[0] == 0 || settings_.tile[0] >= settings_.cells[0]),
          .overlap = repeats && settings_.overlap != 0,
          .split = split,
          .margins = description_.margins};
}

/// Widens `depth` to all that the routine may touch, rubbish included.
void Decomposition::measure(const RoutineInfo& routine, bool in_step, Margins& depth) const {
  const bool is_step = description_.is_step(routine);
  const Choices choices = choices_for(in_step, is_step && time_block_ > 1 ? time_block_ : 0);
  Outline outline = outline_of(description_, routine);
  const RunPlan run_plan = plan_runs(outline, choices);
  for (int axis = 0; axis < 3; ++axis) {
    if (choices.split[axis] && part_.split().thinnest(axis) < run_plan.least_part[axis])
      throw TooThin{axis, run_plan.least_part[axis]};
  }
  outline.may_fail = true;
  depth = joined(depth, plan_runs(outline, choices).depth);
  for (const Task& task : routine.tasks) {
    if (task.repeat != nullptr) measure(*task.repeat->body, in_step, depth);
  }
  if (routine.in_full != nullptr) measure(*routine.in_full, in_step, depth);
}

std::array<Intervals, 3> Decomposition::held_entries() const {
  Margins depth = description_.margins;
  for (const RoutineInfo& routine : description_.routines) {
    if (settings_.network != nullptr) measure(routine, &routine == &description_.step_routine(), depth);
  }
  std::array<Intervals, 3> held;
  for (int axis = 0; axis < 3; ++axis) {
    for (const Interval& each : part_.around(axis, depth))
      add(held[axis], each.with_ends(description_.margins, axis, settings_.cells[axis]));
  }
  return held;
}

/// Gives up the wide halo, then the time block, then fused stages, until the parts are thick enough.
std::array<Intervals, 3> Decomposition::narrow_to_fit() {
  while (true) {
    try {
      return held_entries();
    } catch (const TooThin&) {
      int& depth = settings_.halo > 1 ? settings_.halo : time_block_ > 1 ? time_block_ : stages_;
      if (depth == 1) throw;
      depth -= std::max(depth / 4, 1);
    }
  }
}

}  // namespace paraiso::runtime
