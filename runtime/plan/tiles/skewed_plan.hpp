// A pass whose tiles are skewed. All its versions live in whole arrays, so the tiles run in a fixed order.
#pragma once

#include "runtime/plan/tiles/pass_plan.hpp"
#include "runtime/plan/tiles/skewed_axis.hpp"

namespace paraiso::runtime {

/// How many rows and planes each array has.
struct Room {
  std::array<Index, 3> ring{};    ///< Those that the rank holds, and some slack for the drift of a pass.
  std::array<Index, 3> places{};  ///< With the spares.
  int bands = 0;                  ///< The most that a pass may have, or 0 if that is still open.
};

/// For an array that is never skewed.
[[nodiscard]] Room plain_room(const Decomposition& grid);

/// Enough for the passes of a step, also in a time block that is cut short.
[[nodiscard]] Room room_for(const Decomposition& grid);

/// Not outside the step, nor where a reduction must tell the rank's own cells from those of a wide halo.
[[nodiscard]] bool is_skewed(const Decomposition& grid, const Action& pass);

struct SkewedPlan : PassPlan {
  /// Before its round `round`, a tile waits until `tile` has finished so many.
  struct Wait {
    Index round;
    int tile;
    Index rounds;
  };

  /// May add spares to `arrays`.
  SkewedPlan(const Decomposition& grid, const Action& pass, const Room& room, ArrayList& arrays);

  [[nodiscard]] bool fits(const Room& room) const {
    return axes[1].place_count <= room.places[1] && axes[2].place_count <= room.places[2];
  }
  /// In the order in which threads take them. Each waits only for earlier ones, so any number can run them.
  [[nodiscard]] int tile_count() const { return static_cast<int>(rows.size() * plane_schedules.size()); }
  [[nodiscard]] TilePosition position_of(int tile) const;
  /// Calls `wait(tile, rounds)` for each tile that must have come so far before this one takes the round.
  template <class Waiter>
  void for_each_wait(int tile, Index round, const Waiter& wait) const {
    const int stride = static_cast<int>(plane_schedules.size());
    if (tile >= stride) wait(tile - stride, round + 1);
    for (const Wait& each : waits[tile % stride]) {
      if (each.round == round) wait(tile - tile % stride + each.tile, each.rounds);
    }
  }
  /// The share of so many threads' time that goes to waiting, if all cells cost the same.
  [[nodiscard]] double idle_share(int threads) const;

  int slab_axis;
  std::array<SkewedAxis, 3> axes;        ///< Along x, and an axis that the grid lacks, it is empty.
  std::vector<std::vector<Wait>> waits;  ///< By plane schedule, for the tiles at the same position along y.
};

}  // namespace paraiso::runtime
