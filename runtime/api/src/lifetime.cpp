// The calls that create and advance a solver.
#include <cmath>

#include "state.hpp"

#ifdef MYSOLVER_MPI
#include "runtime/mpi/mpi_network.hpp"
#endif

using namespace paraiso::library;  // NOLINT(google-build-using-namespace): C functions cannot be in it

namespace {

void initialize(mysolver_solver& solver) {
  paraiso_set_clock(solver.core.get(), {});
  solver.is_checked = false;
  check(solver, paraiso_run_block(solver.core.get(), catalogue().initial_block, nullptr, 0));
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
  if (!solver.is_checked) run_checks(solver);
  solver.is_checked = true;
  const paraiso_status status =
      paraiso_step(solver.core.get(), steps, until, catalogue().shortens_last_step ? 1 : 0, HUGE_VAL);
  if (status == PARAISO_BAD_TIME_STEP) blame_time_step(solver);
  check(solver, status);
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

mysolver_status mysolver_step(mysolver_solver* solver, int64_t steps) {
  return guarded([&] {
    steps < 0 ? refuse("the count of steps is negative") : advance(required(solver), steps, HUGE_VAL);
    // Steps may be asked for one at a time, so the checks wait for a sign that costs nothing.
    const double next = paraiso_get_clock(solver->core.get()).next_time_step;
    if (!(next > 0 && std::isfinite(next))) run_checks(*solver);
  });
}

mysolver_status mysolver_advance_to(mysolver_solver* solver, double time) {
  constexpr Index kBatch = 1 << 12;
  return guarded([&] {
    if (!std::isfinite(time)) refuse("the time to advance to is not finite");
    for (Index next = mysolver_step_count(solver); next == mysolver_step_count(solver); next += kBatch) {
      const double before = mysolver_time(solver);
      advance(required(solver), kBatch, time);
      if (mysolver_step_count(solver) > next && mysolver_time(solver) == before) {
        run_checks(*solver);
        throw Failure{MYSOLVER_RUN_FAILED, "the time step has become too small to advance the time"};
      }
    }
    run_checks(*solver);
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
  });
}
