// recipes/poisson.yaml by other means: hypre's PFMG between walls, or FFTW in a periodic box.
//   mpirun -n 2 poisson CELLS pfmg RELAXATION COARSE_OPERATOR SWEEPS SKIPS ACCELERATES
//   poisson CELLS fftw
#include <HYPRE_struct_ls.h>
#include <fftw3.h>
#include <mpi.h>
#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <string>
#include <vector>

namespace {

constexpr double kPi = std::numbers::pi;
constexpr double kTolerance = 1e-10;
constexpr int kMostCycles = 200;

struct Outcome {
  double set_up_seconds = 0;
  double seconds = 0;
  double peak = 0;
  int cycles = 0;
};

/// The planes from `first` up to `end`.
std::vector<double> source_on(int cells, int first, int end) {
  std::vector<double> values;
  for (int k = first; k < end; ++k) {
    for (int j = 0; j < cells; ++j) {
      for (int i = 0; i < cells; ++i) {
        const double x = (i + 0.5) / cells;
        const double y = (j + 0.5) / cells;
        const double z = (k + 0.5) / cells;
        const auto bump = [&](double a, double b, double c) {
          return std::exp(-100 * ((x - a) * (x - a) + (y - b) * (y - b) + (z - c) * (z - c)));
        };
        values.push_back(bump(0.3, 0.4, 0.5) - bump(0.7, 0.6, 0.5) +
                         std::sin(40 * kPi * x) * std::sin(20 * kPi * y) * std::sin(30 * kPi * z));
      }
    }
  }
  return values;
}

struct Slab {
  int cells;
  std::array<int, 3> low;
  std::array<int, 3> high;
};

/// Minus the Laplacian, of which a symmetric matrix stores the lower half.
HYPRE_StructMatrix matrix_on(HYPRE_StructGrid grid, Slab slab) {
  HYPRE_StructStencil stencil = nullptr;
  HYPRE_StructStencilCreate(3, 4, &stencil);
  std::array<std::array<int, 3>, 4> offsets = {{{0, 0, 0}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};
  for (int entry = 0; entry < 4; ++entry)
    HYPRE_StructStencilSetElement(stencil, entry, offsets[entry].data());
  HYPRE_StructMatrix matrix = nullptr;
  HYPRE_StructMatrixCreate(MPI_COMM_WORLD, grid, stencil, &matrix);
  HYPRE_StructMatrixSetSymmetric(matrix, 1);
  HYPRE_StructMatrixInitialize(matrix);
  const double tie = static_cast<double>(slab.cells) * slab.cells;
  std::vector<double> values;
  for (int k = slab.low[2]; k <= slab.high[2]; ++k) {
    for (int j = 0; j < slab.cells; ++j) {
      for (int i = 0; i < slab.cells; ++i) {
        const std::array cell = {i, j, k};
        const auto walls = std::ranges::count(cell, 0) + std::ranges::count(cell, slab.cells - 1);
        values.push_back(static_cast<double>(6 + walls) * tie);
        for (const int index : cell) values.push_back(index == 0 ? 0 : -tie);
      }
    }
  }
  std::array entries = {0, 1, 2, 3};
  HYPRE_StructMatrixSetBoxValues(matrix, slab.low.data(), slab.high.data(), 4, entries.data(), values.data());
  HYPRE_StructMatrixAssemble(matrix);
  return matrix;
}

HYPRE_StructVector vector_on(HYPRE_StructGrid grid, Slab slab, std::vector<double> values) {
  HYPRE_StructVector vector = nullptr;
  HYPRE_StructVectorCreate(MPI_COMM_WORLD, grid, &vector);
  HYPRE_StructVectorInitialize(vector);
  HYPRE_StructVectorSetBoxValues(vector, slab.low.data(), slab.high.data(), values.data());
  HYPRE_StructVectorAssemble(vector);
  return vector;
}

HYPRE_StructSolver pfmg_with(const std::vector<int>& settings, bool is_alone) {
  HYPRE_StructSolver pfmg = nullptr;
  HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &pfmg);
  HYPRE_StructPFMGSetRelaxType(pfmg, settings.at(0));
  HYPRE_StructPFMGSetRAPType(pfmg, settings.at(1));
  HYPRE_StructPFMGSetNumPreRelax(pfmg, settings.at(2));
  HYPRE_StructPFMGSetNumPostRelax(pfmg, settings.at(2));
  HYPRE_StructPFMGSetSkipRelax(pfmg, settings.at(3));
  HYPRE_StructPFMGSetZeroGuess(pfmg);
  HYPRE_StructPFMGSetTol(pfmg, is_alone ? kTolerance : 0);
  HYPRE_StructPFMGSetMaxIter(pfmg, is_alone ? kMostCycles : 1);
  return pfmg;
}

Outcome by_pfmg(int cells, const std::vector<int>& settings, int rank, int ranks) {
  Slab slab{cells, {0, 0, cells * rank / ranks}, {cells - 1, cells - 1, cells * (rank + 1) / ranks - 1}};
  HYPRE_StructGrid grid = nullptr;
  HYPRE_StructGridCreate(MPI_COMM_WORLD, 3, &grid);
  HYPRE_StructGridSetExtents(grid, slab.low.data(), slab.high.data());
  HYPRE_StructGridAssemble(grid);
  HYPRE_StructMatrix matrix = matrix_on(grid, slab);
  std::vector<double> values = source_on(cells, slab.low[2], slab.high[2] + 1);
  for (double& value : values) value = -value;
  HYPRE_StructVector source = vector_on(grid, slab, values);
  HYPRE_StructVector solution = vector_on(grid, slab, std::vector<double>(values.size()));

  const bool is_alone = settings.at(4) == 0;
  HYPRE_StructSolver pfmg = pfmg_with(settings, is_alone);
  HYPRE_StructSolver pcg = nullptr;
  HYPRE_StructPCGCreate(MPI_COMM_WORLD, &pcg);
  HYPRE_StructPCGSetTol(pcg, kTolerance);
  HYPRE_StructPCGSetTwoNorm(pcg, 1);
  HYPRE_StructPCGSetMaxIter(pcg, kMostCycles);
  HYPRE_StructPCGSetPrecond(pcg, HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup, pfmg);
  HYPRE_StructSolver solver = is_alone ? pfmg : pcg;
  const auto seconds_of = [&](const auto& work) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    work(solver, matrix, source, solution);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime() - start;
  };
  Outcome outcome;
  outcome.set_up_seconds = seconds_of(is_alone ? HYPRE_StructPFMGSetup : HYPRE_StructPCGSetup);
  outcome.seconds = seconds_of(is_alone ? HYPRE_StructPFMGSolve : HYPRE_StructPCGSolve);
  (is_alone ? HYPRE_StructPFMGGetNumIterations : HYPRE_StructPCGGetNumIterations)(solver, &outcome.cycles);
  HYPRE_StructVectorGetBoxValues(solution, slab.low.data(), slab.high.data(), values.data());
  const double own_peak = std::ranges::max(values);
  MPI_Allreduce(&own_peak, &outcome.peak, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return outcome;
}

/// It divides by the eigenvalues of the same differences, so it solves the same equations exactly.
Outcome by_fftw(int cells) {
  fftw_init_threads();
  fftw_plan_with_nthreads(omp_get_max_threads());
  const std::vector<double> source = source_on(cells, 0, cells);
  const int half = cells / 2 + 1;
  double* values = fftw_alloc_real(source.size());
  fftw_complex* modes = fftw_alloc_complex(source.size() / cells * half);
  const double start = MPI_Wtime();
  fftw_plan forward = fftw_plan_dft_r2c_3d(cells, cells, cells, values, modes, FFTW_MEASURE);
  fftw_plan backward = fftw_plan_dft_c2r_3d(cells, cells, cells, modes, values, FFTW_MEASURE);
  std::vector<double> eigenvalues(cells);
  for (int k = 0; k < cells; ++k) eigenvalues[k] = 2 * (std::cos(2 * kPi * k / cells) - 1) * cells * cells;
  Outcome outcome{.set_up_seconds = MPI_Wtime() - start};
  std::ranges::copy(source, values);
  const double ready = MPI_Wtime();
  fftw_execute(forward);
#pragma omp parallel for
  for (int row = 0; row < cells * cells; ++row) {
    for (int i = 0; i < half; ++i) {
      const double eigenvalue = eigenvalues[i] + eigenvalues[row % cells] + eigenvalues[row / cells];
      for (double& part : modes[std::ptrdiff_t{row} * half + i])
        part *= eigenvalue == 0 ? 0 : 1 / (eigenvalue * static_cast<double>(source.size()));
    }
  }
  fftw_execute(backward);
  outcome.seconds = MPI_Wtime() - ready;
  outcome.peak = *std::max_element(values, values + source.size());
  return outcome;
}

}  // namespace

int main(int count, char** words) {
  MPI_Init(&count, &words);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::vector<std::string> arguments(words + 1, words + count);
  const int cells = std::stoi(arguments.at(0));
  std::vector<int> settings;
  for (std::size_t each = 2; each < arguments.size(); ++each) settings.push_back(std::stoi(arguments[each]));
  HYPRE_Init();
  const Outcome outcome = arguments.at(1) == "fftw" ? by_fftw(cells) : by_pfmg(cells, settings, rank, ranks);
  if (rank == 0)
    std::printf("{\"set_up_seconds\": %.6g, \"seconds\": %.6g, \"cycles\": %d, \"peak\": %.17g}\n",
                outcome.set_up_seconds, outcome.seconds, outcome.cycles, outcome.peak);
  MPI_Finalize();
}
