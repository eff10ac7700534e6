// Positions on one axis of the grid, shared by the interpreter and generated code.
#pragma once

#include <cstdint>

#include "runtime/math/anywhere.hpp"

namespace paraiso::math {

PARAISO_ANYWHERE double coordinate(double low, double high, std::int64_t cells, std::int64_t entry,
                                   bool at_faces) {
  const double spacing = (high - low) / static_cast<double>(cells);
  return low + (static_cast<double>(entry) + (at_faces ? 0.0 : 0.5)) * spacing;
}

PARAISO_ANYWHERE std::int64_t wrapped(std::int64_t entry, std::int64_t cells) {
  if (entry < 0) entry += cells;
  if (entry >= cells) entry -= cells;
  return entry >= 0 && entry < cells ? entry : (entry % cells + cells) % cells;
}

/// Where a lookup at `entry` reads, on an axis of so many entries.
PARAISO_ANYWHERE std::int64_t confined(std::int64_t entry, std::int64_t entries, bool periodic) {
  return periodic ? wrapped(entry, entries) : entry < 0 ? 0 : entry < entries ? entry : entries - 1;
}

// Below, `extra` is 1 if the first and last entries lie on the walls, and `high` picks the wall.

PARAISO_ANYWHERE std::int64_t clamped(std::int64_t entry, std::int64_t cells, int extra) {
  return entry < 0 ? 0 : entry < cells + extra ? entry : cells + extra - 1;
}

PARAISO_ANYWHERE std::int64_t mirrored(std::int64_t entry, std::int64_t cells, int extra, bool high) {
  return clamped((high ? 2 * cells : 0) + extra - 1 - entry, cells, extra);
}

PARAISO_ANYWHERE std::int64_t inward(std::int64_t depth, std::int64_t cells, int extra, bool high) {
  return clamped(high ? cells + extra - 1 - depth : depth, cells, extra);
}

}  // namespace paraiso::math
