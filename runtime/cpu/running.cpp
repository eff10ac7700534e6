// Runs a solver's routines, move by move. Every rank takes the same way through here.
#include <algorithm>
#include <utility>

#include "runtime/cpu/border_work.hpp"
#include "runtime/cpu/instance.hpp"
#include "runtime/exec/failure_order.hpp"

namespace paraiso::runtime {

void Instance::agree_on_failure() {
  const paraiso_network* network = settings_.network;
  if (!std::exchange(may_have_failed_alone_, false) || network == nullptr) return;
  RankedFailure first{first_failure, failure};
  first.agree(*network);
  first_failure = first.rank;
  failure = first.failure;
  timer.lap(PARAISO_EXCHANGES);
}

void Instance::evaluate(const RoutineInfo& routine, int first, int last, int slot) {
  for (int task = first; task <= last; ++task) {
    if (routine.tasks[task].evaluate == nullptr) continue;
    agree_on_failure();
    routine.tasks[task].evaluate(*this, uniforms(slot));
  }
  timer.lap(PARAISO_OTHER_WORK);
}

void Instance::run_fills(const RoutineInfo& routine, const Move& move, const std::vector<Region>& boxes,
                         int slot, int depth) {
  if (move.kind == Move::Kind::Borders) {
    run_borders(grid_, &routine.tasks[move.first], &routine.tasks[move.last], boxes,
                uniforms(slot + move.step));
    may_have_failed_alone_ = may_have_failed_alone_ || routine.may_fail;
    return;
  }
  for (const Task& task : kDescription.refill_routine().tasks) {
    if (task.evaluate != nullptr) task.evaluate(*this, uniforms(decomposition_.time_block() + depth));
    if (task.fill != nullptr)
      run_borders(grid_, &task, &task, boxes, uniforms(decomposition_.time_block() + depth));
  }
}

/// `exchange` is still travelling, unless it is null.
void Instance::run_pass(const Course& course, const Action* exchange, const Action& pass, int slot,
                        int depth) {
  // A reduction ends its pass, so these need only what earlier passes gave.
  if (course.steps == 0) evaluate(*course.routine, pass.move.first, pass.move.last, slot);
  pass.sweep->start(uniforms(slot), exchange == nullptr ? nullptr : exchange->exchange.get());
  const int part = timer.part_of(course.routine->tasks[pass.move.first].kernel);
  if (exchange != nullptr) {
    timer.lap(part);
    exchange->exchange->finish();
    timer.lap(PARAISO_EXCHANGES);
    for (const Action* between = exchange; between != &pass; ++between) {
      if (!between->rim_boxes.empty())
        run_fills(*course.routine, between->move, between->rim_boxes, slot, depth);
    }
    timer.lap(PARAISO_BOUNDARIES);
  }
  pass.sweep->run_rest(uniforms(slot));
  timer.lap(part);
  pass.sweep->finish(uniforms(slot));
  timer.lap(settings_.network != nullptr ? PARAISO_EXCHANGES : part);
  may_have_failed_alone_ = may_have_failed_alone_ || course.routine->may_fail;
}

void Instance::take_turn(Course& course, int slot, int depth) {
  const RoutineInfo& routine = *course.routine;
  Turn& turn = course.turns[course.next_turn];
  if (!turn.is_prepared) prepare(course, turn);
  course.next_turn = (course.next_turn + 1) % course.turns.size();
  const Action* travelling = nullptr;
  for (const Action& action : turn.actions) {
    const Move& move = action.move;
    switch (move.kind) {
      case Move::Kind::Uniforms: evaluate(routine, move.first, move.last, slot); break;
      case Move::Kind::Loop: repeat(*routine.tasks[move.first].repeat, depth); break;
      case Move::Kind::Refill:
      case Move::Kind::Borders:
        run_fills(routine, move, action.boxes, slot, depth);
        timer.lap(PARAISO_BOUNDARIES);
        break;
      case Move::Kind::Pass: run_pass(course, std::exchange(travelling, nullptr), action, slot, depth); break;
      case Move::Kind::Exchange:
        action.exchange->start();
        if (!move.overlaps) action.exchange->finish();
        timer.lap(PARAISO_EXCHANGES);
        travelling = move.overlaps ? &action : nullptr;
    }
  }
  agree_on_failure();
  arrays_.rename(routine.renaming.begin(), routine.renaming.size());
}

void Instance::repeat(const RepeatInfo& loop, int depth) {
  Course& course = course_for(*loop.body, in_step_, 0);
  course.next_turn = 0;
  const std::int64_t& goes_on = uniform_fields[loop.condition].integer;
  for (Index passes = 0; goes_on != 0 && allows(passes, step_count, loop.site); ++passes)
    take_turn(course, decomposition_.time_block() + depth, depth + 1);
  if (goes_on != 0) fail(step_count, loop.site);
}

void Instance::run(const RoutineInfo& routine) {
  in_step_ = kDescription.is_step(routine);
  Course& course = course_for(routine, in_step_, 0);
  if (in_step_ && std::exchange(stepping_, &course) != &course) course.next_turn = 0;
  take_turn(course, 0, 0);
}

bool Instance::try_guess(const RoutineInfo& guess) {
  run(guess);
  // A failure may have come of a wrong guess. If not, the step in full meets it again.
  if (results[guess.result_count - 1].integer == 0 && first_failure == kNoFailure) return true;
  first_failure = kNoFailure;
  std::vector<int> back(guess.renaming.size());
  for (int array = 0; array < guess.renaming.size(); ++array) back[guess.renaming[array]] = array;
  arrays_.rename(back.data(), guess.renaming.size());
  return false;
}

void Instance::take_step() {
  const RoutineInfo& step = kDescription.step_routine();
  if (step.in_full == nullptr) return run(step);
  if (guesses_.wait() == 0 && !try_guess(step)) guesses_.note_wrong_guess();
  if (guesses_.wait() > 0) run(*step.in_full);
  guesses_.note_steps(1);
}

void Instance::prepare_to_step() {
  run(kDescription.refill_routine());
  stepping_ = nullptr;
}

void Instance::evaluate_step(int slot) {
  evaluate(kDescription.step_routine(), 0, kDescription.step_routine().tasks.size() - 1, slot);
}

void Instance::sweep_steps(int count) {
  const RoutineInfo& step = kDescription.step_routine();
  if (step.ensemble == nullptr) {
    Course& course = course_for(step, true, count);
    if (std::exchange(stepping_, &course) != &course) course.next_turn = 0;
    return take_turn(course, 0, 0);
  }
  steps_at_once = count;
  const Sweep& sweep = sweep_for({step.ensemble}, {});
  sweep.run_rest(uniforms(0));
  timer.lap(PARAISO_FIRST_KERNEL);
  may_have_failed_alone_ = step.may_fail;
  agree_on_failure();
}

}  // namespace paraiso::runtime
