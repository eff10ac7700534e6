#include "runtime/exec/routines.hpp"

#include "runtime/exec/lines.hpp"

namespace paraiso::runtime {
namespace {

bool writes_points(const Task& task) {
  return task.kind == Task::Kind::Evaluate && task.points != nullptr &&
         task.points->kind == PointWorkInfo::Kind::Write;
}

}  // namespace

Routines::Routines(const Decomposition& grid, Engine& engine, PhaseTimer& timer)
    : grid_(grid), engine_(engine), timer_(timer) {
  const RoutineInfo& step = description_.step_routine();
  const int steps = block_steps(description_, step, grid.settings().time_block);
  steps > 0 && step.ensemble != nullptr ? period_for(*step.ensemble, 0) : period_for(step, steps);
  if (step.in_full != nullptr) period_for(*step.in_full, 0);
  if (description_.levels.size() > 0) coarser_.emplace(GridInUse{grid, engine});
}

void Routines::forget_profiles() {
  tabulated_.clear();
  points_.forget_places();
  if (coarser_) coarser_->forget_profiles();
}

Routines::Period& Routines::period_for(const RoutineInfo& routine, int steps) {
  if (const auto known = periods_.find({&routine, steps}); known != periods_.end()) return known->second;
  Period period{&routine, steps};
  for (const std::vector<Action>& actions : plan_runs(description_, grid_.settings(), routine, steps).runs) {
    std::vector<Prepared>& run = period.runs.emplace_back();
    bool is_travelling = false;
    for (const Action& action : actions) {
      run.push_back(prepare(action, is_travelling));
      if (action.kind == Action::Kind::Exchange) is_travelling = action.overlaps;
      if (action.kind == Action::Kind::Pass) is_travelling = false;
    }
  }
  return periods_.emplace(std::pair(&routine, steps), std::move(period)).first->second;
}

Routines::Prepared Routines::prepare(const Action& action, bool is_travelling) {
  Prepared prepared{action};
  const auto boxes = [&](Zone zone) {
    return border_boxes(grid_.subdomain(), description_.margins, action.region, zone);
  };
  if (action.kind == Action::Kind::Exchange) {
    prepared.exchange = engine_.prepare_exchange(action);
  } else if (action.kind == Action::Kind::Pass) {
    prepared.pass = engine_.prepare_pass(action);
    prepared.reduces = action.stretch.kernels().back()->reduces;
  } else if (action.kind == Action::Kind::Borders || action.kind == Action::Kind::Refill) {
    prepared.boxes = boxes(is_travelling ? Zone::Core : Zone::All);
    if (is_travelling) prepared.rim_boxes = boxes(Zone::Rim);
  }
  return prepared;
}

char* Routines::uniforms_at(int depth, int step) {
  return engine_.uniforms(depth == 0 ? step : grid_.settings().time_block + depth - 1);
}

void Routines::agree_on_failure() {
  if (!std::exchange(may_have_failed_alone_, false) || network_ == nullptr) return;
  engine_.pull();
  RankedFailure first = engine_.failure();
  first.agree(*network_);
  engine_.set_failure(first);
  engine_.push();
  timer_.end_phase(PARAISO_EXCHANGES);
}

void Routines::evaluate(const Stretch& stretch, char* uniforms) {
  for (int position = stretch.first; position <= stretch.last; ++position) {
    const Task& task = stretch.routine->tasks[position];
    if (task.kind != Task::Kind::Evaluate || writes_points(task)) continue;
    agree_on_failure();
    task.points != nullptr     ? points_.run(*task.points, uniforms)
    : task.tabulate != nullptr ? tabulate(*task.tabulate, uniforms)
                               : engine_.evaluate(task, uniforms);
    if (task.points != nullptr && stretch.routine->may_fail) may_have_failed_alone_ = true;
  }
  timer_.end_phase(PARAISO_OTHER_WORK);
}

/// They may need what a pass has sampled, so those of a time block all come after it.
void Routines::write_points(const Period& period, int depth) {
  for (int step = 0; step < std::max(period.steps, 1); ++step) {
    for (const Task& task : period.routine->tasks) {
      if (!writes_points(task)) continue;
      points_.run(*task.points, uniforms_at(depth, step));
      may_have_failed_alone_ = may_have_failed_alone_ || period.routine->may_fail;
      timer_.end_phase(PARAISO_OTHER_WORK);
    }
  }
}

void Routines::tabulate(const TabulateInfo& info, const char* uniforms) {
  if (engine_.state().halted != 0 || (info.is_timeless && !tabulated_.insert(&info).second)) return;
  for (const Region& box : tabulated_boxes(grid_, info)) engine_.run_box_work(info.work, box, uniforms);
}

void Routines::run_borders(const Action& action, const Boxes& boxes, int depth) {
  const Stretch& stretch = action.stretch;
  const std::span tasks(&stretch.first_task(), stretch.last + 1 - stretch.first);
  if (action.kind == Action::Kind::Borders) {
    engine_.run_borders(tasks, boxes, uniforms_at(depth, action.step));
    may_have_failed_alone_ = may_have_failed_alone_ || stretch.routine->may_fail;
    return;
  }
  for (const Task& task : tasks) {
    if (task.kind == Task::Kind::Evaluate) engine_.evaluate(task, uniforms_at(depth + 1));
    if (task.kind == Task::Kind::Fill) engine_.run_borders({&task, 1}, boxes, uniforms_at(depth + 1));
  }
}

void Routines::run_pass(const Period& period, const Prepared* travelling, const Prepared& pass, int depth) {
  char* uniforms = uniforms_at(depth);
  const int phase = pass.stretch.first_task().kernel->phase;
  // A reduction ends its pass, so these need only what earlier passes gave.
  if (period.steps == 0) evaluate(pass.stretch, uniforms);
  pass.pass->start(uniforms, travelling == nullptr ? nullptr : travelling->exchange.get());
  if (travelling != nullptr) {
    timer_.end_phase(phase);
    travelling->exchange->finish();
    timer_.end_phase(PARAISO_EXCHANGES);
    for (const Prepared* between = travelling; between != &pass; ++between) {
      if (!between->rim_boxes.empty()) run_borders(*between, between->rim_boxes, depth);
    }
    timer_.end_phase(PARAISO_BOUNDARIES);
  }
  pass.pass->finish(uniforms);
  timer_.end_phase(phase);
  if (pass.reduces) {
    pass.pass->conclude(uniforms);
    timer_.end_phase(network_ != nullptr ? PARAISO_EXCHANGES : phase);
  }
  may_have_failed_alone_ = may_have_failed_alone_ || period.routine->may_fail;
}

void Routines::run_next(Period& period, int depth) {
  const std::vector<Prepared>& run = period.runs[period.next_run];
  period.next_run = (period.next_run + 1) % period.runs.size();
  const Prepared* travelling = nullptr;
  for (const Prepared& action : run) {
    switch (action.kind) {
      case Action::Kind::Evaluate: evaluate(action.stretch, uniforms_at(depth)); break;
      case Action::Kind::Repeat: repeat(*action.stretch.first_task().repeat, depth); break;
      case Action::Kind::Collect:
        engine_.collect(*action.stretch.first_task().collect);
        timer_.end_phase(PARAISO_OTHER_WORK);
        break;
      case Action::Kind::Lines:
        run_lines(grid_, engine_, *action.stretch.first_task().lines, uniforms_at(depth));
        may_have_failed_alone_ = may_have_failed_alone_ || period.routine->may_fail;
        timer_.end_phase(PARAISO_OTHER_WORK);
        break;
      case Action::Kind::Descent:
        coarser_->descend(*action.stretch.first_task().descent);
        timer_.end_phase(PARAISO_OTHER_WORK);
        break;
      case Action::Kind::Points:
        points_.run(*action.stretch.first_task().points, uniforms_at(depth));
        may_have_failed_alone_ = may_have_failed_alone_ || period.routine->may_fail;
        timer_.end_phase(PARAISO_OTHER_WORK);
        break;
      case Action::Kind::Pass: run_pass(period, std::exchange(travelling, nullptr), action, depth); break;
      case Action::Kind::Refill:
      case Action::Kind::Borders:
        run_borders(action, action.boxes, depth);
        timer_.end_phase(PARAISO_BOUNDARIES);
        break;
      case Action::Kind::Exchange:
        action.exchange->start();
        if (!action.overlaps) action.exchange->finish();
        timer_.end_phase(PARAISO_EXCHANGES);
        travelling = action.overlaps ? &action : nullptr;
    }
  }
  write_points(period, depth);
  agree_on_failure();
  engine_.arrays().rename(period.routine->renaming);
}

/// The host must know the condition, so it waits for each pass.
void Routines::repeat(const RepeatInfo& loop, int depth) {
  Period& period = period_for(*loop.body, 0);
  period.next_run = 0;
  const SolverState& state = engine_.state();
  for (Index passes = 0;; ++passes) {
    engine_.pull();
    if (state.halted != 0 || engine_.scalars()[description_.parameter_count + loop.condition].integer == 0)
      return;
    const RankedFailure own{failure_rank(state.step_count, loop.site), {loop.site, 0, {}, state.step_count}};
    if (own.rank >= state.first_failure) return;
    if (passes == state.max_passes) {
      engine_.set_failure(own);
      return engine_.push();
    }
    run_next(period, depth + 1);
  }
}

void Routines::continue_stepping(Period& period) {
  if (std::exchange(stepping_, &period) != &period) period.next_run = 0;
  run_next(period, 0);
}

void Routines::run(const RoutineInfo& routine) {
  Period& period = period_for(routine, 0);
  routine.in_step ? continue_stepping(period) : run_next(period, 0);
}

void Routines::prepare_to_step() {
  run(description_.refill_routine());
  stepping_ = nullptr;
}

void Routines::evaluate_step(int slot) {
  const RoutineInfo& step = description_.step_routine();
  evaluate({&step, 0, step.tasks.size() - 1}, uniforms_at(0, slot));
}

void Routines::run_time_block(int count) {
  const RoutineInfo& step = description_.step_routine();
  if (step.ensemble == nullptr) return continue_stepping(period_for(step, count));
  engine_.state().steps_at_once = count;  // no GPU has an ensemble
  run(*step.ensemble);
}

}  // namespace paraiso::runtime
