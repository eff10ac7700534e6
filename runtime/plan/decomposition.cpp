#include "runtime/plan/decomposition.hpp"

namespace paraiso::runtime {
namespace {

constexpr Index kMostCells = (Index{1} << 31) - (Index{1} << 20);  // along one axis: `index` has 32 bits
constexpr Index kMostPadding = Index{1} << 20;

const char* fault_in(const paraiso_settings& settings, int axes) {
  for (int axis = 0; axis < 3; ++axis) {
    const Index most = axis < axes ? kMostCells : 1;
    if (settings.cells[axis] < 1 || settings.cells[axis] > most) return "a cell count is out of range";
    if (settings.tile[axis] < 0) return "a tile size is negative";
    if (settings.split[axis] < 1 || settings.split[axis] > settings.cells[axis])
      return "the ranks along an axis are none, or more than its cells";
  }
  if (settings.pad < 0 || settings.pad > kMostPadding) return "the padding is out of range";
  if (settings.stages < 1 || settings.time_block < 1) return "the stages or steps per pass are not positive";
  if (settings.skew < 0) return "the slabs of a round are negative";
  if (settings.halo < 1) return "the stages between exchanges are not positive";
  if (settings.max_passes < 1) return "the most passes of a loop is not positive";
  return settings.threads < 1 ? "the thread count is not positive" : nullptr;
}

Split checked_split(const Description& description, const paraiso_settings& settings) {
  if (const char* fault = fault_in(settings, description.axes)) throw Refusal{PARAISO_BAD_ARGUMENT, fault};
  for (int axis = 0; axis < 3; ++axis) {
    if (description.slides[axis] && settings.split[axis] > 1)
      throw Refusal{PARAISO_BAD_ARGUMENT, why_unsplit(axis)};
  }
  return {std::to_array(settings.cells), std::to_array(settings.split), std::to_array(description.periodic)};
}

/// On a tiny axis the rule of one wall reads the entry on the other, and only a whole fill does both at once.
bool walls_meet(const Description& description, const Index* cells) {
  const auto spans_axis = [&](const Task& task) {
    return task.fill != nullptr && task.fill->bound == Bound::Wall &&
           task.fill->depth > cells[task.fill->axis];
  };
  bool meet = false;
  for (const RoutineInfo& outer : description.routines) {
    for_each_routine(outer, [&](const RoutineInfo& routine, int /*depth*/) {
      meet = meet || (routine.in_step && std::ranges::any_of(routine.tasks, spans_axis));
    });
  }
  return meet;
}

}  // namespace

Decomposition::Decomposition(const Description& description, const paraiso_settings& settings, int rank)
    : description_(description), settings_(settings), subdomain_(checked_split(description, settings), rank) {
  settings_.time_block =
      std::max(block_steps(description, description.step_routine(), settings.time_block), 1);
  if (walls_meet(description, settings.cells) || description.fold > 1)
    settings_.stages = settings_.time_block = 1;
  if (description.axes == 1 || description.fold > 1 || settings.split[0] > 1 ||
      !description.step_routine().fuses)
    settings_.skew = 0;
  if (settings_.skew > 0) settings_.tile[0] = settings_.overlap = settings_.stream = 0;
  depth_ = narrow_to_fit();
  for (int axis = 0; axis < 3; ++axis) {
    for (const Interval& each : subdomain_.around(axis, depth_))
      add(held_[axis], each.with_ends(description.margins, axis, cells(axis)));
  }
  for (const RoutineInfo& outer : description.routines) {
    for_each_routine(outer, [&](const RoutineInfo& routine, int loops) {
      loop_depth_ = std::max(loop_depth_, loops);
      uniform_stride_ = std::max(uniform_stride_, round_up(routine.uniform_bytes, kCacheLine));
    });
  }
}

int Decomposition::scalar_count() const {
  return description_.parameter_count + description_.uniform_field_count +
         std::ranges::max(description_.routines, {}, &RoutineInfo::result_count).result_count;
}

std::pair<Margins, std::string> Decomposition::measure_halos() const {
  const Split& split = subdomain_.split();
  Margins depth = description_.margins;
  std::string misfit;
  const auto measure = [&](const RoutineInfo& routine, int /*loops*/) {
    const int steps = block_steps(description_, routine, settings_.time_block);
    const std::array<int, 3> least = plan_runs(description_, settings_, routine, steps).least_part;
    for (int axis = 0; axis < 3 && misfit.empty(); ++axis) {
      if (split.parts[axis] > 1 && split.thinnest(axis) < least[axis])
        misfit = std::string("along ") + "xyz"[axis] + ", each rank needs at least " +
                 std::to_string(least[axis]) + " cells for its halo";
    }
    depth = joined(depth, plan_runs(description_, settings_, routine, steps, true).depth);
  };
  for (const RoutineInfo& routine : description_.routines) {
    if (split.axes() != Axes{}) for_each_routine(routine, measure);
  }
  return {depth, misfit};
}

/// Gives up the wide halo, then the time block, then fused stages, until the parts are thick enough.
Margins Decomposition::narrow_to_fit() {
  while (true) {
    const auto [depth, misfit] = measure_halos();
    if (misfit.empty()) return depth;
    int& knob = settings_.halo > 1         ? settings_.halo
                : settings_.time_block > 1 ? settings_.time_block
                                           : settings_.stages;
    if (knob == 1) throw Refusal{PARAISO_BAD_ARGUMENT, misfit};
    knob -= std::max(knob / 4, 1);
  }
}

}  // namespace paraiso::runtime
