#include "runtime/plan/levels.hpp"

#include <algorithm>
#include <limits>

#include "runtime/math/grid.hpp"
#include "runtime/plan/tasks.hpp"

namespace paraiso::runtime {
namespace {

/// An axis is halved while its cells are at most this many times as long as the shortest. A smoother damps
/// only what varies quickly along the axes of short cells, so the next grid must still hold the rest.
constexpr double kLongestHalved = 1.37;

/// Exchanges take longer than all the work on so few cells.
constexpr Index kMostGatheredCells = 4096;
/// So does waking a thread for fewer than these.
constexpr Index kLeastSharedCells = 16384;

Index parts_of(Index length, Index part) { return round_up(length, part) / part; }

// Lengths are in units that make both cells whole numbers.
math::Taps mean_taps(Index from, Index to, Index target) {
  math::Taps taps{};
  for (Index entry = target * from / to; entry * to < (target + 1) * from; ++entry) {
    const Index overlap =
        std::min((entry + 1) * to, (target + 1) * from) - std::max(entry * to, target * from);
    taps.entries[taps.count] = static_cast<int>(entry);
    taps.weights[taps.count++] = static_cast<double>(overlap) / static_cast<double>(from);
  }
  return taps;
}

math::Taps linear_taps(Index from, Index to, Index target) {
  const Index position = (2 * target + 1) * from + to;  // from the centre of the first ghost
  const int above = static_cast<int>(position / (2 * to));
  const double share = static_cast<double>(position % (2 * to)) / static_cast<double>(2 * to);
  return {2, {above - 1, above}, {1 - share, share}};
}

/// Tiles keep the size that suits the cache, and are evened out among the threads.
void fit_level_tiles(paraiso_settings& settings, int slab_axis) {
  Index cells = 1;
  Index tiles = 1;
  for (int axis = 0; axis <= slab_axis; ++axis) {
    const Index part = parts_of(settings.cells[axis], settings.split[axis]);
    Index count = settings.tile[axis] == 0 ? 1 : parts_of(part, settings.tile[axis]);
    cells *= part;
    while (axis == slab_axis && cells >= kLeastSharedCells && count < part &&
           tiles * count % settings.threads != 0 && tiles * count < 4 * settings.threads)
      ++count;
    tiles *= count;
    if (axis > 0) settings.tile[axis] = parts_of(part, count);
  }
}

}  // namespace

std::optional<Cells> coarser_cells(const Cells& cells, const double* low, const double* high,
                                   bool evens_spacings) {
  const auto spacing = [&](int axis) { return (high[axis] - low[axis]) / static_cast<double>(cells[axis]); };
  double shortest = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < 3; ++axis)
    shortest = cells[axis] > 1 ? std::min(shortest, spacing(axis)) : shortest;
  Cells coarser = cells;
  for (int axis = 0; axis < 3; ++axis) {
    if (!evens_spacings || spacing(axis) <= kLongestHalved * shortest)
      coarser[axis] = parts_of(cells[axis], 2);
  }
  return coarser == cells ? std::nullopt : std::optional(coarser);
}

std::vector<math::Taps> taps_along(Resampler resampler, Index from, Index to, Interval targets) {
  const bool is_linear = resampler == Resampler::Linear && from != to;
  const int count =
      is_linear ? 2 : static_cast<int>(parts_of(from, to)) + (from % to == 0 || to % from == 0 ? 0 : 1);
  std::vector<math::Taps> all;
  for (Index target = targets.begin; target < targets.end; ++target) {
    math::Taps& taps = all.emplace_back((is_linear ? linear_taps : mean_taps)(from, to, target));
    for (; taps.count < count; ++taps.count) taps.entries[taps.count] = taps.entries[taps.count - 1];
  }
  return all;
}

std::vector<math::Taps> wrapped_taps(std::vector<math::Taps> taps, Index cells) {
  for (math::Taps& each : taps) {
    for (int& entry : each.entries) entry = static_cast<int>(math::wrapped(entry, cells));
  }
  return taps;
}

LevelDescription::LevelDescription(const Description& finest) : Description(finest), routines_(1) {
  for (const ArrayInfo& array : finest.arrays) arrays_.push_back({array.pool, -1});
  std::array<int, 2> positions{};
  for (const LevelInfo& level : finest.levels) {
    routines_.push_back(*level.routine);
    for (const int array : level.routine->own) {
      ArrayInfo& info = arrays_[array];
      if (info.position < 0) info.position = positions[static_cast<int>(info.pool)]++;
    }
  }
  routines_.emplace_back();  // The first and the last stand for a step and its refill.
  arrays = {arrays_.data(), static_cast<int>(arrays_.size())};
  routines = {routines_.data(), static_cast<int>(routines_.size())};
  components = {};
  point_sets = {};
  point_arrays = {};
  sparse_count = 0;
  initial_block = step_block = time_step_block = 0;
}

std::optional<Decomposition> coarser_grid(const Decomposition& grid, const LevelDescription& description) {
  paraiso_settings settings = grid.settings();
  const std::optional<Cells> cells =
      coarser_cells(std::to_array(settings.cells), settings.low, settings.high, description.evens_spacings);
  if (!cells) return std::nullopt;
  std::ranges::copy(*cells, settings.cells);
  settings.time_block = settings.halo = 1;
  settings.skew = settings.overlap = settings.stream = 0;
  const auto fitted = [&](int rank) {
    paraiso_settings own = settings;
    if (own.on_gpu == 0) fit_level_tiles(own, description.slab_axis());
    return Decomposition(description, own, rank);
  };
  try {
    if ((*cells)[0] * (*cells)[1] * (*cells)[2] > kMostGatheredCells) return fitted(grid.subdomain().rank());
  } catch (const Refusal&) {  // NOLINT(bugprone-empty-catch): parts that would be too thin are gathered
  }
  settings.network = nullptr;
  std::fill_n(settings.split, 3, 1);
  return fitted(0);
}

}  // namespace paraiso::runtime
