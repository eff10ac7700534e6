// What passes, fills and exchanges run on.
#pragma once

#include <vector>

#include "runtime/cpu/memory.hpp"
#include "runtime/cpu/threads.hpp"

namespace paraiso::runtime {

/// What one thread needs for a tile. It is sized before the threads start, where a failure can be reported.
struct alignas(kCacheLine) Workspace {
  Buffer slabs;
  Buffer windows;
  Buffer totals;
  Buffer discarded_totals;  ///< Of the cells that another rank counts.
  std::vector<View> views;
  std::vector<Tile> pieces;
  std::vector<std::size_t> first_piece;  ///< By op.
  std::vector<Prefetcher::Span> spans;
  Prefetcher prefetcher{};
};

struct Resources {
  const Decomposition& grid;
  const Description& description;
  const Solver& solver;
  Threads& threads;
  Arrays& arrays;
  std::vector<Workspace>& workspaces;
};

}  // namespace paraiso::runtime
