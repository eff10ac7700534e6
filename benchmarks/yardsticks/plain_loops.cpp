// Data-parallel programs as one would write them by hand: plain OpenMP loops, left to the compiler.
//
//   plain_loops PROGRAM SIDE STEPS VARIANT
//
// Each starts from its recipe's own random numbers, and prints that recipe's diagnostics.
#include <omp.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "runtime/math/random.hpp"

namespace {

struct Job {
  long side;
  long steps;
  int variant;
};

/// In half cells. An axis that the grid lacks counts as 0.
int centre(long cell) { return static_cast<int>(2 * cell + 1); }

double draw(int stream, int x, int y = 0) {
  using paraiso::math::rekey;
  return paraiso::math::random<double>(rekey(rekey(0, stream), 0), x, y, 0);
}

void report(double updates, double seconds, const char* name, double value) {
  std::printf("{\"cell_updates_per_second\": %.6g, \"%s\": %.17g}\n", updates / seconds, name, value);
}

/// Cells are ints, as in the recipe, inside a border that is copied before each step.
void life(const Job& job) {
  const long n = job.side;
  const long pitch = n + 2;
  std::vector<int> now(pitch * pitch);
  std::vector<int> next(pitch * pitch);
  for (long j = 0; j < n; ++j) {
    for (long i = 0; i < n; ++i) now[(j + 1) * pitch + i + 1] = draw(0, centre(i), centre(j)) < 0.375 ? 1 : 0;
  }
  const double start = omp_get_wtime();
  for (long step = 0; step < job.steps; ++step) {
    for (long j = 1; j <= n; ++j) {
      now[j * pitch] = now[j * pitch + n];
      now[j * pitch + n + 1] = now[j * pitch + 1];
    }
    std::copy_n(&now[n * pitch], pitch, now.data());
    std::copy_n(&now[pitch], pitch, &now[(n + 1) * pitch]);
#pragma omp parallel for
    for (long j = 1; j <= n; ++j) {
      const int* __restrict row = &now[j * pitch];
      int* __restrict out = &next[j * pitch];
      for (long i = 1; i <= n; ++i) {
        const int near = row[i - pitch - 1] + row[i - pitch] + row[i - pitch + 1] + row[i - 1] + row[i + 1] +
                         row[i + pitch - 1] + row[i + pitch] + row[i + pitch + 1];
        out[i] = static_cast<int>(near == 3) | (static_cast<int>(near == 2) & row[i]);
      }
    }
    now.swap(next);
  }
  const double seconds = omp_get_wtime() - start;
  long population = 0;
  for (long j = 1; j <= n; ++j) population += std::count(&now[j * pitch + 1], &now[j * pitch + n + 1], 1);
  report(static_cast<double>(n * n * job.steps), seconds, "population", static_cast<double>(population));
}

void mandelbrot(const Job& job) {
  const long n = job.side;
  const double spacing = 2.5 / static_cast<double>(n);
  std::vector<int> counts(n * n);
  const double start = omp_get_wtime();
  for (long step = 0; step < job.steps; ++step) {
#pragma omp parallel for schedule(dynamic)
    for (long j = 0; j < n; ++j) {
      for (long i = 0; i < n; ++i) {
        const double x = -2 + (static_cast<double>(i) + 0.5) * spacing;
        const double y = -1.25 + (static_cast<double>(j) + 0.5) * spacing;
        double re = 0;
        double im = 0;
        int count = 0;
        for (; re * re + im * im <= 4 && count < 1000; ++count) {
          const double next_re = re * re - im * im + x;
          im = 2 * re * im + y;
          re = next_re;
        }
        counts[j * n + i] = count;
      }
    }
  }
  const double seconds = omp_get_wtime() - start;
  double passes = 0;
  for (const int count : counts) passes += count;
  report(static_cast<double>(n * n * job.steps), seconds, "passes", passes);
}

/// Variant 0 takes a step for all cells, and variant 1 all the steps for a cell.
void logistic_map(const Job& job) {
  constexpr double kGrowth = 3.5;  // not chaotic, so that rounding does not decide the answer
  std::vector<double> u(job.side);
  for (long i = 0; i < job.side; ++i) u[i] = draw(0, centre(i));
  const long steps = job.steps;
  const double start = omp_get_wtime();
  if (job.variant == 0) {
    for (long step = 0; step < steps; ++step) {
#pragma omp parallel for
      for (long i = 0; i < job.side; ++i) u[i] = kGrowth * u[i] * (1 - u[i]);
    }
  } else {
#pragma omp parallel for
    for (long i = 0; i < job.side; ++i) {
      double value = u[i];
      for (long step = 0; step < steps; ++step) value = kGrowth * value * (1 - value);
      u[i] = value;
    }
  }
  const double seconds = omp_get_wtime() - start;
  long double sum = 0;
  for (const double value : u) sum += value;
  report(static_cast<double>(job.side * steps), seconds, "mean", static_cast<double>(sum / job.side));
}

/// Variant 1 lets the compiler reorder the sum within a thread.
void dot_product(const Job& job) {
  std::vector<double> a(job.side);
  std::vector<double> b(job.side);
  for (long i = 0; i < job.side; ++i) {
    a[i] = draw(0, centre(i));
    b[i] = draw(1, centre(i));
  }
  double dot = 0;
  const double start = omp_get_wtime();
  for (long step = 0; step < job.steps; ++step) {
    dot = 0;
    if (job.variant == 0) {
#pragma omp parallel for reduction(+ : dot)
      for (long i = 0; i < job.side; ++i) dot += a[i] * b[i];
    } else {
#pragma omp parallel for simd reduction(+ : dot)
      for (long i = 0; i < job.side; ++i) dot += a[i] * b[i];
    }
  }
  report(static_cast<double>(job.side * job.steps), omp_get_wtime() - start, "mean_product",
         dot / static_cast<double>(job.side));
}

/// In place, which is safe because step k changes neither row k nor column k.
void floyd_warshall(const Job& job) {
  const long n = job.side;
  std::vector<double> path(n * n);
  for (long j = 0; j < n; ++j) {
    for (long i = 0; i < n; ++i) path[j * n + i] = i == j ? 0 : draw(0, centre(i), centre(j));
  }
  const double start = omp_get_wtime();
  for (long k = 0; k < std::min(job.steps, n); ++k) {
#pragma omp parallel for
    for (long j = 0; j < n; ++j) {
      if (j == k) continue;
      double* __restrict row = &path[j * n];
      const double* __restrict to_k = &path[k * n];
      const double from_k = row[k];
      for (long i = 0; i < n; ++i) row[i] = std::min(row[i], to_k[i] + from_k);
    }
  }
  const double seconds = omp_get_wtime() - start;
  long double sum = 0;
  for (const double length : path) sum += length;
  report(static_cast<double>(n * n * std::min(job.steps, n)), seconds, "mean_path",
         static_cast<double>(sum / (n * n)));
}

}  // namespace

int main(int count, char** words) {
  const std::vector<std::pair<std::string, void (*)(const Job&)>> programs = {
      {"life", life},
      {"mandelbrot", mandelbrot},
      {"logistic_map", logistic_map},
      {"dot_product", dot_product},
      {"floyd_warshall", floyd_warshall}};
  for (const auto& [name, run] : programs) {
    if (count != 5 || name != words[1]) continue;
    run({std::stol(words[2]), std::stol(words[3]), std::stoi(words[4])});
    return 0;
  }
  std::fputs("usage: plain_loops PROGRAM SIDE STEPS VARIANT\n", stderr);
  return 2;
}
