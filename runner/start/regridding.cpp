#include "runner/start/regridding.hpp"

#include "runtime/math/grid.hpp"
#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::runner {
namespace {

using vvm::Extents;

Extents moved_to(Extents entry, int axis, std::int64_t index) {
  entry[axis] = index;
  return entry;
}

Region spanning(const Region& region, int axis, std::int64_t begin, std::int64_t end) {
  return {moved_to(region.begin, axis, begin), moved_to(region.end, axis, end)};
}

template <class Value>
Brick tabulated(const Region& region, const Value& value) {
  Brick brick{region};
  region.for_each([&](const Extents& entry) { brick[entry] = value(entry); });
  return brick;
}

double minmod(double a, double b) { return (a > 0) != (b > 0) ? 0 : std::abs(a) < std::abs(b) ? a : b; }

}  // namespace

Regridding::Regridding(const vvm::Program& program, const vvm::Problem& problem, const Extents& old_cells,
                       Reader read, bool has_slopes)
    : program_(program), grids_(program.axes + 1, problem), read_(std::move(read)), has_slopes_(has_slopes) {
  for (int grid = 0; grid < program.axes; ++grid)
    std::copy(old_cells.begin() + grid, old_cells.end(), grids_[grid].cells.begin() + grid);
  for (const vvm::Field& field : program.fields) {
    for (int axis = 0; field.is_divergence_free && axis < program.axes; ++axis)
      divergence_free_[field.components[axis]] = &field;
  }
}

int Regridding::measure_of(int component) const {
  if (const auto found = divergence_free_.find(component); found != divergence_free_.end())
    return 1 + static_cast<int>(std::ranges::find(found->second->components, component) -
                                found->second->components.begin());
  const vvm::Component& declared = program_.components[component];
  const bool is_centred = std::all_of(declared.staggered.along.begin(),
                                      declared.staggered.along.begin() + program_.axes, std::logical_not());
  return is_centred && !declared.is_profile() ? kVolume : kPlain;
}

Brick Regridding::inside(int grid, int component, const Region& region) const {
  if (grid == 0) return read_(component, region);
  const int axis = grid - 1;
  const vvm::Component& declared = program_.components[component];
  if (old_cells(axis) == new_cells(axis) || !declared.has_axis(axis) || declared.set != vvm::kNoSet)
    return inside(axis, component, region);
  const bool refines = new_cells(axis) > old_cells(axis);
  if (!is_real(declared.type)) return picked(axis, component, region);
  if (declared.staggered[axis] == 0)
    return refines ? shared_out(axis, component, region) : summed(axis, component, region);
  if (!divergence_free_.contains(component)) return interpolated(axis, component, region);
  return refines ? balanced(axis, component, region) : picked(axis, component, region);
}

/// Beyond the grid it wraps, or repeats the last entry.
Brick Regridding::around(int grid, int component, const Region& region) const {
  const Extents counts = entries(program_, grids_[grid], program_.components[component]);
  for (int axis = 0; axis < program_.axes; ++axis) {
    if (region.begin[axis] >= 0 && region.end[axis] <= counts[axis]) continue;
    Brick whole{region};
    for (std::int64_t first = region.begin[axis]; first < region.end[axis];) {
      const std::int64_t image = math::confined(first, counts[axis], program_.periodic[axis]);
      const std::int64_t length = program_.periodic[axis] || image == first
                                      ? std::min(region.end[axis] - first, counts[axis] - image)
                                      : 1;
      const Brick part = around(grid, component, spanning(region, axis, image, image + length));
      part.region.for_each([&](const Extents& entry) {
        whole[moved_to(entry, axis, entry[axis] - image + first)] = part[entry];
      });
      first += length;
    }
    return whole;
  }
  return inside(grid, component, region);
}

Brick Regridding::sizes(int grid, int measure, const Region& region) const {
  const vvm::Problem& problem = grids_[grid];
  if (measure != kPlain && !program_.geometry.measures.empty())
    return {region,
            geometry_on(program_, problem, program_.geometry.measures[measure], region.begin, region.end)};
  double size = 1;
  for (int axis = 0; axis < program_.axes; ++axis)
    size *= measure == 1 + axis
                ? 1
                : (problem.high[axis] - problem.low[axis]) / static_cast<double>(problem.cells[axis]);
  return {region, std::vector(region.size(), size)};
}

Brick Regridding::fluxes(int grid, int component, const Region& region) const {
  Brick all = around(grid, component, region);
  std::ranges::transform(all.values, sizes(grid, measure_of(component), region).values, all.values.begin(),
                         std::multiplies());
  return all;
}

Brick Regridding::picked(int axis, int component, const Region& region) const {
  const std::int64_t half = 1 - program_.components[component].staggered[axis];
  const auto nearest = [&](std::int64_t index) {
    return (2 * index + half) * old_cells(axis) / (2 * new_cells(axis));
  };
  const Brick old =
      inside(axis, component,
             spanning(region, axis, nearest(region.begin[axis]), nearest(region.end[axis] - 1) + 1));
  return tabulated(region,
                   [&](const Extents& entry) { return old[moved_to(entry, axis, nearest(entry[axis]))]; });
}

Brick Regridding::summed(int axis, int component, const Region& region) const {
  const std::int64_t ratio = old_cells(axis) / new_cells(axis);
  const Region fine = spanning(region, axis, region.begin[axis] * ratio, region.end[axis] * ratio);
  const Brick old = inside(axis, component, fine);
  const Brick parts = sizes(axis, measure_of(component), fine);
  const Brick wholes = sizes(axis + 1, measure_of(component), region);
  return tabulated(region, [&](const Extents& entry) {
    double sum = 0;
    for (std::int64_t part = 0; part < ratio; ++part) {
      const Extents at = moved_to(entry, axis, entry[axis] * ratio + part);
      // A face on an axis of rotation has no area.
      sum += old[at] * (wholes[entry] == 0 ? 1 / static_cast<double>(ratio) : parts[at] / wholes[entry]);
    }
    return sum;
  });
}

Brick Regridding::shared_out(int axis, int component, const Region& region) const {
  const std::int64_t ratio = new_cells(axis) / old_cells(axis);
  const Region coarse =
      spanning(region, axis, region.begin[axis] / ratio, (region.end[axis] - 1) / ratio + 1);
  const Brick old =
      around(axis, component, spanning(coarse, axis, coarse.begin[axis] - 1, coarse.end[axis] + 1));
  const Brick wholes = sizes(axis, measure_of(component), coarse);
  const Brick parts = sizes(axis + 1, measure_of(component),
                            spanning(coarse, axis, coarse.begin[axis] * ratio, coarse.end[axis] * ratio));
  return tabulated(region, [&](const Extents& entry) {
    const std::int64_t cell = entry[axis] / ratio;
    const auto value = [&](int offset) { return old[moved_to(entry, axis, cell + offset)]; };
    double size = 0;
    double moment = 0;
    for (std::int64_t part = cell * ratio; part < (cell + 1) * ratio; ++part) {
      size += parts[moved_to(entry, axis, part)];
      moment += parts[moved_to(entry, axis, part)] * static_cast<double>(entry[axis] - part);
    }
    if (size == 0) return value(0);
    const double slope = has_slopes_ ? minmod(value(1) - value(0), value(0) - value(-1)) : 0;
    return value(0) * (wholes[moved_to(entry, axis, cell)] / size) +
           slope * moment / size / static_cast<double>(ratio);
  });
}

/// Linear between faces, or the transpose of that. A wall keeps its value.
Brick Regridding::interpolated(int axis, int component, const Region& region) const {
  const std::int64_t parts = std::max<std::int64_t>(new_cells(axis) / old_cells(axis), 1);
  const std::int64_t reach = std::max<std::int64_t>(old_cells(axis) / new_cells(axis), 1);
  const auto below = [&](std::int64_t face) { return face * reach / parts; };
  const Brick old = around(
      axis, component,
      spanning(region, axis, below(region.begin[axis]) - reach, below(region.end[axis] - 1) + reach + 1));
  return tabulated(region, [&](const Extents& entry) {
    const auto value = [&](std::int64_t offset) {
      return old[moved_to(entry, axis, below(entry[axis]) + offset)];
    };
    if (parts > 1)
      return std::lerp(value(0), value(1),
                       static_cast<double>(entry[axis] % parts) / static_cast<double>(parts));
    if (!program_.periodic[axis] && entry[axis] % new_cells(axis) == 0) return value(0);
    double sum = 0;
    for (std::int64_t offset = 1 - reach; offset < reach; ++offset)
      sum += value(offset) * static_cast<double>(reach - std::abs(offset));
    return sum / static_cast<double>(reach * reach);
  });
}

Brick Regridding::balanced(int axis, int component, const Region& region) const {
  const std::int64_t ratio = new_cells(axis) / old_cells(axis);
  const std::int64_t first = std::min(region.begin[axis] / ratio, old_cells(axis) - 1);
  const std::int64_t end = std::min((region.end[axis] - 1) / ratio + 1, old_cells(axis));
  const Brick old = around(axis, component, spanning(region, axis, first, end + 1));
  const Brick old_areas = sizes(axis, 1 + axis, old.region);
  const Region cells = spanning(region, axis, first * ratio, end * ratio);
  Brick sideways{cells};  // what flows out along the other axes
  for (int other = 0; other < program_.axes; ++other) {
    if (other == axis) continue;
    const Brick flux = fluxes(axis + 1, divergence_free_.at(component)->components[other],
                              spanning(cells, other, cells.begin[other], cells.end[other] + 1));
    cells.for_each([&](const Extents& cell) {
      sideways[cell] += flux[moved_to(cell, other, cell[other] + 1)] - flux[cell];
    });
  }
  const Brick volumes = sizes(axis + 1, kVolume, cells);
  const Brick areas = sizes(axis + 1, 1 + axis, region);
  return tabulated(region, [&](const Extents& face) {
    const Extents low = moved_to(face, axis, face[axis] / ratio);
    if (face[axis] % ratio == 0) return old[low];
    const Extents high = moved_to(low, axis, low[axis] + 1);
    std::array<double, 2> outflow{};  // below the face, and above it
    std::array<double, 2> volume{};
    for (std::int64_t part = low[axis] * ratio; part < high[axis] * ratio; ++part) {
      outflow[part < face[axis] ? 0 : 1] += sideways[moved_to(face, axis, part)];
      volume[part < face[axis] ? 0 : 1] += volumes[moved_to(face, axis, part)];
    }
    return std::lerp(old[low] * old_areas[low] - outflow[0], old[high] * old_areas[high] + outflow[1],
                     volume[0] / (volume[0] + volume[1])) /
           areas[face];
  });
}

}  // namespace paraiso::runner
