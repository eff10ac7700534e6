#include "runtime/gpu/routines.hpp"

#include <utility>

namespace paraiso::device {
namespace {

using runtime::Move;

std::vector<int> own_writes(const MarchInfo& march) { return {march.writes.begin(), march.writes.end()}; }

}  // namespace

Routines::Routines(const runtime::Decomposition& decomposition, const paraiso_network* network,
                   Storage& storage, State& state, Queue& queue)
    : decomposition_(decomposition),
      description_(decomposition.description()),
      network_(network),
      storage_(storage),
      state_(state),
      queue_(queue) {
  for (const RoutineInfo* each = &description_.step_routine(); each != nullptr; each = each->in_full)
    course_for(*each, true, decomposition.time_block() > 1 ? decomposition.time_block() : 0);
}

Routines::Course& Routines::course_for(const RoutineInfo& routine, bool repeats, int steps) {
  if (const auto known = courses_.find({&routine, steps}); known != courses_.end()) return known->second;
  Course course{&routine, steps};
  for (const std::vector<Move>& moves : decomposition_.plan_of(routine, repeats, steps).turns) {
    std::vector<Action>& turn = course.turns.emplace_back();
    bool is_travelling = false;
    for (const Move& move : moves) {
      turn.push_back(prepared(course, move, is_travelling));
      if (move.kind == Move::Kind::Exchange || move.kind == Move::Kind::Pass)
        is_travelling = move.kind == Move::Kind::Exchange && move.overlaps;
    }
  }
  return courses_.emplace(std::pair(&routine, steps), std::move(course)).first->second;
}

Routines::Action Routines::prepared(const Course& course, Move move, bool is_travelling) {
  Action action;
  const auto boxes = [&](runtime::Zone zone) {
    return border_boxes(decomposition_.subdomain(), description_.margins, move.region, zone);
  };
  if (move.kind == Move::Kind::Exchange) {
    action.exchange = std::make_unique<HaloExchange>(move.halos, decomposition_.subdomain(), *network_,
                                                     storage_, queue_, halo_stream_.get());
  } else if (move.kind == Move::Kind::Pass) {
    action.pass = plan_pass(decomposition_, *course.routine, move, std::max(course.steps, 1));
    const MarchInfo* fused = action.pass.fused;
    queue_.resident_blocks(fused != nullptr ? *fused : *course.routine->tasks[move.first].kernel->march);
    if (fused != nullptr) std::ignore = storage_.spares_for(fused->writes);
  } else if (move.kind == Move::Kind::Borders || move.kind == Move::Kind::Refill) {
    action.boxes = boxes(is_travelling ? runtime::Zone::Core : runtime::Zone::All);
    if (is_travelling) action.rim_boxes = boxes(runtime::Zone::Rim);
  }
  action.move = std::move(move);
  return action;
}

void Routines::lap(int part) {
  if (!timer.is_on()) return;
  queue_.flush();
  check(cudaStreamSynchronize(queue_.stream()));
  timer.lap(part);
}

void Routines::agree_on_failure() {
  if (!std::exchange(may_have_failed_alone_, false) || network_ == nullptr) return;
  queue_.pull();
  state_.agree_on_failure(*network_);
  queue_.push();
}

void Routines::evaluate(const RoutineInfo& routine, int first, int last, int slot) {
  for (int task = first; task <= last; ++task) {
    if (!routine.tasks[task].evaluates()) continue;
    agree_on_failure();
    queue_.add_scalar_task({routine.tasks[task].scalar_task, 0, state_.uniforms(slot)});
  }
}

void Routines::run_fills(const RoutineInfo& routine, const Move& move, const Boxes& boxes, int slot,
                         int depth) {
  if (move.kind == Move::Kind::Borders) {
    for (int task = move.first; task <= move.last; ++task)
      queue_.add_border_work(routine.tasks[task], boxes, state_.uniforms(slot + move.step));
    may_have_failed_alone_ = may_have_failed_alone_ || routine.may_fail;
    return;
  }
  char* uniforms = state_.uniforms(decomposition_.time_block() + depth);
  for (const Task& task : description_.refill_routine().tasks) {
    if (task.evaluates()) queue_.add_scalar_task({task.scalar_task, 0, uniforms});
    if (task.fill != nullptr) queue_.add_border_work(task, boxes, uniforms);
  }
}

void Routines::march(const MarchInfo& info, const std::vector<int>& writes, const Boxes& boxes, int slot) {
  std::vector<char*> origins;
  for (const int array : info.reads) origins.push_back(storage_.origins[array]);
  for (const int array : writes) origins.push_back(storage_.origins[array]);
  if (origins.empty()) origins.push_back(nullptr);  // a kernel's list of them cannot be empty
  queue_.add_march(info, origins, boxes, state_.uniforms(slot));
}

void Routines::run_rim_tasks(const RoutineInfo& routine, const Pass& pass, int slot) {
  for (const auto& [task, step, boxes] : pass.rim_tasks) {
    if (task == nullptr) {
      storage_.rename(routine.renaming);
    } else if (task->kernel == nullptr) {
      queue_.add_border_work(*task, boxes, state_.uniforms(slot + step));
    } else {
      const MarchInfo& plain = *task->kernel->march;
      march(plain, own_writes(plain), pass.fused == nullptr ? outside(boxes, pass.early) : boxes,
            slot + step);
    }
  }
}

/// `exchange` is still travelling, unless it is null.
void Routines::run_pass(const Course& course, const Action* exchange, const Action& action, int slot,
                        int depth) {
  const RoutineInfo& routine = *course.routine;
  const Pass& pass = action.pass;
  // A reduction ends its pass, so these need only what earlier passes gave.
  if (course.steps == 0) evaluate(routine, action.move.first, action.move.last, slot);
  // The rim's tasks overwrite what a fused march reads, so it goes first, and writes to spares.
  const MarchInfo& first = pass.fused != nullptr ? *pass.fused : *pass.rim_tasks[0].task->kernel->march;
  const std::vector<int> writes =
      pass.fused != nullptr ? storage_.spares_for(first.writes) : own_writes(first);
  march(first, writes, inside(pass.fused != nullptr ? pass.interior : pass.rim_tasks[0].boxes, pass.early),
        slot);
  const int part = timer.part_of(routine.tasks[action.move.first].kernel);
  if (exchange != nullptr) {
    lap(part);
    exchange->exchange->finish();
    lap(PARAISO_EXCHANGES);
  }
  for (const Action* between = exchange; between != nullptr && between != &action; ++between) {
    if (!between->rim_boxes.empty()) run_fills(routine, between->move, between->rim_boxes, slot, depth);
  }
  if (pass.fused != nullptr) march(first, writes, outside(pass.interior, pass.early), slot);
  run_rim_tasks(routine, pass, slot);
  for (int each = 0; pass.fused != nullptr && each < first.writes.size(); ++each) {
    queue_.add_border_work({.from = first.writes[each], .to = writes[each]}, pass.rim, nullptr);
    std::swap(storage_.origins[first.writes[each]], storage_.origins[writes[each]]);
  }
  lap(part);

  if (const KernelInfo& last = *routine.tasks[action.move.last].kernel; last.totals != nullptr) {
    if (network_ != nullptr) state_.combine_totals(*last.totals, *network_);
    queue_.add_scalar_task({last.march->conclusion, 0, state_.uniforms(slot)});
    lap(network_ != nullptr ? PARAISO_EXCHANGES : part);
  }
  may_have_failed_alone_ = may_have_failed_alone_ || routine.may_fail;
}

void Routines::take_turn(Course& course, int slot, int depth) {
  const RoutineInfo& routine = *course.routine;
  const Action* travelling = nullptr;
  for (const Action& action :
       course.turns[std::exchange(course.next_turn, (course.next_turn + 1) % course.turns.size())]) {
    const Move& move = action.move;
    switch (move.kind) {
      case Move::Kind::Uniforms:
        evaluate(routine, move.first, move.last, slot);
        lap(PARAISO_OTHER_WORK);
        break;
      case Move::Kind::Loop: repeat(*routine.tasks[move.first].repeat, depth); break;
      case Move::Kind::Refill:
      case Move::Kind::Borders:
        run_fills(routine, move, action.boxes, slot, depth);
        lap(PARAISO_BOUNDARIES);
        break;
      case Move::Kind::Pass: run_pass(course, std::exchange(travelling, nullptr), action, slot, depth); break;
      case Move::Kind::Exchange:
        action.exchange->start();
        if (!move.overlaps) action.exchange->finish();
        lap(PARAISO_EXCHANGES);
        travelling = move.overlaps ? &action : nullptr;
    }
  }
  agree_on_failure();
  storage_.rename(routine.renaming);
}

/// The host must know the condition, so it waits for each pass.
void Routines::repeat(const runtime::RepeatInfo& loop, int depth) {
  Course& course = course_for(*loop.body, in_step_, 0);
  course.next_turn = 0;
  const Solver& solver = state_.host();
  for (Index passes = 0;; ++passes) {
    queue_.pull();
    if (solver.halted != 0 || state_.on_host(solver.uniform_fields)[loop.condition].integer == 0) return;
    if (passes == solver.max_passes ||
        runtime::failure_rank(solver.step_count, loop.site) >= static_cast<Index>(solver.first_failure))
      return queue_.add_scalar_task({ScalarTask::Fail, loop.site, nullptr});
    take_turn(course, decomposition_.time_block() + depth, depth + 1);
  }
}

void Routines::run(const RoutineInfo& routine) {
  in_step_ = description_.is_step(routine);
  Course& course = course_for(routine, in_step_, 0);
  if (in_step_ && std::exchange(stepping_, &course) != &course) course.next_turn = 0;
  take_turn(course, 0, 0);
}

void Routines::prepare_to_step() {
  run(description_.refill_routine());
  stepping_ = nullptr;
}

void Routines::evaluate_step(int slot) {
  evaluate(description_.step_routine(), 0, description_.step_routine().tasks.size() - 1, slot);
}

void Routines::sweep_steps(int count) {
  Course& course = course_for(description_.step_routine(), true, count);
  if (std::exchange(stepping_, &course) != &course) course.next_turn = 0;
  take_turn(course, 0, 0);
}

}  // namespace paraiso::device
