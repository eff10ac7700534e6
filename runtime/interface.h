/* The C interface of a compiled solver. No function exits, throws or prints. */
#ifndef PARAISO_INTERFACE_H
#define PARAISO_INTERFACE_H

/* NOLINTBEGIN: this is C */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef PARAISO_EXPORT
#define PARAISO_EXPORT __attribute__((visibility("default")))
#endif

typedef enum {
  PARAISO_OK = 0,
  PARAISO_BAD_TIME_STEP = 1, /* paraiso_clock.next_time_step is not positive and finite */
  PARAISO_BAD_ARGUMENT = 2,
  PARAISO_NO_MEMORY = 3,
  PARAISO_FAILED = 4,   /* see paraiso_get_failure; the fields are spoilt */
  PARAISO_NO_DEVICE = 5 /* there is no GPU that can run the solver, or it has failed */
} paraiso_status;

typedef struct paraiso_solver paraiso_solver;

/* Reals of either width use `real`. Ints and bools use `integer`. */
typedef union {
  double real;
  int64_t integer;
} paraiso_scalar;

/* A message to or from another rank. */
typedef struct {
  int rank;
  int is_sent;
  void* data;
  int64_t bytes;
} paraiso_parcel;

/* How the ranks of one solver reach each other. Only the thread that calls the solver uses it. */
typedef struct {
  void* context;
  int rank;
  /* An exchange is prepared once, and then started and finished many times, one at a time. */
  void* (*prepare)(void* context, const paraiso_parcel* parcels, int count);
  void (*start)(void* exchange);
  void (*poll)(void* exchange);
  void (*finish)(void* exchange);
  void (*release)(void* exchange);
  /* Leaves all ranks' data, merged in any order, on each. `merge` takes data that starts on 64 bytes. */
  void (*combine)(void* context, void* data, int64_t bytes, void (*merge)(void* into, const void* from));
  int rank_on_node;        /* which chooses its GPU */
  int takes_device_memory; /* not 0: parcels may lie on a GPU */
} paraiso_network;

typedef struct {
  int64_t cells[3]; /* 1 along an axis that the grid lacks */
  double low[3];
  double high[3];
  int64_t tile[3]; /* 0 is the whole axis */
  int64_t pad;
  int threads;
  int stages;     /* per pass over memory, as far as reductions allow */
  int time_block; /* steps per pass over memory, if the step has no reduction */
  int skew;       /* not 0: tiles are skewed and do not overlap, and a round takes so many slabs */
  int morton;     /* not 0: tiles are taken in Morton order, and not row by row */
  int stream;     /* not 0: results are stored past the cache where that is possible */
  int prefetch;   /* not 0: the next plane is fetched while this one is computed */
  int lookahead;  /* how many row loops ahead each one fetches, if the solver was generated to */
  int64_t seed;
  int64_t max_passes; /* of one run of a `while` loop */
  /* On several ranks, all make the same calls with the same settings, but for getting and setting boxes. */
  const paraiso_network*
      network;           /* null on one rank, where the rest does not matter; it must outlive the solver */
  int64_t split[3];      /* ranks along each axis, counted along x first */
  int halo;              /* stages between exchanges, at least those of a pass */
  int overlap;           /* not 0: the interior is computed while halos travel */
  int on_gpu;            /* not 0: the CUDA back end, and not OpenMP */
  int keeps_callers_gpu; /* not 0: after each call, the GPU is current that was before it */
} paraiso_settings;

typedef struct {
  double time;
  double last_time_step;
  double next_time_step; /* as last evaluated; ignored by paraiso_set_clock */
  int64_t step_count;
} paraiso_clock;

/* The entries from `begin` up to, but not including, `end`. */
typedef struct {
  int64_t begin[3];
  int64_t end[3];
} paraiso_box;

/* A false `assert`, or a `while` loop that took too many passes. */
typedef struct {
  int site;     /* which of the program's */
  int has_cell; /* 0 if the condition is uniform */
  int64_t cell[3];
  int64_t step_count; /* of the steps done before it */
  double value;       /* that the assertion's text shows, if it does */
} paraiso_failure;

/* Why the last call on this thread failed. */
PARAISO_EXPORT const char* paraiso_message(void);

/* Fields and parameters start as zero, and each table as a single zero. */
PARAISO_EXPORT paraiso_status paraiso_create(const paraiso_settings* settings, paraiso_solver** solver);
PARAISO_EXPORT void paraiso_destroy(paraiso_solver* solver);

PARAISO_EXPORT paraiso_status paraiso_set_parameter(paraiso_solver* solver, int number, paraiso_scalar value);

/* Copies `values`, which has the first subscript fastest. `shape` has a length for each subscript. */
PARAISO_EXPORT paraiso_status paraiso_set_table(paraiso_solver* solver, int number, const int64_t* shape,
                                                const double* values);

/* The entries that this rank owns. Every rank has all of a uniform component or a profile, which have
 * the one entry 0 along each axis that they lack. */
PARAISO_EXPORT paraiso_status paraiso_own_box(const paraiso_solver* solver, int component, paraiso_box* box);

/* `values` has x fastest, and the box lies within the rank's own. If any rank sets a box, all must set one,
 * which may be empty. */
PARAISO_EXPORT paraiso_status paraiso_get_box(paraiso_solver* solver, int component, const paraiso_box* box,
                                              paraiso_scalar* values);
PARAISO_EXPORT paraiso_status paraiso_set_box(paraiso_solver* solver, int component, const paraiso_box* box,
                                              const paraiso_scalar* values);

/* Where the rank's first own entry lies in the host's memory until the next step or block, and the strides in
 * bytes. It is null if there are no such strides. After writing there, set a box, which may be empty. */
PARAISO_EXPORT paraiso_status paraiso_locate(paraiso_solver* solver, int component, void** first,
                                             int64_t strides[3]);

/* Whether all of the rank's own entries are finite. It copies none of them. */
PARAISO_EXPORT paraiso_status paraiso_is_finite(paraiso_solver* solver, int component, int* answer);

/* Gives every rank all points, as the entries along x of their components. They can then be got and set,
 * until the next step or block. A rank that sets any must set what the others do. */
PARAISO_EXPORT paraiso_status paraiso_gather_points(paraiso_solver* solver);

/* While `keeps` is not 0, a row is kept for each run of the probes' block, and for the start of each step if
 * the step reads them. Taking them gives every rank all. Values are by component, and then by point. */
typedef void (*paraiso_trace_reader)(void* context, int64_t step, double time, const double* values,
                                     int64_t count);
PARAISO_EXPORT void paraiso_keep_traces(paraiso_solver* solver, int keeps);
PARAISO_EXPORT paraiso_status paraiso_take_traces(paraiso_solver* solver, paraiso_trace_reader read,
                                                  void* context);

/* Calls `work` for each part, on the solver's threads. Of this interface, `work` may call only
 * paraiso_own_box and paraiso_get_box. */
typedef void (*paraiso_work)(void* context, int64_t part);
PARAISO_EXPORT paraiso_status paraiso_share(paraiso_solver* solver, int64_t parts, paraiso_work work,
                                            void* context);

PARAISO_EXPORT paraiso_clock paraiso_get_clock(const paraiso_solver* solver);
PARAISO_EXPORT void paraiso_set_clock(paraiso_solver* solver, paraiso_clock clock);

/* Runs one of the program's blocks, but not its step, and gives its `count` results. */
PARAISO_EXPORT paraiso_status paraiso_run_block(paraiso_solver* solver, int block, paraiso_scalar* results,
                                                int count);

/* Takes `steps` steps, or fewer if the time reaches `until` or `pause`, which may be infinite. If `land` is
 * not 0, a step is shortened to end at `until`. None is for `pause`. */
PARAISO_EXPORT paraiso_status paraiso_step(paraiso_solver* solver, int64_t steps, double until, int land,
                                           double pause);

/* How long the last paraiso_step took by a GPU's own clock. Without a GPU it is 0. */
PARAISO_EXPORT double paraiso_device_seconds(const paraiso_solver* solver);

/* Where a step's time goes. Exchanges include waits for other ranks' reductions. The step's kernels follow in
 * order, and a pass over memory counts for its first. */
enum { PARAISO_EXCHANGES, PARAISO_BOUNDARIES, PARAISO_OTHER_WORK, PARAISO_FIRST_KERNEL };
PARAISO_EXPORT int paraiso_part_count(paraiso_solver* solver);
/* Until this is called with null, each part's seconds are added to its entry. A GPU is then waited for after
 * each. */
PARAISO_EXPORT void paraiso_time_parts(paraiso_solver* solver, double* seconds);
/* Between these two calls, the processor times each row loop of the step's kernels, which slows it. The
 * second adds to each loop's entry its share of all threads' time. Jammed loops count for their last. */
PARAISO_EXPORT int paraiso_loop_count(paraiso_solver* solver);
PARAISO_EXPORT paraiso_status paraiso_start_loop_timers(paraiso_solver* solver);
PARAISO_EXPORT void paraiso_stop_loop_timers(paraiso_solver* solver, double* shares);

/* After a call has given PARAISO_FAILED. */
PARAISO_EXPORT paraiso_failure paraiso_get_failure(const paraiso_solver* solver);

#ifdef __cplusplus
}
#endif
/* NOLINTEND */

#endif
