/* Takes ten steps on the recipe's own grid, and reads a field. */
#include <stdio.h>
#include <stdlib.h>

#include "mysolver.h"

static void check(mysolver_status status) {
  if (status == MYSOLVER_OK) return;
  fprintf(stderr, "%s\n", mysolver_message());
  exit(status == MYSOLVER_NO_DEVICE ? 3 : (int)status); /* 3: the machine lacks something */
}

int main(void) {
  mysolver_settings settings = {0}; /* set .cells, .parameters or .backend here */
  mysolver_solver* solver = NULL;
  check(mysolver_create(&settings, &solver));
  check(mysolver_step(solver, 10));

  mysolver_array array;
  check(mysolver_describe(solver, "my_field", &array));
  double* values = malloc((size_t)array.count * sizeof(double));
  check(mysolver_field(solver, "my_field", values, array.count));
  printf("at t = %.17g, the first entry of my_field is %.17g\n", mysolver_time(solver), values[0]);

  free(values);
  mysolver_destroy(solver);
  return 0;
}
