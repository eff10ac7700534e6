#include "runtime/plan/run_plan.hpp"

#include <algorithm>
#include <utility>

namespace paraiso::runtime {
namespace {

using Kind = Action::Kind;

const FillInfo* fill_at(const RoutineInfo& routine, int position) {
  return position < routine.tasks.size() ? routine.tasks[position].fill : nullptr;
}

int end_of_pass(const RoutineInfo& routine, int first, int stages, bool whole_rows) {
  const bool fuses = stages > 1;
  int last = first;
  for (int position = first; position < routine.tasks.size() && stages > 0; ++position) {
    if (routine.tasks[position].stands_alone()) break;
    const KernelInfo* kernel = routine.tasks[position].kernel;
    if (kernel == nullptr) continue;
    last = position;
    if (kernel->ends_stage) --stages;
    if (!fuses || kernel->reduces) break;
  }
  while (whole_rows && fill_at(routine, last + 1) != nullptr && fill_at(routine, last + 1)->follows_rows)
    ++last;
  return last;
}

std::vector<Stretch::Item> items_of(const Action& action) {
  return action.kind == Kind::Exchange ? std::vector<Stretch::Item>{} : action.stretch.items();
}

class RunPlanner {
 public:
  RunPlanner(const Description& description, const paraiso_settings& settings, const RoutineInfo& routine,
             int steps, bool corners)
      : description_(description),
        settings_(settings),
        routine_(routine),
        steps_(steps),
        corners_(corners || routine.may_fail),
        needs_(description.arrays.size()) {}

  RunPlan plan() {
    const bool whole_rows = settings_.on_gpu == 0 && !split_[0] &&
                            (settings_.tile[0] == 0 || settings_.tile[0] >= settings_.cells[0]);
    const std::vector<Action> actions = cut_into_actions(routine_, settings_.stages, steps_, whole_rows);
    if (split_ == Axes{}) return {{actions}};
    // A time block that is cut short has an exchange of its own.
    const bool widens = routine_.in_step && (steps_ == 0 || steps_ == settings_.time_block);
    place_exchanges(actions, widens ? settings_.halo : 1);
    for (std::vector<Action>& run : plan_.runs) offer_halos(run);
    for (auto run = plan_.runs.rbegin(); run != plan_.runs.rend(); ++run) {
      rename_back(needs_, routine_.renaming);
      std::for_each(run->rbegin(), run->rend(), [&](Action& action) { work_back(action); });
      std::erase_if(*run,
                    [](const Action& each) { return each.kind == Kind::Exchange && each.halos.empty(); });
      if (routine_.in_step && settings_.overlap != 0) mark_overlaps(*run);
    }
    for (int axis = 0; axis < 3; ++axis)
      plan_.least_part[axis] =
          std::max({plan_.least_part[axis], -plan_.depth.low[axis], plan_.depth.high[axis], 1});
    return std::move(plan_);
  }

 private:
  [[nodiscard]] bool wraps_across_ranks(const Task& task) const {
    return task.fill != nullptr && task.fill->bound == Bound::Wrap && split_[task.fill->axis];
  }

  /// Each exchange serves as many passes as `halo` allows. The plan ends where one would open a run.
  void place_exchanges(const std::vector<Action>& actions, int halo) {
    const RoutineInfo& refill = description_.refill_routine();
    int served = 0;
    while (std::ssize(plan_.runs) < halo) {
      std::vector<Action> run;
      std::size_t gap = 0;  // after the last pass or loop
      bool starts_stage = true;
      if (split_[0] && description_.is_step(routine_) && has_task(refill, Task::Kind::Fill))
        run.push_back({Kind::Refill, {&refill, 0, refill.tasks.size() - 1}});
      for (const Action& action : actions) {
        const int stages = std::ranges::count(action.stretch.kernels(), true, &KernelInfo::ends_stage);
        if (action.kind == Kind::Pass && starts_stage && served > 0 && served + std::max(stages, 1) > halo) {
          if (gap == 0) return;
          run.insert(run.begin() + gap, {Kind::Exchange});
          served = 0;
        }
        run.push_back(action);
        served += stages;
        if (action.spoils_halos()) {
          run.push_back({Kind::Exchange});
          served = 0;
        }
        if (action.kind == Kind::Pass) starts_stage = stages > 0;
        if (action.kind == Kind::Pass || action.spoils_halos()) gap = run.size();
      }
      if (plan_.runs.empty()) run.insert(run.begin(), {Kind::Exchange});
      plan_.runs.push_back(std::move(run));
    }
  }

  /// Lists at each exchange the arrays that it could serve. One that has been wrapped along a split axis
  /// holds ghosts that its owner could not work out alone, so it must have been served before.
  void offer_halos(std::vector<Action>& run) const {
    struct Contents {
      Margins beyond;
      bool is_wrapped;
    };
    // The ghosts along x may be carried from step to step, and whole rows are the quickest to copy.
    Margins rows{};
    if (!split_[0]) rows = {{description_.margins.low[0]}, {description_.margins.high[0]}};
    std::vector<Contents> contents(needs_.size(), {routine_.extra, false});
    for (Action& action : run) {
      for (int array = 0; action.kind == Kind::Exchange && array < std::ssize(contents); ++array) {
        if (!contents[array].is_wrapped)
          action.halos.push_back({array, {}, joined(contents[array].beyond, rows)});
      }
      for (const auto& [task, step] : items_of(action)) {
        if (task == nullptr) {
          rename_forward(contents, routine_.renaming);
          continue;
        }
        const Accesses accesses = accesses_of(*task);
        if (accesses.writes.empty()) continue;
        const Contents kept = !action.spoils_halos() && task->kind != Task::Kind::Kernel
                                  ? contents[accesses.reads[0].array]
                                  : Contents{};
        for (const int array : accesses.writes)
          contents[array] = {joined(kept.beyond, accesses.box), kept.is_wrapped || wraps_across_ranks(*task)};
      }
    }
  }

  /// The hull of what is needed afterwards of the arrays that the items change.
  [[nodiscard]] Margins region_of(const std::vector<Stretch::Item>& items) const {
    std::vector<char> changed(needs_.size());
    for (const auto& [task, step] : items) {
      if (task == nullptr) rename_forward(changed, routine_.renaming);
      for (const int array : task == nullptr ? std::vector<int>{} : accesses_of(*task).writes)
        changed[array] = 1;
    }
    Margins region{};
    for (std::size_t array = 0; array < needs_.size(); ++array) {
      if (changed[array] != 0) region = joined(region, needs_[array].hull());
    }
    return region;
  }

  void work_back(const Task& task, Margins alignment, Action& action) {
    const Accesses accesses = accesses_of(task);
    Reach where;
    for (const int array : accesses.writes) where.add(std::exchange(needs_[array], {}));
    if (task.stands_alone() && task.points == nullptr)
      return;  // it needs no halo, or has exchanges of its own
    if (!corners_ || task.kind != Task::Kind::Kernel) alignment = {};
    if (corners_) where = Reach(added(joined(where.hull(), action.region), alignment));
    Margins widest{};
    for (const Accesses::Read& read : accesses.reads) {
      const Reach reach = (corners_ ? Reach(read.reach.hull()) : read.reach).along(split_);
      needs_[read.array].add(where.widened(reach));
      widest = joined(widest, reach.hull());
    }
    action.reach = added(added(action.reach, widest), alignment);
    if (const FillInfo* fill = task.fill; fill != nullptr && fill->bound != Bound::Wrap)
      plan_.least_part[fill->axis] = std::max(plan_.least_part[fill->axis], fill->depth);
  }

  void work_back(Action& action) {
    for (Halo& halo : action.halos) {
      halo.reach = std::exchange(needs_[halo.array], {});
      plan_.depth = joined(plan_.depth, halo.reach.hull());
    }
    std::erase_if(action.halos, [](const Halo& halo) { return halo.reach.boxes().empty(); });

    const std::vector<Stretch::Item> items = items_of(action);
    action.region = region_of(items);
    plan_.depth = joined(plan_.depth, action.region);
    const bool is_fused = action.kind == Kind::Pass && action.stretch.kernels().size() > 1;
    const Margins alignment = {{is_fused && split_[0] ? 1 - kWidestVector : 0}, {}};
    for (auto item = items.rbegin(); item != items.rend(); ++item)
      item->task == nullptr ? rename_back(needs_, routine_.renaming)
                            : work_back(*item->task, alignment, action);
    action.reach = joined(action.reach, description_.margins);
  }

  /// The fills between the two are done on the rank's own entries first, and on the halos later. That order
  /// must not matter, which it could if a wrap came before something that changes the entries that it reads.
  void mark_overlaps(std::vector<Action>& run) const {
    Action* exchange = nullptr;
    bool has_wrapped = false;
    for (Action& action : run) {
      if (action.kind == Kind::Exchange) has_wrapped = false;
      if (action.kind == Kind::Pass && exchange != nullptr) exchange->overlaps = action.overlaps = true;
      if (action.kind == Kind::Exchange || action.kind == Kind::Pass || action.kind == Kind::Points ||
          action.stretch.first_task().stands_alone())
        exchange = action.kind == Kind::Exchange ? &action : nullptr;
      for (const auto& [task, step] : exchange == nullptr ? std::vector<Stretch::Item>{} : items_of(action)) {
        if (has_wrapped && (task->kind != Task::Kind::Fill || task->fill->bound == Bound::Wall))
          exchange = nullptr;
        has_wrapped = has_wrapped || wraps_across_ranks(*task);
      }
    }
  }

  const Description& description_;
  const paraiso_settings& settings_;
  const RoutineInfo& routine_;
  const Axes split_ = {settings_.split[0] > 1, settings_.split[1] > 1, settings_.split[2] > 1};
  int steps_;
  bool corners_;
  std::vector<Reach> needs_;  ///< By array, at the point that the walk back has reached.
  RunPlan plan_;
};

}  // namespace

int block_steps(const Description& description, const RoutineInfo& routine, Index wanted) {
  const auto kernels = Stretch{&routine, 0, routine.tasks.size() - 1}.kernels();
  const bool blocks = wanted > 1 && &routine == &description.step_routine() && routine.fuses &&
                      !description.time_step_stands_apart &&
                      !std::ranges::all_of(kernels, &KernelInfo::samples) &&
                      std::ranges::none_of(routine.tasks, &Task::stands_alone) &&
                      std::ranges::none_of(kernels, &KernelInfo::reduces);
  return blocks ? static_cast<int>(wanted) : 0;
}

std::vector<Action> cut_into_actions(const RoutineInfo& routine, int stages, int steps, bool whole_rows) {
  const int most_stages = steps > 0 ? routine.tasks.size() + 1 : routine.fuses ? stages : 1;
  std::vector<Action> actions;
  for (int first = 0, step = 0; first < routine.tasks.size();) {
    Action action{.stretch = {&routine, first, first}, .step = step};
    int& last = action.stretch.last;
    switch (const Task& task = routine.tasks[first]; task.kind) {
      case Task::Kind::Evaluate: break;
      case Task::Kind::Repeat: action.kind = Kind::Repeat; break;
      case Task::Kind::Collect: action.kind = Kind::Collect; break;
      case Task::Kind::Lines: action.kind = Kind::Lines; break;
      case Task::Kind::Descent: action.kind = Kind::Descent; break;
      case Task::Kind::Points: action.kind = Kind::Points; break;
      case Task::Kind::Copy: action.kind = Kind::Borders; break;
      case Task::Kind::Fill:
        action.kind = Kind::Borders;
        while (fill_at(routine, last + 1) != nullptr && fill_at(routine, last + 1)->axis == task.fill->axis)
          ++last;
        break;
      case Task::Kind::Kernel:
        action.kind = task.kernel->samples && steps == 0 ? Kind::Points : Kind::Pass;
        if (action.kind == Kind::Points) break;
        last = end_of_pass(routine, first, most_stages, whole_rows);
        action.stretch.steps = std::max(steps, 1);
        step = action.stretch.steps - 1;
    }
    first = last + 1;
    if (action.kind != Kind::Evaluate || steps == 0) actions.push_back(action);
  }
  return actions;
}

RunPlan plan_runs(const Description& description, const paraiso_settings& settings,
                  const RoutineInfo& routine, int steps, bool corners) {
  return RunPlanner(description, settings, routine, steps, corners).plan();
}

}  // namespace paraiso::runtime
