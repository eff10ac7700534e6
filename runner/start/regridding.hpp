// Takes fields to a grid that is finer or coarser by whole factors, one axis at a time.
//
// A cell's content, and a face's flux, is shared out or summed up. Within a coarse cell, the new faces of a
// divergence-free field get the flux that leaves each part its share of the cell's divergence.
#pragma once

#include "runner/solver.hpp"

namespace paraiso::runner {

/// Values on a box, x fastest.
struct Brick {
  Region region;
  std::vector<double> values = std::vector<double>(region.size());

  double& operator[](const vvm::Extents& entry) { return values[region.position(entry)]; }
  double operator[](const vvm::Extents& entry) const { return values[region.position(entry)]; }
};

class Regridding {
 public:
  /// Gives a box within the old grid.
  using Reader = std::function<Brick(int component, const Region&)>;

  /// Without `has_slopes`, each part of a cell gets the cell's own value.
  Regridding(const vvm::Program& program, const vvm::Problem& problem, const vvm::Extents& old_cells,
             Reader read, bool has_slopes);

  /// Any box within the new grid. No entry depends on the box, so any number of ranks gives the same bits.
  [[nodiscard]] Brick values(int component, const Region& region) const {
    return inside(program_.axes, component, region);
  }

 private:
  /// What a component is a density over. A face's is 1 plus its axis.
  static constexpr int kPlain = -1;
  static constexpr int kVolume = 0;

  // Grid g has the new cells along the axes before g.
  [[nodiscard]] Brick inside(int grid, int component, const Region& region) const;
  [[nodiscard]] Brick around(int grid, int component, const Region& region) const;
  [[nodiscard]] Brick sizes(int grid, int measure, const Region& region) const;
  [[nodiscard]] Brick fluxes(int grid, int component, const Region& region) const;
  [[nodiscard]] int measure_of(int component) const;

  // These make grid `axis + 1` of the one before.
  [[nodiscard]] Brick picked(int axis, int component, const Region& region) const;
  [[nodiscard]] Brick summed(int axis, int component, const Region& region) const;
  [[nodiscard]] Brick shared_out(int axis, int component, const Region& region) const;
  [[nodiscard]] Brick interpolated(int axis, int component, const Region& region) const;
  [[nodiscard]] Brick balanced(int axis, int component, const Region& region) const;

  [[nodiscard]] std::int64_t old_cells(int axis) const { return grids_.front().cells[axis]; }
  [[nodiscard]] std::int64_t new_cells(int axis) const { return grids_.back().cells[axis]; }

  const vvm::Program& program_;
  std::vector<vvm::Problem> grids_;
  Reader read_;
  bool has_slopes_;
  std::map<int, const vvm::Field*> divergence_free_;  ///< By component.
};

}  // namespace paraiso::runner
