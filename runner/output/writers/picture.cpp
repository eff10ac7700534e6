#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <mutex>

#include "data/images/image.hpp"
#include "data/images/png_writer.hpp"
#include "runner/output/writers/formats.hpp"
#include "runner/output/writers/writer.hpp"

namespace paraiso::runner {
namespace {

constexpr data::Colour kColourOfNan = {255, 0, 255};
constexpr std::int64_t kPixelsInBand = std::int64_t{1} << 16;
constexpr std::int64_t kMostBands = std::int64_t{1} << 16;

std::array<double, 2> finite_range(const Solver& solver, int component, const Region& shown) {
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  const vvm::Type type = solver.program().components[component].type;
  std::mutex mutex;
  solver.share_portions(component, shown, [&](const Region&, const std::vector<vvm::Scalar>& values) {
    std::array<double, 2> range = {HUGE_VAL, -HUGE_VAL};
    for (const vvm::Scalar each : values) {
      const double value = each.as_double(type);
      if (std::isfinite(value)) range = {std::min(range[0], value), std::max(range[1], value)};
    }
    const std::lock_guard lock(mutex);
    least = std::min(least, range[0]);
    greatest = std::max(greatest, range[1]);
  });
  // Adding zero leaves one sign of zero, whichever rank had it.
  return {0.0 - solver.comm().greatest(-least), 0.0 + solver.comm().greatest(greatest)};
}

std::uint8_t level_of(double value, const std::array<double, 2>& range) {
  if (!(range[0] < range[1])) return 0;
  return static_cast<std::uint8_t>(
      std::lround(255 * std::clamp((value / 2 - range[0] / 2) / (range[1] / 2 - range[0] / 2), 0.0, 1.0)));
}

struct Palette {
  vvm::Type type;
  bool is_colour = false;
  std::array<double, 2> range{};
  std::vector<data::Colour> colours;

  /// Of the next entry.
  [[nodiscard]] data::Colour colour_of(const char*& entry) const {
    data::Colour colour = kColourOfNan;
    for (std::size_t channel = 0; channel < (is_colour ? colour.size() : 1); ++channel) {
      const double value = unpack(entry, type).as_double(type);
      if (std::isnan(value)) continue;
      if (is_colour) colour[channel] = level_of(value, range);
      if (!is_colour) colour = colours[level_of(value, range)];
    }
    return colour;
  }
};

}  // namespace

void write_picture(const Solver& solver, const std::vector<int>& components, const Sink& sink,
                   const vvm::Recording::Output& output, std::map<std::string, std::string> notes) {
  const Region shown = shown_cells(output, solver.problem().cells);
  const bool is_colour = components.size() == 3;
  const std::array<double, 2> range = output.range ? *output.range
                                      : is_colour  ? std::array{0.0, 1.0}
                                                   : finite_range(solver, components[0], shown);
  const Palette palette{solver.program().components[components[0]].type, is_colour, range,
                        data::colormap(output.colormap)};
  notes["Range"] = fmt::format("[{}]", fmt::join(range, ", "));
  if (!is_colour) notes["Colormap"] = output.colormap;

  // Of the axes that are not sliced, the first goes to the right and the second upward.
  const int upward = output.slice[0] || output.slice[1] ? 2 : 1;
  const std::int64_t height =
      output.slice[0] && output.slice[1] ? 1 : shown.end[upward] - shown.begin[upward];
  const data::PngWriter png{shown.size() / height, height};
  const std::int64_t rows = std::max(kPixelsInBand / png.width, height / kMostBands + 1);
  const auto entries_of = [png, rows](std::int64_t band) {
    return Span{std::max<std::int64_t>(png.height - (band + 1) * rows, 0) * png.width,
                (png.height - band * rows) * png.width};
  };
  const auto encode = [png, rows, palette, entries_of](std::int64_t band, const char* entries) {
    std::vector<std::uint8_t> pixels(3 * entries_of(band).size());
    for (std::int64_t row = entries_of(band).size() / png.width; row-- > 0;) {
      for (std::int64_t column = 0; column < png.width; ++column)
        std::ranges::copy(palette.colour_of(entries), &pixels[3 * (row * png.width + column)]);
    }
    auto [bytes, tally] = png.band(band * rows, pixels);
    return Encoding::Unit{std::move(bytes), tally};
  };
  write_encoded(solver, sink.spool, sink.file, {.components = components, .shown = shown},
                {png.head(notes), (height + rows - 1) / rows, entries_of, encode,
                 [png](std::uint64_t tally) { return png.tail(tally); }});
}

}  // namespace paraiso::runner
