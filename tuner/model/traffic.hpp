// What a plan on several ranks sends and recomputes, and whether it fits the grid.
#pragma once

#include <optional>
#include <string>

#include "vvm/schedule/schedule.hpp"

namespace paraiso::tuner {

/// Of one rank in the middle of the grid, per step.
struct Traffic {
  double exchanges = 0;
  double messages = 0;  ///< Sent.
  double bytes = 0;
  double collectives = 0;
  double redundancy = 1;      ///< Cells that a pass computes, per cell owned.
  vvm::Extents least_part{};  ///< The fewest cells that each rank must have along each split axis.
};

[[nodiscard]] int middle_rank(const vvm::Extents& split);

/// `schedule` is the plan's own. The amounts mean something only if the plan fits.
[[nodiscard]] Traffic traffic_of(const vvm::Program& program, const vvm::Schedule& schedule,
                                 const vvm::Plan& plan, const vvm::Extents& cells);

/// Why the plan's split does not fit the grid, if it does not. It names the axis.
[[nodiscard]] std::optional<std::string> misfit(const vvm::Plan& plan, const vvm::Extents& least_part,
                                                const vvm::Extents& cells);

}  // namespace paraiso::tuner
