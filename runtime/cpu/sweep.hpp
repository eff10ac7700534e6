// A pass that is ready to run on every tile.
#pragma once

#include <vector>

#include "runtime/cpu/exchange.hpp"
#include "runtime/cpu/pass.hpp"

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

/// What passes run on.
struct Grid {
  const Solver& solver;
  const paraiso_settings& settings;
  const Subdomain& part;
  Threads& threads;
  Arrays& arrays;
  std::vector<Workspace>& workspaces;
};

class Sweep {
 public:
  /// May add arrays, which the caller must then allocate.
  Sweep(const Stretch& stretch, const Coverage& coverage, const Grid& grid);

  [[nodiscard]] bool is_for(const Stretch& stretch, const Coverage& coverage) const {
    return stretch == stretch_ && coverage == coverage_;
  }

  // A pass is these three, in order. The uniforms of step s are at `uniforms + s * solver.uniform_stride`.
  /// Runs the tiles that need no halo, if the pass sets them apart, and keeps any exchange moving.
  void start(const char* uniforms, const Exchange* travelling) const;
  void run_rest(const char* uniforms) const;
  void finish(char* uniforms) const;

 private:
  class OnTile;

  void run_tiles(bool inner, const char* uniforms, const Exchange* travelling) const;
  void lay_out_slabs();
  void reserve_workspaces() const;

  Stretch stretch_;
  Coverage coverage_;
  Grid grid_;
  Tiling tiling_;
  Dataflow flow_;
  const TotalsInfo* totals_ = nullptr;
  Index thickness_ = 1;
  Index row_bytes_ = 0;  ///< In a slab.
  Index slab_bytes_ = 0;
  std::vector<TileFootprint> columns_;        ///< By position along x.
  std::vector<TileFootprint> rows_;           ///< By position along y, if that is not the slab axis.
  std::vector<AxisTable<Index>> row_places_;  ///< The same: where each row is in a slab.
  std::vector<PlaneSchedule> plane_schedules_;
};

/// Bytes from one value to the next in a window's row, for a tile of this width.
[[nodiscard]] Index window_pitch(const KernelInfo& kernel, Index width);
[[nodiscard]] inline Index window_rows(const WindowShape& shape, Index rows_per_plane) {
  return shape.planes_back * rows_per_plane + shape.rows_back + 1;
}

}  // namespace paraiso::runtime
