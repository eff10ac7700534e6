// Puts a library's interface in front of the code that `paraiso run` compiles, so that Python needs no build
// of its own. That interface calls one runtime by name. Here each such call goes on to the code of the solver
// in hand.
#include <dlfcn.h>

#include "runtime/api/src/catalogue_bytes.hpp"
#include "runtime/api/src/state.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C interface's
struct paraiso_solver {
  void* code;
  paraiso_solver* inner;
};

namespace {

/// Of the last call on this thread, or of the solver that is being created.
thread_local void* present_code = nullptr;

}  // namespace

#define PARAISO_IN(code, name) reinterpret_cast<decltype(&(name))>(dlsym(present_code = (code), #name))
#define PARAISO_FORWARD(name, ...) PARAISO_IN(solver->code, name)(solver->inner __VA_OPT__(, ) __VA_ARGS__)

const char* paraiso_message() { return PARAISO_IN(present_code, paraiso_message)(); }

paraiso_status paraiso_create(const paraiso_settings* settings, paraiso_solver** solver) {
  paraiso_solver* inner = nullptr;
  const paraiso_status status = PARAISO_IN(present_code, paraiso_create)(settings, &inner);
  *solver = inner == nullptr ? nullptr : new paraiso_solver{present_code, inner};
  return status;
}

void paraiso_destroy(paraiso_solver* solver) {
  reinterpret_cast<decltype(&paraiso_destroy)>(dlsym(solver->code, "paraiso_destroy"))(solver->inner);
  delete solver;
}

paraiso_status paraiso_set_parameter(paraiso_solver* solver, int number, paraiso_scalar value) {
  return PARAISO_FORWARD(paraiso_set_parameter, number, value);
}
paraiso_status paraiso_set_table(paraiso_solver* solver, int number, const int64_t* shape,
                                 const double* values) {
  return PARAISO_FORWARD(paraiso_set_table, number, shape, values);
}
paraiso_status paraiso_own_box(const paraiso_solver* solver, int component, paraiso_box* box) {
  return PARAISO_FORWARD(paraiso_own_box, component, box);
}
paraiso_status paraiso_get_box(paraiso_solver* solver, int component, const paraiso_box* box,
                               paraiso_scalar* values) {
  return PARAISO_FORWARD(paraiso_get_box, component, box, values);
}
paraiso_status paraiso_set_box(paraiso_solver* solver, int component, const paraiso_box* box,
                               const paraiso_scalar* values) {
  return PARAISO_FORWARD(paraiso_set_box, component, box, values);
}
paraiso_status paraiso_locate(paraiso_solver* solver, int component, void** first, int64_t strides[3]) {
  return PARAISO_FORWARD(paraiso_locate, component, first, strides);
}
paraiso_status paraiso_gather_points(paraiso_solver* solver) {
  return PARAISO_FORWARD(paraiso_gather_points);
}
void paraiso_keep_traces(paraiso_solver* solver, int keeps) { PARAISO_FORWARD(paraiso_keep_traces, keeps); }
paraiso_status paraiso_take_traces(paraiso_solver* solver, paraiso_trace_reader read, void* context) {
  return PARAISO_FORWARD(paraiso_take_traces, read, context);
}
paraiso_clock paraiso_get_clock(const paraiso_solver* solver) { return PARAISO_FORWARD(paraiso_get_clock); }
void paraiso_set_clock(paraiso_solver* solver, paraiso_clock clock) {
  PARAISO_FORWARD(paraiso_set_clock, clock);
}
paraiso_status paraiso_run_block(paraiso_solver* solver, int block, paraiso_scalar* results, int count) {
  return PARAISO_FORWARD(paraiso_run_block, block, results, count);
}
paraiso_status paraiso_step(paraiso_solver* solver, int64_t steps, double until, int land, double pause) {
  return PARAISO_FORWARD(paraiso_step, steps, until, land, pause);
}
paraiso_failure paraiso_get_failure(const paraiso_solver* solver) {
  return PARAISO_FORWARD(paraiso_get_failure);
}

/// `code` is from dlopen. `network` is null on one rank, and else must outlive the solver.
extern "C" __attribute__((visibility("default"))) mysolver_status paraiso_host_create(
    void* code, const char* catalogue, int64_t bytes, const paraiso_network* network, int ranks,
    const mysolver_settings* settings, mysolver_solver** solver) {
  namespace library = paraiso::library;
  return library::create(settings, solver, [&](mysolver_solver& fresh) {
    present_code = code;
    fresh.recipe = std::make_shared<const library::Catalogue>(
        library::catalogue_in({catalogue, static_cast<std::size_t>(bytes)}));
    if (network != nullptr) fresh.network = std::make_shared<const paraiso_network>(*network);
    fresh.ranks = ranks;
  });
}
