// The calls that create and advance a solver.
#include <chrono>
#include <cmath>

#include "state.hpp"

using namespace paraiso::library;  // NOLINT(google-build-using-namespace): C functions cannot be in it

namespace {

std::vector<Index> counts_of_points(const mysolver_solver& solver) {
  std::vector<Index> counts;
  for (const int component : solver.recipe->counted) counts.push_back(own_box(solver, component).end[0]);
  return counts;
}

void initialize(mysolver_solver& solver) {
  paraiso_set_clock(solver.core.get(), {.time = solver.course.start});
  solver.is_checked = false;
  check(solver, paraiso_run_block(solver.core.get(), solver.recipe->initial_block, nullptr, 0));
  solver.is_fresh = true;
  solver.counts = counts_of_points(solver);
  if (solver.records_probes) restart_probes(solver);
}

paraiso_scalar result_of(mysolver_solver& solver, int block) {
  paraiso_scalar result{};
  refresh(solver);
  check(solver, paraiso_run_block(solver.core.get(), block, &result, 1));
  return result;
}

void advance(mysolver_solver& solver, Index steps, double until) {
  if (!solver.is_fresh && !solver.counts.empty() && solver.counts != counts_of_points(solver))
    refuse("a set has another number of points now, so initialize must place them first");
  refresh(solver);
  if (!solver.is_checked) run_checks(solver);
  solver.is_checked = true;
  const paraiso_status status = step_and_read(solver, steps, until);
  if (status == PARAISO_BAD_TIME_STEP) blame_time_step(solver);
  check(solver, status);
}

/// The slowest rank's, so that all go on alike.
double agreed(const mysolver_solver& solver, double seconds) {
  const auto keep_longer = [](void* into, const void* from) {
    *static_cast<double*>(into) = std::max(*static_cast<double*>(into), *static_cast<const double*>(from));
  };
  if (solver.network) solver.network->combine(solver.network->context, &seconds, sizeof seconds, keep_longer);
  return seconds;
}

/// Takes as many of the steps as need about a tenth of a second, and gives how many are left.
Index advance_briefly(mysolver_solver& solver, Index steps, double until) {
  constexpr double kMoment = 0.1;
  const Index whole_batch = solver.batch * solver.settings.time_block;
  const Index asked = std::min(steps, whole_batch);
  const paraiso_clock before = paraiso_get_clock(solver.core.get());
  const auto start = std::chrono::steady_clock::now();
  advance(solver, asked, until);
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  const paraiso_clock after = paraiso_get_clock(solver.core.get());
  const Index taken = after.step_count - before.step_count;
  if (taken == whole_batch) {
    const double seconds = agreed(solver, took.count());
    if (seconds < kMoment / 2) solver.batch *= 2;
    if (seconds > 2 * kMoment && solver.batch > 1) solver.batch /= 2;
  }
  const bool has_stalled = std::isfinite(until) && taken > 0 && after.time == before.time;
  const bool is_doubtful = !(after.next_time_step > 0 && std::isfinite(after.next_time_step));
  const Index left = taken < asked ? 0 : steps - taken;
  // Steps may be asked for one at a time, so then the checks wait for a sign that costs nothing.
  if (has_stalled || (left == 0 && (std::isfinite(until) || is_doubtful))) run_checks(solver);
  if (has_stalled)
    throw Failure{MYSOLVER_RUN_FAILED, "the time step has become too small to advance the time"};
  return left;
}

bool has_ended(mysolver_solver& solver) {
  const paraiso_clock clock = paraiso_get_clock(solver.core.get());
  const Course& course = solver.course;
  if (clock.step_count >= course.steps || clock.time >= course.until) return true;
  if (course.continue_block < 0 && course.steps == INT64_MAX && std::isinf(course.until))
    refuse("the recipe has no 'run' that says when to stop");
  return course.continue_block >= 0 && result_of(solver, course.continue_block).integer == 0;
}

}  // namespace

mysolver_status paraiso::library::create(const mysolver_settings* settings, mysolver_solver** result,
                                         const std::function<void(mysolver_solver&)>& prepare) {
  return guarded([&] {
    required(result) = nullptr;
    const mysolver_settings given = settings != nullptr ? *settings : mysolver_settings{};
    auto solver = std::make_unique<mysolver_solver>();
    prepare(*solver);
    set_up(*solver, given);
    if (given.defer_initial == 0) initialize(*solver);
    *result = solver.release();
  });
}

void mysolver_destroy(mysolver_solver* solver) { delete solver; }

mysolver_status mysolver_initialize(mysolver_solver* solver) {
  return guarded([&] { initialize(required(solver)); });
}

mysolver_status mysolver_advance_briefly(mysolver_solver* solver, int64_t* steps, double time) {
  return guarded([&] {
    if (required(steps) < 0) refuse("the count of steps is negative");
    if (std::isnan(time)) refuse("the time to advance to is not a number");
    *steps = advance_briefly(required(solver), *steps, time);
  });
}

mysolver_status mysolver_step(mysolver_solver* solver, int64_t steps) {
  mysolver_status status = MYSOLVER_OK;
  do {
    status = mysolver_advance_briefly(solver, &steps, HUGE_VAL);
  } while (status == MYSOLVER_OK && steps > 0);
  return status;
}

mysolver_status mysolver_advance_to(mysolver_solver* solver, double time) {
  return guarded([&] {
    if (!std::isfinite(time)) refuse("the time to advance to is not finite");
    for (Index left = INT64_MAX; left > 0;) left = advance_briefly(required(solver), left, time);
  });
}

mysolver_status mysolver_next_time_step(mysolver_solver* solver, double* time_step) {
  return guarded(
      [&] { required(time_step) = result_of(*solver, required(solver).recipe->time_step_block).real; });
}

mysolver_status mysolver_step_at_most(mysolver_solver* solver, double longest) {
  return guarded([&] {
    if (!(longest > 0)) refuse("the longest step must be positive");
    const bool shortens = required(solver).recipe->shortens_last_step;
    if (!shortens && result_of(*solver, solver->recipe->time_step_block).real > longest)
      refuse("the step would be longer than that, and only a recipe with 'equations' can shorten one");
    advance(*solver, 1, shortens ? mysolver_time(solver) + longest : HUGE_VAL);
  });
}

mysolver_status mysolver_run_briefly(mysolver_solver* solver, int64_t* steps, int* is_over) {
  return guarded([&] {
    if (required(steps) < 0) refuse("the count of steps is negative");
    required(is_over) = has_ended(required(solver)) ? 1 : 0;
    if (*is_over != 0) return;
    const Course& course = solver->course;
    const paraiso_clock before = paraiso_get_clock(solver->core.get());
    const auto landing = std::upper_bound(course.landings.begin(), course.landings.end(), before.time);
    advance_briefly(
        *solver,
        std::min({*steps, course.steps - before.step_count, course.continue_block < 0 ? INT64_MAX : 1}),
        landing == course.landings.end() ? course.until : std::min(*landing, course.until));
    const paraiso_clock after = paraiso_get_clock(solver->core.get());
    const bool stands_still =
        *steps > 0 && after.step_count == before.step_count && after.time == before.time;
    *steps -= after.step_count - before.step_count;
    *is_over = stands_still || has_ended(*solver) ? 1 : 0;
  });
}

const char* mysolver_backend(const mysolver_solver* solver) {
  return solver == nullptr ? "" : solver->settings.on_gpu != 0 ? "cuda" : "openmp";
}

double mysolver_time(const mysolver_solver* solver) {
  return solver == nullptr ? NAN : paraiso_get_clock(solver->core.get()).time;
}

int64_t mysolver_step_count(const mysolver_solver* solver) {
  return solver == nullptr ? -1 : paraiso_get_clock(solver->core.get()).step_count;
}

mysolver_status mysolver_set_clock(mysolver_solver* solver, double time, int64_t step_count) {
  return guarded([&] {
    if (!std::isfinite(time) || step_count < 0)
      refuse("the time is not finite, or the count of steps is negative");
    paraiso_set_clock(required(solver).core.get(), {.time = time, .step_count = step_count});
    solver->is_fresh = false;
  });
}
