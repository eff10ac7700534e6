// Takes ten steps on the recipe's own grid, and reads a field. An MPI build of it runs under mpirun.
#include <cstdio>

#include "mysolver.hpp"

int main() {
#ifdef MYSOLVER_MPI
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
#endif
  int status = 0;
  try {
    const mysolver::Settings settings;  // set .cells, .parameters or .backend here
    mysolver::Solver solver(settings);
    solver.step(10);
    std::printf("at t = %.17g, the first entry of my_field is %.17g\n", solver.time(),
                solver.field("my_field")[0]);
  } catch (const mysolver::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    status = error.status == MYSOLVER_NO_DEVICE ? 3 : error.status;  // 3: the machine lacks something
  }
#ifdef MYSOLVER_MPI
  MPI_Finalize();
#endif
  return status;
}
