// The calls that create and advance a solver.
#include <chrono>
#include <cmath>

#include "state.hpp"

#ifdef MYSOLVER_MPI
#include "runtime/mpi/mpi_network.hpp"
#endif

using namespace paraiso::library;  // NOLINT(google-build-using-namespace): C functions cannot be in it

namespace {

std::vector<Index> counts_of_points(const mysolver_solver& solver) {
  std::vector<Index> counts;
  for (const int component : catalogue().counted) {
    paraiso_box box{};
    check(solver, paraiso_own_box(solver.core.get(), component, &box));
    counts.push_back(box.end[0]);
  }
  return counts;
}

void initialize(mysolver_solver& solver) {
  paraiso_set_clock(solver.core.get(), {});
  solver.is_checked = false;
  check(solver, paraiso_run_block(solver.core.get(), catalogue().initial_block, nullptr, 0));
  solver.is_fresh = true;
  solver.counts = counts_of_points(solver);
  if (solver.records_probes) restart_probes(solver);
}

mysolver_status create(const mysolver_settings* settings, mysolver_solver** result,
                       const std::function<void(mysolver_solver&)>& connect) {
  return guarded([&] {
    required(result) = nullptr;
    const mysolver_settings given = settings != nullptr ? *settings : mysolver_settings{};
    auto solver = std::make_unique<mysolver_solver>();
    connect(*solver);
    set_up(*solver, given);
    if (given.defer_initial == 0) initialize(*solver);
    *result = solver.release();
  });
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

#ifdef MYSOLVER_MPI
bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

void connect_to(MPI_Comm ranks, mysolver_solver& solver) {
  if (!mpi_is_running() || ranks == MPI_COMM_NULL) refuse("MPI is not running, or the communicator is null");
  MPI_Comm_size(ranks, &solver.ranks);
  if (solver.ranks == 1) return;
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &solver.ranks_on_node);
  MPI_Comm_free(&node);
  const auto owner = std::make_shared<paraiso::runtime::MpiNetwork>(ranks);
  solver.network = {owner, &owner->network()};
}
#endif

}  // namespace

#ifdef MYSOLVER_MPI
mysolver_status mysolver_create(const mysolver_settings* settings, mysolver_solver** solver) {
  return mpi_is_running() ? mysolver_create_on(MPI_COMM_WORLD, settings, solver)
                          : create(settings, solver, [](mysolver_solver&) {});
}

mysolver_status mysolver_create_on(MPI_Comm ranks, const mysolver_settings* settings,
                                   mysolver_solver** solver) {
  return create(settings, solver, [&](mysolver_solver& fresh) { connect_to(ranks, fresh); });
}

mysolver_status mysolver_create_on_handle(int ranks, const mysolver_settings* settings,
                                          mysolver_solver** solver) {
  return mysolver_create_on(mpi_is_running() ? MPI_Comm_f2c(ranks) : MPI_COMM_NULL, settings, solver);
}
#else
mysolver_status mysolver_create(const mysolver_settings* settings, mysolver_solver** solver) {
  return create(settings, solver, [](mysolver_solver&) {});
}

mysolver_status mysolver_create_on_handle(int /*ranks*/, const mysolver_settings* settings,
                                          mysolver_solver** solver) {
  return create(settings, solver, [](mysolver_solver&) {
    refuse("this build lacks MPI; configure it with -DMYSOLVER_MPI=ON");
  });
}
#endif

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
