// Cuts a box into the tiles of a march. It needs nothing of CUDA, so the cost model uses it too.
#pragma once

#include <cstdint>

// NOLINTBEGIN(modernize-avoid-c-arrays): <array> would slow the compiling of every solver
namespace paraiso::device {

using Index = std::int64_t;

constexpr Index divide_up(Index a, Index b) { return (a + b - 1) / b; }

struct TileLimits {
  int axis;         ///< Of the march.
  int capacity[3];  ///< The most cells across a tile.
  int per_block;
  int lead_in;  ///< Turns before a tile's first plane.
};

struct Tiles {
  Index size[3];
  Index counts[3];
  Index blocks;
};

/// `wanted` is the most cells along each axis, or 0. `resident` is how many blocks the GPU holds at once.
constexpr Tiles cut_into_tiles(const TileLimits& limits, const Index* box, const Index* wanted,
                               Index resident) {
  constexpr int kMostWaves = 8;
  constexpr int kTurnsToStart = 2;
  const int along = limits.axis;
  Tiles tiles{};
  Index across = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const Index most = axis == along ? box[axis] : limits.capacity[axis];
    tiles.size[axis] = wanted[axis] > 0 && wanted[axis] < most ? wanted[axis] : most;
    across *= axis == along ? 1 : divide_up(box[axis], tiles.size[axis]);
  }
  // Short marches fill the GPU evenly, and long ones spend less on their lead-in.
  Index least_turns = INT64_MAX;
  for (int waves = 0; waves <= kMostWaves && wanted[along] == 0; ++waves) {
    const Index parts = waves * resident * limits.per_block / across;
    const Index length = divide_up(box[along], parts > 1 ? parts : 1);
    const Index blocks = divide_up(across * divide_up(box[along], length), limits.per_block);
    const Index turns = divide_up(blocks, resident) * (length + limits.lead_in + kTurnsToStart);
    if (turns >= least_turns) continue;
    least_turns = turns;
    tiles.size[along] = length;
  }
  for (int axis = 0; axis < 3; ++axis) tiles.counts[axis] = divide_up(box[axis], tiles.size[axis]);
  tiles.blocks = divide_up(across * tiles.counts[along], limits.per_block);
  return tiles;
}

}  // namespace paraiso::device
// NOLINTEND(modernize-avoid-c-arrays)
