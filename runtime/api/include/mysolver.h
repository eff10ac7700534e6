/* The C interface of mysolver. README.md lists its fields, parameters and diagnostics.
 *
 * No function exits, throws or prints. Solvers share nothing, but each takes one call at a time. On several
 * ranks, all make the same calls in the same order. */
#ifndef MYSOLVER_H
#define MYSOLVER_H

/* NOLINTBEGIN: this is C */
#include <stdint.h>
#ifdef MYSOLVER_MPI
#include <mpi.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
  MYSOLVER_OK = 0,
  MYSOLVER_RUN_FAILED =
      1, /* a false assertion, an endless loop or a bad time step; the fields may be spoilt */
  MYSOLVER_BAD_ARGUMENT = 2,
  MYSOLVER_NO_MEMORY = 3,
  MYSOLVER_NO_DEVICE = 4 /* there is no GPU that can run it, or the GPU has failed */
} mysolver_status;

typedef struct mysolver_solver mysolver_solver;

/* An entry of a list is named as in "wind[0]". "run.seed" and "run.max_passes" count as parameters at
 * creation. */
typedef struct {
  const char* name;
  double value;
} mysolver_assignment;

/* Whatever is zero is left to the recipe, which may work it out from the parameters that are given. */
typedef struct {
  int64_t cells[3];
  double domain[3][2];
  const mysolver_assignment* parameters;
  int parameter_count;
  int threads;       /* by default OMP_NUM_THREADS, or this rank's share of the cores */
  int defer_initial; /* not 0: the caller sets fields and tables first, and then calls mysolver_initialize */
  int column_major;  /* not 0: arrays have their first subscript fastest, as in Fortran */
  int64_t split[3];  /* ranks along each axis */
  /* "openmp", "cuda", or "auto" for the GPU if it works. By default a build with CUDA takes "cuda". A lone
   * solver uses the current GPU, and the ranks of a machine take its GPUs in turn. */
  const char* backend;
} mysolver_settings;

typedef enum { MYSOLVER_DOUBLE, MYSOLVER_FLOAT, MYSOLVER_INT, MYSOLVER_BOOL } mysolver_type;

/* An array is indexed [x, y, z, component...], and passed as doubles whatever its type. Where staggered
 * components differ in extent, each axis has the largest, and the shorter ones end in zeros. */
typedef struct {
  int64_t count;
  int64_t shape[12];
  int64_t offset[3]; /* in the whole grid, of the first entry; on several ranks each has only its own box */
  int rank;
  int is_complex; /* if so, the last subscript chooses the real or the imaginary part */
  mysolver_type type;
  int axes; /* how many of the first subscripts run over the grid or over points */
} mysolver_array;

typedef enum { MYSOLVER_FIELDS, MYSOLVER_PARAMETERS, MYSOLVER_DIAGNOSTICS, MYSOLVER_TABLES } mysolver_list;

/* Why the last call on this thread failed. */
const char* mysolver_message(void);
/* Null past the end of the list. */
const char* mysolver_name(mysolver_list list, int position);
int mysolver_axes(void);

/* Creates a solver, and runs the recipe's `initial`. `settings` may be null. In an MPI build it takes
 * MPI_COMM_WORLD if MPI has been started. */
mysolver_status mysolver_create(const mysolver_settings* settings, mysolver_solver** solver);
#ifdef MYSOLVER_MPI
mysolver_status mysolver_create_on(MPI_Comm ranks, const mysolver_settings* settings,
                                   mysolver_solver** solver);
#endif
/* The same for a communicator's Fortran handle. It fails in a build without MPI. */
mysolver_status mysolver_create_on_handle(int ranks, const mysolver_settings* settings,
                                          mysolver_solver** solver);
void mysolver_destroy(mysolver_solver* solver);

/* Sets the clock to the start, and runs `initial` on the fields as they are. */
mysolver_status mysolver_initialize(mysolver_solver* solver);
mysolver_status mysolver_step(mysolver_solver* solver, int64_t steps);
/* A recipe with `equations` shortens its last step to end exactly there. Any other stops once it is reached.
 */
mysolver_status mysolver_advance_to(mysolver_solver* solver, double time);
/* For a caller who must answer signals: takes some of `*steps` steps toward `time`, which may be infinite,
 * and returns after about a tenth of a second. `*steps` is then what is left, or 0 once the time is reached.
 */
mysolver_status mysolver_advance_briefly(mysolver_solver* solver, int64_t* steps, double time);
/* The same toward the end that the recipe's `run` gives. `*steps` is then what is left. */
mysolver_status mysolver_run_briefly(mysolver_solver* solver, int64_t* steps, int* is_over);

/* For coupling to another code: the length that the next step would have, and one step that is no longer than
 * the other code can take. Only a recipe with `equations` can shorten a step. */
mysolver_status mysolver_next_time_step(mysolver_solver* solver, double* time_step);
mysolver_status mysolver_step_at_most(mysolver_solver* solver, double longest);

/* "openmp" or "cuda". */
const char* mysolver_backend(const mysolver_solver* solver);
double mysolver_time(const mysolver_solver* solver);
int64_t mysolver_step_count(const mysolver_solver* solver);
mysolver_status mysolver_set_clock(mysolver_solver* solver, double time, int64_t step_count);
mysolver_status mysolver_grid(const mysolver_solver* solver, int64_t cells[3], double domain[3][2]);

/* Of a field, a part of one such as "mom[0]", or a diagnostic. `count` below must be its count. */
mysolver_status mysolver_describe(const mysolver_solver* solver, const char* name, mysolver_array* array);
/* Refuses the lengths of an array that is laid out in another way, such as a transposed one. Neighbouring
   subscripts may be joined. All ranks must call it. */
mysolver_status mysolver_check_shape(mysolver_solver* solver, const char* name, const int64_t* shape,
                                     int rank);
mysolver_status mysolver_field(mysolver_solver* solver, const char* name, double* values, int64_t count);
mysolver_status mysolver_set_field(mysolver_solver* solver, const char* name, const double* values,
                                   int64_t count);
mysolver_status mysolver_diagnostic(mysolver_solver* solver, const char* name, double* values, int64_t count);

/* Those of a field's entries along one of its first subscripts. */
mysolver_status mysolver_coordinates(mysolver_solver* solver, const char* name, int subscript, double* values,
                                     int64_t count);

/* The solver's own memory, until the next step, with each subscript's stride in bytes. Ints and bools have 32
 * bits.
 * `*entries` is null if no strides describe it, as on a GPU. After writing there, call mysolver_note_change.
 */
mysolver_status mysolver_view(mysolver_solver* solver, const char* name, void** entries, int64_t strides[12]);
mysolver_status mysolver_note_change(mysolver_solver* solver, const char* name);

/* Starts an empty record of what the recipe's probes read. It grows with the steps, and is read as the fields
 * "probes.step", "probes.time" and "probes.NAME", which is indexed [row, point, component...]. */
mysolver_status mysolver_record_probes(mysolver_solver* solver);
int mysolver_has_probes(const mysolver_solver* solver);

/* Setting one changes no other, and not the grid. */
mysolver_status mysolver_parameter(const mysolver_solver* solver, const char* name, double* value);
mysolver_status mysolver_set_parameter(mysolver_solver* solver, const char* name, double value);
mysolver_status mysolver_set_table(mysolver_solver* solver, const char* name, const double* values,
                                   const int64_t* shape, int rank);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND */

#endif
