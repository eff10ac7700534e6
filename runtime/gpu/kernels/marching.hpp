// A thread's view of a march: its tile, its columns, and the plane queues of values along them.
#pragma once

#include "runtime/gpu/kernels/entries.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): device code cannot call the members of std::array
extern __shared__ __align__(16) char block_memory[];

namespace paraiso::device {

/// A thread's columns are a block's width apart along x, so that a warp's accesses coalesce, and side by side
/// along y, so that it finds most neighbours there in its own registers.
template <int kMarchAxis, int kAlongX, int kAlongY, int kXColumns, int kYColumns, int kTileCount>
struct Shape {
  static constexpr int kAxis = kMarchAxis;
  static constexpr int kThreadsX = kAlongX;
  static constexpr int kThreadsY = kAlongY;
  static constexpr int kColumnsX = kXColumns;
  static constexpr int kColumnsY = kYColumns;
  static constexpr int kTiles = kTileCount;
  static constexpr int kThreads = kThreadsX * kThreadsY * kTiles;
  static constexpr int kColumns = kColumnsX * kColumnsY;
  static constexpr int kWidth = kThreadsX * kColumnsX;
  static constexpr int kPlane = kThreads * kColumns;
};

template <int kCount>
struct Ports {
  char* origins[kCount];
};

/// Hides how a number came about, so that it is kept, and nothing that follows from it is.
__device__ __forceinline__ void hide([[maybe_unused]] int& number) {
#ifdef __CUDA_ARCH__
  asm("" : "+r"(number));
#endif
}

/// Which of a thread's columns lie within each of some boxes. It is found once for a tile.
template <int kCount>
class Marks {
 public:
  __device__ __forceinline__ void set(int place, bool is_within) {
    words_[place / kBits] |= is_within ? 1 << place % kBits : 0;
    hide(words_[place / kBits]);
  }
  [[nodiscard]] __device__ __forceinline__ bool has(int place) const {
    return (words_[place / kBits] & 1 << place % kBits) != 0;
  }

 private:
  static constexpr int kBits = 31;
  int words_[kCount / kBits + 1] = {};
};

template <class Block>
class Tile {
 public:
  __device__ __forceinline__ Tile(const Launch& launch, int block, int first_plane) : launch_(launch) {
    const int thread = static_cast<int>(threadIdx.x);
    x_ = thread % Block::kThreadsX;
    y_ = thread / Block::kThreadsX % Block::kThreadsY * Block::kColumnsY;
    const int slot = Block::kTiles == 1 ? 0 : thread / (Block::kThreadsX * Block::kThreadsY);
    shared_place = slot * (Block::kPlane / Block::kTiles) + y_ * Block::kWidth + x_;

    int number = 0;
    while (block >= launch.pieces[number].end_block) ++number;
    const Piece& piece = launch.pieces[number];
    const int tile = (block - (number == 0 ? 0 : launch.pieces[number - 1].end_block)) * Block::kTiles + slot;
    const int row = tile / piece.tiles.x;
    const int layer = row / piece.tiles.y;
    const Cell from = {(tile - row * piece.tiles.x) * piece.tile.x,
                       (row - layer * piece.tiles.y) * piece.tile.y, layer * piece.tile.z};
    begin = {piece.begin.x + from.x, piece.begin.y + from.y, piece.begin.z + from.z};
    size_ = {math::min(piece.tile.x, piece.size.x - from.x), math::min(piece.tile.y, piece.size.y - from.y),
             math::min(piece.tile.z, piece.size.z - from.z)};
    // The tiles of a block meet at its barriers, so all take as many turns, even one past the last.
    const Cell& longest = Block::kTiles == 1 ? size_ : piece.tile;
    planes = Block::kAxis == 2 ? longest.z : longest.y;
    const bool is_past_last = layer >= piece.tiles.z;
    if (is_past_last) size_.x = INT32_MIN / 2;
    for (int pool = 0; pool < 2; ++pool) {
      const int* strides = launch.strides[pool];
      here_[pool] = piece.corner[pool] + (from.x + x_) * strides[0] + (from.y + y_) * strides[1] +
                    (is_past_last ? 0 : from.z) * strides[2] + first_plane * strides[Block::kAxis];
    }
  }

  __device__ __forceinline__ void advance() {
    PARAISO_UNROLL(2)
    for (int pool = 0; pool < 2; ++pool) {
      here_[pool] += launch_.strides[pool][Block::kAxis];
      hide(here_[pool]);
    }
  }

  /// Later loads are made again, and not kept from earlier ones, which would spill.
  __device__ __forceinline__ void forget_loads() {
    PARAISO_UNROLL(2)
    for (int& here : here_) {
      here += static_cast<int>(launch_.zero);
      hide(here);
    }
  }

  /// Relative to the tile, for a layer whose first column is at `first`.
  [[nodiscard]] __device__ __forceinline__ Cell cell(int column, int plane, Cell first) const {
    const int x = first.x + x_ + column % Block::kColumnsX * Block::kThreadsX;
    if constexpr (Block::kAxis == 2) return {x, first.y + y_ + column / Block::kColumnsX, first.z + plane};
    return {x, first.y + plane, 0};
  }

  /// From `place` on, marks the columns that lie within these margins across the tile.
  template <int kCount>
  __device__ __forceinline__ void mark(Marks<kCount>& marks, int place, Cell first, Cell low,
                                       Cell high) const {
    PARAISO_UNROLL(Block::kColumns)
    for (int column = 0; column < Block::kColumns; ++column) {
      const Cell at = cell(column, 0, first);
      marks.set(place + column, at.x >= low.x && at.x < size_.x + high.x &&
                                    (Block::kAxis != 2 || (at.y >= low.y && at.y < size_.y + high.y)));
    }
  }

  /// The same along the march.
  [[nodiscard]] __device__ __forceinline__ bool covers(int plane, int low, int high) const {
    return plane >= low && plane < (Block::kAxis == 2 ? size_.z : size_.y) + high;
  }

  /// `offset` is from the column's place in this turn.
  template <class Kind>
  [[nodiscard]] __device__ __forceinline__ typename Kind::Entry* entry(char* origin, int column,
                                                                       Cell offset) const {
    const int* strides = launch_.strides[Kind::kPool];
    const int row =
        here_[Kind::kPool] + (column / Block::kColumnsX + offset.y) * strides[1] + offset.z * strides[2];
    return reinterpret_cast<typename Kind::Entry*>(origin) + row +
           (column % Block::kColumnsX * Block::kThreadsX + offset.x) * Kind::kAlongX;
  }

  Cell begin;
  int planes;
  int shared_place;  ///< Of its first column, in a plane of shared memory.

 private:
  const Launch& launch_;
  int x_;
  int y_;
  Cell size_;
  int here_[2];  ///< Its first column in this turn, in arrays of reals and of ints.
};

/// The last few planes of a value. Each thread has its own columns in registers, back to kLongestLag turns
/// ago, and kPlanes of them, from kFirstShared turns ago, are in a ring that starts kOffset bytes into shared
/// memory.
template <class Block, class T, int kLongestLag, int kFirstShared, int kPlanes, int kOffset>
class PlaneQueue {
 public:
  __device__ __forceinline__ void set(int column, T value) { own_[0][column] = value; }

  __device__ __forceinline__ void share(const Tile<Block>& tile) const {
    PARAISO_UNROLL(Block::kColumns)
    for (int column = 0; column < Block::kColumns; ++column)
      shared(tile, column, 0)[0] = own_[kFirstShared][column];
  }

  template <int kX, int kY, int kLag>
  [[nodiscard]] __device__ __forceinline__ T get(const Tile<Block>& tile, int column) const {
    if constexpr (kX == 0 && kLag <= kLongestLag) {
      const int row = column / Block::kColumnsX + kY;
      if (kY == 0 || (row >= 0 && row < Block::kColumnsY)) return own_[kLag][column + kY * Block::kColumnsX];
    }
    return shared(tile, column, kLag - kFirstShared)[kY * Block::kWidth + kX];
  }

  __device__ __forceinline__ void advance() {
    PARAISO_UNROLL(Block::kColumns)
    for (int column = 0; column < Block::kColumns; ++column) {
      PARAISO_UNROLL(kLongestLag + 1)
      for (int lag = kLongestLag; lag > 0; --lag) own_[lag][column] = own_[lag - 1][column];
      own_[0][column] = 0;
    }
    if constexpr (kPlanes > 1) newest_ = newest_ + 1 == kPlanes ? 0 : newest_ + 1;
  }

 private:
  [[nodiscard]] __device__ __forceinline__ T* shared(const Tile<Block>& tile, int column, int back) const {
    const int plane = newest_ - back + (newest_ < back ? kPlanes : 0);
    return reinterpret_cast<T*>(block_memory + kOffset) + plane * Block::kPlane + tile.shared_place +
           column / Block::kColumnsX * Block::kWidth + column % Block::kColumnsX * Block::kThreadsX;
  }

  T own_[kLongestLag + 1][Block::kColumns] = {};
  int newest_ = 0;
};

template <class Block, class Numbers, class Uniforms>
__device__ __forceinline__ const Numbers* share_numbers(const Launch& launch, int steps, int offset) {
  auto* numbers = reinterpret_cast<Numbers*>(block_memory + offset);
  for (int step = static_cast<int>(threadIdx.x); step < steps; step += Block::kThreads)
    numbers[step] =
        Numbers::of(*reinterpret_cast<const Uniforms*>(launch.uniforms + step * launch.uniform_stride));
  __syncthreads();
  return numbers;
}

/// With kStreams, the line is the first to leave the cache.
template <bool kStreams, class T>
__device__ __forceinline__ void store(T* entry, std::type_identity_t<T> value) {
  if constexpr (kStreams) {
    __stcs(entry, value);
  } else {
    *entry = value;
  }
}

/// Whether the cell is in the grid, widened by these margins.
__device__ inline bool is_within(const Solver& solver, Cell at, Cell low, Cell high) {
  return at.x >= low.x && at.x < solver.cells[0] + high.x && at.y >= low.y &&
         at.y < solver.cells[1] + high.y && at.z >= low.z && at.z < solver.cells[2] + high.z;
}

template <auto kKernel, class Block, int kPorts>
cudaError_t launch_march(const Launch& launch, char* const* origins, unsigned blocks, int shared_bytes,
                         cudaStream_t stream) {
  Ports<kPorts> ports{};
  for (int port = 0; port < kPorts; ++port) ports.origins[port] = origins[port];
  return launch_kernel(kKernel, blocks, Block::kThreads, shared_bytes, stream, launch, ports);
}

template <auto kKernel, class Block>
cudaError_t prepare_march(int shared_bytes, int* resident) {
  const cudaError_t error =
      cudaFuncSetAttribute(kKernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  if (error != cudaSuccess) return error;
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(resident, kKernel, Block::kThreads, shared_bytes);
}

}  // namespace paraiso::device
// NOLINTEND(modernize-avoid-c-arrays)
