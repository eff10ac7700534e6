// Heat and Life on periodic grids as a CUDA programmer would write them: each thread marches along the
// slowest axis with its column in registers, and reads its neighbours through the cache. And a plain copy.
//   gpu heat|life|copy CELLS STEPS   checks the kernel on a small grid, and prints its cell updates a second
#include <cuda_runtime.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace {

constexpr int kMarchLength = 32;

struct Grid {
  int nx, ny, nz;

  [[nodiscard]] std::size_t cells() const { return std::size_t{1} * nx * ny * nz; }
  [[nodiscard]] int place(int i, int j, int k) const {
    return ((k + nz) % nz * ny + (j + ny) % ny) * nx + (i + nx) % nx;
  }
};

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

__device__ int before(int entry, int count) { return (entry == 0 ? count : entry) - 1; }
__device__ int after(int entry, int count) { return entry + 1 == count ? 0 : entry + 1; }

__global__ void heat(const double* __restrict__ from, double* __restrict__ to, Grid grid) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= grid.nx || j >= grid.ny) return;
  const long plane = long{grid.nx} * grid.ny;
  const int own = j * grid.nx + i;
  const int west = own - i + before(i, grid.nx), east = own - i + after(i, grid.nx);
  const int south = before(j, grid.ny) * grid.nx + i, north = after(j, grid.ny) * grid.nx + i;
  const int first = blockIdx.z * kMarchLength;
  double below = from[before(first, grid.nz) * plane + own];
  double here = from[first * plane + own];
  for (int k = first; k < first + kMarchLength && k < grid.nz; ++k) {
    const double* level = from + k * plane;
    const double above = from[after(k, grid.nz) * plane + own];
    to[k * plane + own] =
        here + 0.125 * (level[west] + level[east] + level[south] + level[north] + below + above - 6 * here);
    below = here;
    here = above;
  }
}

__global__ void life(const int* __restrict__ from, int* __restrict__ to, Grid grid) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= grid.nx) return;
  const auto three = [&](long j) {
    return from[j * grid.nx + before(i, grid.nx)] + from[j * grid.nx + i] +
           from[j * grid.nx + after(i, grid.nx)];
  };
  const int first = blockIdx.y * kMarchLength;
  int below = three(before(first, grid.ny));
  int here = three(first);
  for (int j = first; j < first + kMarchLength && j < grid.ny; ++j) {
    const int above = three(after(j, grid.ny));
    const int nine = below + here + above;
    to[long{j} * grid.nx + i] = nine == 3 || (nine == 4 && from[long{j} * grid.nx + i] == 1);
    below = here;
    here = above;
  }
}

struct __align__(16) Pair {
  double first, second;
};

__global__ void copy(const Pair* __restrict__ from, Pair* __restrict__ to, Grid grid) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < grid.nx) to[i] = from[i];
}

template <class T>
struct Yardstick {
  void (*kernel)(const T*, T*, Grid);
  dim3 threads;
  dim3 span;  ///< The cells that a block takes.

  /// From one array to another, and back. It starts from pinned `values` and leaves the end there, or from
  /// zeros.
  double seconds(Grid grid, int steps, T* values = nullptr) const {
    const std::size_t bytes = sizeof(T) * grid.cells();
    const dim3 blocks((grid.nx - 1) / span.x + 1, (grid.ny - 1) / span.y + 1, (grid.nz - 1) / span.z + 1);
    cudaStream_t stream = nullptr;
    void* arrays[2] = {};
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (void*& array : arrays) check(cudaMalloc(&array, bytes));
    for (void* array : arrays) check(cudaMemsetAsync(array, 0, bytes, stream));
    if (values) check(cudaMemcpyAsync(arrays[0], values, bytes, cudaMemcpyHostToDevice, stream));
    check(cudaStreamSynchronize(stream));
    const auto start = std::chrono::steady_clock::now();
    for (; steps > 0; --steps, std::swap(arrays[0], arrays[1])) {
      void* arguments[] = {&arrays[0], &arrays[1], &grid};
      check(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), blocks, threads, arguments, 0, stream));
    }
    if (values) check(cudaMemcpyAsync(values, arrays[0], bytes, cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    for (void* array : arrays) check(cudaFree(array));
    return taken.count();
  }

  /// `rule` gives a cell's next value, from a function that reads at an offset.
  template <class Rule>
  void verify(Grid grid, const Rule& rule) const {
    const auto first = [](unsigned place) { return static_cast<T>(place * 2654435761U >> 31); };
    T* values = nullptr;
    check(cudaMallocHost(reinterpret_cast<void**>(&values), sizeof(T) * grid.cells()));
    for (std::size_t place = 0; place < grid.cells(); ++place) values[place] = first(place);
    seconds(grid, 1, values);
    for (int place = 0; place < static_cast<int>(grid.cells()); ++place) {
      const int row = place / grid.nx;
      const auto at = [&](int i, int j, int k) {
        return first(grid.place(place % grid.nx + i, row % grid.ny + j, row / grid.ny + k));
      };
      if (std::abs(values[place] - rule(at)) > 1e-12)
        throw std::runtime_error("the hand-written kernel is wrong");
    }
  }

  double speed(Grid grid, int steps) const {
    seconds(grid, 1);
    return static_cast<double>(grid.cells()) * steps / seconds(grid, steps);
  }
};

double speed_of(const std::string& problem, Grid grid, int steps) {
  if (problem == "copy") return Yardstick<Pair>{copy, dim3(256), dim3(256)}.speed(grid, steps);
  if (problem == "heat") {
    const Yardstick<double> own{heat, dim3(64, 4), dim3(64, 4, kMarchLength)};
    own.verify({70, 9, 35}, [](const auto& u) {
      return u(0, 0, 0) / 4 +
             (u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1)) / 8;
    });
    return own.speed(grid, steps);
  }
  const Yardstick<int> own{life, dim3(256), dim3(256, kMarchLength)};
  own.verify({300, 35, 1}, [](const auto& alive) {
    int around = -alive(0, 0, 0);
    for (int each = 0; each < 9; ++each) around += alive(each % 3 - 1, each / 3 - 1, 0);
    return around == 3 || (around == 2 && alive(0, 0, 0) == 1) ? 1 : 0;
  });
  return own.speed(grid, steps);
}

}  // namespace

int main(int argc, char** argv) try {
  Grid grid = {1, 1, 1};
  if (argc != 4 || std::sscanf(argv[2], "%dx%dx%d", &grid.nx, &grid.ny, &grid.nz) < 1) return 2;
  std::printf("%g\n", speed_of(argv[1], grid, std::stoi(argv[3])));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 3;
}
