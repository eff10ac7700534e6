#include "runtime/interface.h"

#include <cstdio>
#include <new>

#include "runtime/exec/executor.hpp"
#include "runtime/math/subnormals.hpp"

struct paraiso_solver : paraiso::runtime::Executor {  // NOLINT(readability-identifier-naming): C's name
  using Executor::Executor;
};

namespace paraiso::runtime {
namespace {

thread_local std::array<char, 600> message;

paraiso_status fail(paraiso_status status, const char* text) {
  std::snprintf(message.data(), message.size(), "%s", text);
  return status;
}

/// What the host computes for a GPU is as the GPU would have it.
bool flushes_subnormals(const paraiso_solver* solver) {
  return solver->description().flush_subnormals && solver->grid().settings().on_gpu == 0;
}

bool is_component(const paraiso_solver* solver, int component) {
  return component >= 0 && component < solver->description().components.size();
}

Region own_box(const paraiso_solver* solver, int component) {
  const ComponentInfo& info = solver->description().components[component];
  const Decomposition& grid = solver->grid();
  if (info.points >= 0) return {{}, {solver->point_count(component), 1, 1}};
  if (!info.uniform && info.profile < 0) return grid.own_entries(info.extra);
  Region box{{}, {1, 1, 1}};
  for (int axis = 0; axis < 3 && !info.uniform; ++axis) {
    if ((solver->description().profiles[info.profile].axes >> axis & 1) != 0)
      box.end[axis] = grid.cells(axis) + info.extra[axis];
  }
  return box;
}

void require_box(const paraiso_solver* solver, int component, const Region& box) {
  const Refusal refusal{PARAISO_BAD_ARGUMENT, "no such component, or a box outside it"};
  if (!is_component(solver, component)) throw Refusal(refusal);
  const Region own = own_box(solver, component);
  for (int axis = 0; axis < 3; ++axis) {
    if (box.begin[axis] < own.begin[axis] || box.begin[axis] > box.end[axis] || box.end[axis] > own.end[axis])
      throw Refusal(refusal);
  }
}

Table table_of_shape(const paraiso_solver* solver, int number, const Index* shape) {
  const Refusal refusal{PARAISO_BAD_ARGUMENT, "no such table, or a shape that is empty or too large"};
  if (number < 0 || number >= solver->description().tables.size()) throw Refusal(refusal);
  Table table{.extents = {1, 1, 1}};
  for (int subscript = 0; subscript < solver->description().tables[number].rank; ++subscript) {
    const Index length = table.shape[subscript] = shape[subscript];
    if (length < 1 || length > INT32_MAX / table.count()) throw Refusal(refusal);
    table.extents[std::min(subscript, 2)] *= length;
  }
  return table;
}

std::unique_ptr<Engine> make_engine(const Decomposition& grid) {
  const bool on_gpu = grid.settings().on_gpu != 0;
#ifndef PARAISO_WITHOUT_CPU
  if (!on_gpu) return make_cpu_engine(grid);
#endif
#ifdef PARAISO_WITH_GPU
  if (on_gpu) return make_gpu_engine(grid);
#endif
  throw Refusal{PARAISO_NO_DEVICE,
                on_gpu ? "this solver was built without CUDA" : "this solver was built without OpenMP"};
}

/// A library with both back ends has a description for each, since their plans differ.
const Description& description_for([[maybe_unused]] const paraiso_settings& settings) {
#if defined(PARAISO_WITHOUT_CPU)
  return device::kDescription;
#elif defined(PARAISO_WITH_GPU)
  return settings.on_gpu != 0 ? device::kDescription : kDescription;
#else
  return kDescription;
#endif
}

/// Turns what `work` throws into a status.
template <class Work>
paraiso_status guarded([[maybe_unused]] const paraiso_settings& settings, const Work& work) {
#ifdef PARAISO_WITH_GPU
  const int gpu = settings.on_gpu != 0 && settings.keeps_callers_gpu != 0 ? current_gpu() : -1;
  const auto restore = [](const int* callers) { restore_gpu(*callers); };
  const std::unique_ptr<const int, decltype(restore)> restores(gpu >= 0 ? &gpu : nullptr, restore);
#endif
  try {
    work();
    return PARAISO_OK;
  } catch (const Refusal& refusal) {
    return fail(refusal.status, refusal.message.c_str());
  } catch (const std::bad_alloc&) {
    return fail(PARAISO_NO_MEMORY, "out of memory");
  }
}

/// The same for work that runs the recipe's code, which has its own floating-point mode and may fail.
template <class Work>
paraiso_status checked(const paraiso_solver* solver, const Work& work) {
  const math::SubnormalMode mode(flushes_subnormals(solver));
  const paraiso_status status = guarded(solver->grid().settings(), work);
  if (solver->failure().rank == kNoFailure) return status;
  return fail(PARAISO_FAILED, "an assertion is false, or a loop took too many passes");
}

}  // namespace
}  // namespace paraiso::runtime

using namespace paraiso::runtime;  // NOLINT(google-build-using-namespace): C functions cannot be in it

const char* paraiso_message() { return message.data(); }

paraiso_status paraiso_create(const paraiso_settings* settings, paraiso_solver** solver) {
  *solver = nullptr;
  return guarded(*settings, [&] {
    auto made = std::make_unique<paraiso_solver>(description_for(*settings), *settings, make_engine);
    const std::array<Index, 8> ones = {1, 1, 1, 1, 1, 1, 1, 1};
    const double zero = 0;
    for (int number = 0; number < made->description().tables.size(); ++number)
      made->set_table(number, table_of_shape(made.get(), number, ones.data()), &zero);
    *solver = made.release();
  });
}

void paraiso_destroy(paraiso_solver* solver) { delete solver; }

paraiso_status paraiso_set_parameter(paraiso_solver* solver, int number, paraiso_scalar value) {
  if (number < 0 || number >= solver->description().parameter_count)
    return fail(PARAISO_BAD_ARGUMENT, "no such parameter");
  return guarded(solver->grid().settings(), [&] { solver->set_parameter(number, value); });
}

paraiso_status paraiso_set_table(paraiso_solver* solver, int number, const int64_t* shape,
                                 const double* values) {
  const paraiso::math::SubnormalMode mode(flushes_subnormals(solver));
  return guarded(solver->grid().settings(),
                 [&] { solver->set_table(number, table_of_shape(solver, number, shape), values); });
}

paraiso_status paraiso_own_box(const paraiso_solver* solver, int component, paraiso_box* box) {
  if (!is_component(solver, component)) return fail(PARAISO_BAD_ARGUMENT, "no such component");
  *box = own_box(solver, component);
  return PARAISO_OK;
}

paraiso_status paraiso_get_box(paraiso_solver* solver, int component, const paraiso_box* box,
                               paraiso_scalar* values) {
  return guarded(solver->grid().settings(), [&] {
    require_box(solver, component, *box);
    solver->get_box(component, *box, values);
  });
}

paraiso_status paraiso_set_box(paraiso_solver* solver, int component, const paraiso_box* box,
                               const paraiso_scalar* values) {
  return guarded(solver->grid().settings(), [&] {
    require_box(solver, component, *box);
    solver->set_box(component, *box, values);
  });
}

paraiso_status paraiso_locate(paraiso_solver* solver, int component, void** first, int64_t strides[3]) {
  if (!is_component(solver, component)) return fail(PARAISO_BAD_ARGUMENT, "no such component");
  const ComponentInfo& info = solver->description().components[component];
  const bool has_array = !info.uniform && info.profile < 0 && info.points < 0;
  *first = has_array ? solver->engine().locate(component, own_box(solver, component), strides) : nullptr;
  return PARAISO_OK;
}

paraiso_status paraiso_is_finite(paraiso_solver* solver, int component, int* answer) {
  if (!is_component(solver, component)) return fail(PARAISO_BAD_ARGUMENT, "no such component");
  return guarded(solver->grid().settings(),
                 [&] { *answer = solver->is_finite(component, own_box(solver, component)) ? 1 : 0; });
}

paraiso_status paraiso_gather_points(paraiso_solver* solver) {
  return guarded(solver->grid().settings(), [&] { solver->gather_points(); });
}

void paraiso_keep_traces(paraiso_solver* solver, int keeps) { solver->keep_traces(keeps != 0); }

paraiso_status paraiso_take_traces(paraiso_solver* solver, paraiso_trace_reader read, void* context) {
  return guarded(solver->grid().settings(), [&] {
    for (const TraceRow& row : solver->take_traces())
      read(context, row.step, row.time, row.values.data(), std::ssize(row.values));
  });
}

paraiso_status paraiso_share(paraiso_solver* solver, int64_t parts, paraiso_work work, void* context) {
  return guarded(solver->grid().settings(), [&] { solver->engine().share(parts, work, context); });
}

paraiso_clock paraiso_get_clock(const paraiso_solver* solver) { return solver->clock(); }

void paraiso_set_clock(paraiso_solver* solver, paraiso_clock clock) { solver->set_clock(clock); }

paraiso_status paraiso_run_block(paraiso_solver* solver, int block, paraiso_scalar* results, int count) {
  const Description& description = solver->description();
  if (block < 0 || block + 1 >= description.routines.size() || block == description.step_block ||
      count != description.routines[block].result_count) {
    return fail(PARAISO_BAD_ARGUMENT, "no such block, or the wrong number of results");
  }
  return checked(solver, [&] { solver->run_block(block, results); });
}

paraiso_status paraiso_step(paraiso_solver* solver, int64_t steps, double until, int land, double pause) {
  return checked(solver, [&] {
    if (!solver->step(steps, until, land != 0, pause))
      throw Refusal{PARAISO_BAD_TIME_STEP, "the time step is not positive and finite"};
  });
}

double paraiso_device_seconds(const paraiso_solver* solver) { return solver->device_seconds(); }

int paraiso_part_count(paraiso_solver* solver) { return solver->description().phase_count; }

void paraiso_time_parts(paraiso_solver* solver, double* seconds) { solver->timer().add_to(seconds); }

int paraiso_loop_count(paraiso_solver* solver) { return solver->description().loop_count; }

paraiso_status paraiso_start_loop_timers(paraiso_solver* solver) {
  return guarded(solver->grid().settings(), [&] { solver->engine().start_loop_timers(); });
}

void paraiso_stop_loop_timers(paraiso_solver* solver, double* shares) {
  solver->engine().stop_loop_timers(shares);
}

paraiso_failure paraiso_get_failure(const paraiso_solver* solver) { return solver->failure().failure; }
