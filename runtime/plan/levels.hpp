// The coarser grids of a solver. Each covers the whole domain with fewer cells, so their faces need not lie
// on each other's, and any size has a next one.
#pragma once

#include <optional>
#include <vector>

#include "runtime/math/resampling.hpp"
#include "runtime/plan/decomposition.hpp"

namespace paraiso::runtime {

using Cells = std::array<Index, 3>;

/// None after one cell. With `evens_spacings`, an axis whose cells are already longer keeps them.
[[nodiscard]] std::optional<Cells> coarser_cells(const Cells& cells, const double* low, const double* high,
                                                 bool evens_spacings);

enum class Resampler {
  Mean,   ///< Each cell takes the mean of what it covers, which keeps integrals.
  Linear  ///< Each cell interpolates between coarser centres, those of the first ghosts among them.
};

/// For each entry of `targets`, on an axis that goes from `from` cells to `to`. Entries are not wrapped.
[[nodiscard]] std::vector<math::Taps> taps_along(Resampler resampler, Index from, Index to, Interval targets);
[[nodiscard]] std::vector<math::Taps> wrapped_taps(std::vector<math::Taps> taps, Index cells);

/// A description that has only the routines for coarser grids, and only their arrays.
class LevelDescription : public Description {
 public:
  explicit LevelDescription(const Description& finest);
  LevelDescription(const LevelDescription&) = delete;

 private:
  std::vector<ArrayInfo> arrays_;
  std::vector<RoutineInfo> routines_;
};

/// The next one after `grid`. It is split in the same way, unless it is too small or its parts would be too
/// thin. Then every rank has all of it, and no network.
[[nodiscard]] std::optional<Decomposition> coarser_grid(const Decomposition& grid,
                                                        const LevelDescription& description);

}  // namespace paraiso::runtime
