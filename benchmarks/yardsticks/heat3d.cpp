// Hand-scheduled 3-D heat equation, 7 points, periodic, in one array, with the recipe's operations in its
// order.
//
// - In place. The new row (j, k) replaces the old row (j - 1, k - 1), whose readers have all run. So the
//   origin drifts by one row and one plane a step, round a ring, and a store hits a line that has just been
//   read. Only the first two rows and planes, which the last need again, are copied aside.
// - Two planes at once, over whole rows, with the neighbours along x shuffled out of aligned vectors.
// - Skewed tiles. Each step of a pass takes the same box, two places further back in y and z, so nothing is
//   computed twice. Threads take columns of boxes in turn, and each stays behind the column before its own.
//
//   g++ -std=c++20 -O2 -march=native -ffp-contract=off -fopenmp heat3d.cpp -o heat3d
//   ./heat3d [steps] [time_block] [tile_y] [tile_z, even]
#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <vector>

#include "simd.hpp"

#ifndef CELLS
#define CELLS 384
#endif
constexpr int kCells = CELLS, kPlanes = 2;
static_assert(kCells % kPerLine == 0);
constexpr long kRow = kCells + kPerLine;
constexpr long kPlane =
    (kRow * kCells + 511) / 512 * 512 + 19 * kPerLine;  // so that planes do not share cache sets
constexpr double kRate = 0.125;

double *grid, *seams;
int seam_count;  // one more than the steps of a pass

// After t steps, place (m, n) holds row (m + t, n + t) of the grid.
double* place(int m, int n) { return grid + m * kRow + n * kPlane; }
double* seam(int time, int m, int n) {
  return seams + (time % seam_count * 4L * kCells + (n < 2 ? n * kCells + m : 2 * (kCells + n) + m)) * kRow;
}
void keep_seam(int time, int m, int n) {
  if (m < 2 || n < 2) std::copy_n(place(m, n), kCells, seam(time, m, n));
}

// Replaces kPlanes rows. old(dm, dn) is the old row that many places on from the first of them.
INLINE void update_rows(double* out, auto old) {
  Vec first[kPlanes], west[kPlanes], centre[kPlanes];
  UNROLLED for (int z = 0; z < kPlanes; ++z) {
    const double* row = old(1, z + 1);
    first[z] = centre[z] = load(row), west[z] = slide<kLanes - 1>(load(row + kCells - kLanes), first[z]);
  }
  auto step = [&](long i, bool is_last) {
    Vec column[kPlanes + 2], result[kPlanes];
    column[0] = load(old(1, 0) + i), column[kPlanes + 1] = load(old(1, kPlanes + 1) + i);
    UNROLLED for (int z = 0; z < kPlanes; ++z) column[z + 1] = centre[z];
    UNROLLED for (int z = 0; z < kPlanes; ++z) {
      const Vec next = is_last ? first[z] : load(old(1, z + 1) + i + kLanes);
      const Vec x = west[z] + slide<1>(centre[z], next),
                y = load(old(0, z + 1) + i) + load(old(2, z + 1) + i);
      result[z] = fused(splat(kRate), (column[z] + column[z + 2]) + (x + y), centre[z] * (1 - 6 * kRate));
      west[z] = slide<kLanes - 1>(centre[z], next), centre[z] = next;
    }
    UNROLLED for (int z = 0; z < kPlanes; ++z) store(out + z * kPlane + i, result[z]);
  };
#pragma GCC unroll 2
  for (long i = 0; i < kCells - kLanes; i += kLanes) step(i, false);
  step(kCells - kLanes, true);
}

[[gnu::noinline]] void update(int time, int m, int n) {
  double* out = place(m, n);
  if (m + 2 < kCells && n + kPlanes + 1 < kCells) {
    update_rows(out, [&](int dm, int dn) { return out + dm * kRow + dn * kPlane; });
  } else {
    const double* rows[3][kPlanes + 2];
    for (int j = m; j < m + 3; ++j)
      for (int k = n; k < n + kPlanes + 2; ++k)
        rows[j - m][k - n] = j < kCells && k < kCells ? place(j, k) : seam(time, j % kCells, k % kCells);
    update_rows(out, [&](int dm, int dn) { return rows[dm][dn]; });
  }
  for (int z = 0; z < kPlanes; ++z) keep_seam(time + 1, m, n + z);
}

void pass(int time, int depth, int tile_y, int tile_z) {
  struct alignas(64) Progress {
    std::atomic<int> planes;
  };
  const int extent = kCells + 2 * (depth - 1), columns = (extent + tile_y - 1) / tile_y;
  std::vector<Progress> progress(columns);
#pragma omp parallel for schedule(static, 1)
  for (int column = 0; column < columns; ++column)
    for (int z = 0; z < extent; z += tile_z) {
      while (column > 0 && progress[column - 1].planes <= z) continue;
      for (int s = 0; s < depth; ++s) {
        const int y0 = column * tile_y - 2 * s, z0 = z - 2 * s;
        for (int n = std::max(z0, 0); n < std::min(z0 + tile_z, kCells); n += kPlanes)
          for (int m = std::max(y0, 0); m < std::min(y0 + tile_y, kCells); ++m) update(time + s, m, n);
      }
      progress[column].planes = z + tile_z;
    }
}

int main(int argc, char** argv) {
  auto argument = [&](int n, int otherwise) { return argc > n ? std::atoi(argv[n]) : otherwise; };
  const int steps = argument(1, 48), block = argument(2, 24), tile_y = argument(3, 36);
  const int tile_z = (argument(4, 8) + kPlanes - 1) / kPlanes * kPlanes;
  seam_count = block + 1;
  grid = allocate(kPlane * kCells), seams = allocate(seam_count * 4L * kCells * kRow);
  std::vector<double> wave(kCells);
  for (int i = 0; i < kCells; ++i) wave[i] = std::sin(2 * M_PI * (i + 0.5) / kCells);
  for (int k = 0; k < kCells; ++k)
    for (int j = 0; j < kCells; ++j) {
      for (int i = 0; i < kCells; ++i) place(j, k)[i] = wave[i] * wave[j] * wave[k];
      keep_seam(0, j, k);
    }

  const double start = seconds();
  for (int done = 0; done < steps; done += block) pass(done, std::min(block, steps - done), tile_y, tile_z);
  const double elapsed = seconds() - start;

  const double decay = std::pow(1 - 12 * kRate * std::pow(std::sin(M_PI / kCells), 2), steps);
  double error = 0;
  for (int n = 0; n < kCells; ++n)
    for (int m = 0; m < kCells; ++m) {
      const double amplitude = decay * wave[(m + steps) % kCells] * wave[(n + steps) % kCells];
      for (int i = 0; i < kCells; ++i)
        error = std::max(error, std::abs(place(m, n)[i] - amplitude * wave[i]));
    }
  std::printf("{\"error\": %.3g, \"cell_updates_per_second\": %.4g}\n", error,
              1.0 * kCells * kCells * kCells * steps / elapsed);
}
