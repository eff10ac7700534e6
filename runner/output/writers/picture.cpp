#include <fmt/format.h>

#include <cmath>

#include "data/images/image.hpp"
#include "runner/output/writers/formats.hpp"
#include "runner/output/writers/writer.hpp"

namespace paraiso::runner {
namespace {

constexpr data::Colour kColourOfNan = {255, 0, 255};

std::array<double, 2> finite_range(const Solver& solver, int component, const Region& shown) {
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  for (const Region& region : shown.within(solver.own(component)).portions()) {
    for (const vvm::Scalar each : solver.get(component, region)) {
      const double value = each.as_double(solver.program().components[component].type);
      if (!std::isfinite(value)) continue;
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
  }
  // Adding zero leaves one sign of zero, whichever rank had it.
  return {0.0 - solver.comm().greatest(-least), 0.0 + solver.comm().greatest(greatest)};
}

std::uint8_t level_of(double value, const std::array<double, 2>& range) {
  if (!(range[0] < range[1])) return 0;
  return static_cast<std::uint8_t>(
      std::lround(255 * std::clamp((value / 2 - range[0] / 2) / (range[1] / 2 - range[0] / 2), 0.0, 1.0)));
}

}  // namespace

void write_picture(const Solver& solver, std::span<const int> components, const std::filesystem::path& path,
                   const vvm::Recording::Output& output, std::map<std::string, std::string> notes) {
  const Region shown = shown_cells(output, solver.problem().cells);
  const bool is_colour = components.size() == 3;
  const std::array<double, 2> range = output.range ? *output.range
                                      : is_colour  ? std::array{0.0, 1.0}
                                                   : finite_range(solver, components[0], shown);
  const std::vector<data::Colour> colours = data::colormap(output.colormap);
  notes["Range"] = fmt::format("[{}]", fmt::join(range, ", "));
  if (!is_colour) notes["Colormap"] = output.colormap;

  // Of the axes that are not sliced, the first goes to the right and the second upward.
  const int upward = output.slice[0] || output.slice[1] ? 2 : 1;
  const std::int64_t height =
      output.slice[0] && output.slice[1] ? 1 : shown.end[upward] - shown.begin[upward];
  const auto pixels_of = [&](std::int64_t row) {
    Region line = shown;
    if (height > 1) line.begin[upward] = (line.end[upward] -= row) - 1;
    std::vector<std::uint8_t> pixels(3 * line.size());
    for (std::size_t channel = 0; channel < components.size(); ++channel) {
      for (std::size_t place = 0; const vvm::Scalar each : solver.collect(components[channel], line)) {
        const double value = each.as_double(solver.program().components[components[channel]].type);
        if (is_colour)
          pixels[place + channel] = std::isnan(value) ? kColourOfNan[channel] : level_of(value, range);
        if (!is_colour)
          std::ranges::copy(std::isnan(value) ? kColourOfNan : colours[level_of(value, range)],
                            &pixels[place]);
        place += 3;
      }
    }
    return pixels;
  };
  if (solver.comm().leads()) return data::write_png(path, shown.size() / height, height, notes, pixels_of);
  for (std::int64_t row = 0; row < height; ++row) pixels_of(row);
}

}  // namespace paraiso::runner
