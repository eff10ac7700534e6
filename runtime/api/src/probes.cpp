// The record of what the recipe's probes read.
#include "state.hpp"

namespace paraiso::library {
namespace {

using runtime::TraceRow;

void read_now(mysolver_solver& solver) {
  const Probes& probes = solver.recipe->probes;
  std::vector<TraceRow> rows;
  check(solver, paraiso_run_block(solver.core.get(), probes.block, nullptr, 0));
  check(solver, paraiso_take_traces(solver.core.get(), runtime::add_trace_row, &rows));
  for (TraceRow& row : rows) {
    if (!solver.traces.empty() && solver.traces[0].values.size() != row.values.size()) {
      solver.traces.clear();
      solver.even_times = runtime::EvenTimes(probes.resample);
    }
    if (probes.resample > 0) {
      for (TraceRow& even : solver.even_times->rows_up_to(row)) solver.traces.push_back(std::move(even));
    } else if (probes.steps == 0 || row.step % probes.steps == 0) {
      solver.traces.push_back(std::move(row));
    }
  }
}

Index points_in(const mysolver_solver& solver) {
  return solver.traces.empty()
             ? 0
             : std::ssize(solver.traces[0].values) / (solver.recipe->probes.traces.back().slots.back() + 1);
}

}  // namespace

void restart_probes(mysolver_solver& solver) {
  solver.traces.clear();
  solver.even_times.emplace(solver.recipe->probes.resample);
  paraiso_keep_traces(solver.core.get(), 1);
  read_now(solver);
}

paraiso_status step_and_read(mysolver_solver& solver, Index steps, double until) {
  const Probes& probes = solver.recipe->probes;
  const bool stops = solver.records_probes && !probes.are_in_step;
  for (;;) {
    const paraiso_clock before = paraiso_get_clock(solver.core.get());
    const Index due = stops && probes.steps > 0 ? probes.steps - before.step_count % probes.steps : INT64_MAX;
    const double pause =
        stops && probes.interval > 0 ? runtime::next_multiple_after(before.time, probes.interval) : HUGE_VAL;
    const paraiso_status status = paraiso_step(solver.core.get(), std::min(steps, due), until,
                                               solver.recipe->shortens_last_step ? 1 : 0, pause);
    if (status != PARAISO_OK || !solver.records_probes) return status;
    const paraiso_clock after = paraiso_get_clock(solver.core.get());
    const Index taken = after.step_count - before.step_count;
    if (!stops || taken == due || after.time >= pause) read_now(solver);
    steps -= taken;
    if (taken == 0 || steps == 0) return status;
  }
}

mysolver_array array_of_trace(const mysolver_solver& solver, const Quantity& trace) {
  if (!solver.records_probes) refuse("'" + trace.name + "' is not being recorded; call record_probes first");
  mysolver_array array{.count = 1,
                       .shape = {std::ssize(solver.traces)},
                       .rank = 1,
                       .is_complex = trace.is_complex ? 1 : 0,
                       .type = trace.type};
  if (!trace.slots.empty()) array.shape[array.rank++] = points_in(solver);
  for (const Index length : trace.shape) array.shape[array.rank++] = length;
  for (int each = 0; each < array.rank; ++each) array.count *= array.shape[each];
  return array;
}

std::vector<double> values_of_trace(const mysolver_solver& solver, const Quantity& trace) {
  const Index points = points_in(solver);
  std::vector<double> values;
  for (const TraceRow& row : solver.traces) {
    if (trace.slots.empty())
      values.push_back(trace.type == MYSOLVER_INT ? static_cast<double>(row.step) : row.time);
    for (Index point = 0; point < points; ++point) {
      for (const int slot : trace.slots) values.push_back(row.values[slot * points + point]);
    }
  }
  return values;
}

}  // namespace paraiso::library

int mysolver_has_probes(const mysolver_solver* solver) {
  return solver != nullptr && solver->recipe->probes.block >= 0 ? 1 : 0;
}

mysolver_status mysolver_record_probes(mysolver_solver* solver) {
  using namespace paraiso::library;  // NOLINT(google-build-using-namespace): C functions cannot be in it
  return guarded([&] {
    if (required(solver).recipe->probes.block < 0) refuse("the recipe has no 'probes'");
    refresh(required(solver));
    solver->records_probes = true;
    restart_probes(*solver);
  });
}
