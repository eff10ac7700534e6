#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <mutex>

#include "data/images/figure.hpp"
#include "data/images/image.hpp"
#include "data/images/png_writer.hpp"
#include "runner/output/writers/formats.hpp"
#include "runner/output/writers/writer.hpp"
#include "runner/slice_shape.hpp"
#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::runner {
namespace {

constexpr data::Colour kColourOfNan = {255, 0, 255};
constexpr std::int64_t kPixelsInBand = std::int64_t{1} << 16;
constexpr std::int64_t kMostBands = std::int64_t{1} << 16;
/// Along a side of an annotated picture.
constexpr std::int64_t kMostDrawnCells = 1024;

std::array<double, 2> finite_range(const Solver& solver, int component, const Region& shown, bool is_log) {
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  const vvm::Type type = solver.program().components[component].type;
  std::mutex mutex;
  solver.share_portions(component, shown, [&](const Region&, const std::vector<vvm::Scalar>& values) {
    std::array<double, 2> range = {HUGE_VAL, -HUGE_VAL};
    for (const vvm::Scalar each : values) {
      const double value = each.as_double(type);
      if (std::isfinite(value) && (value > 0 || !is_log))
        range = {std::min(range[0], value), std::max(range[1], value)};
    }
    const std::lock_guard lock(mutex);
    least = std::min(least, range[0]);
    greatest = std::max(greatest, range[1]);
  });
  // Adding zero leaves one sign of zero, whichever rank had it.
  return {0.0 - solver.comm().greatest(-least), 0.0 + solver.comm().greatest(greatest)};
}

std::uint8_t level_of(double value, const data::Scale& scale) {
  return static_cast<std::uint8_t>(std::lround(255 * scale.share_of(value)));
}

struct Palette {
  vvm::Type type;
  bool is_colour = false;
  data::Scale scale;
  std::vector<data::Colour> colours;

  /// Of the next entry.
  [[nodiscard]] data::Colour colour_of(const char*& entry) const {
    data::Colour colour = kColourOfNan;
    for (std::size_t channel = 0; channel < (is_colour ? colour.size() : 1); ++channel) {
      const double value = unpack(entry, type).as_double(type);
      if (std::isnan(value)) continue;
      if (is_colour) colour[channel] = level_of(value, scale);
      if (!is_colour) colour = colours[level_of(value, scale)];
    }
    return colour;
  }
};

/// All but the values.
data::Figure empty_figure(const Solver& solver, const Region& shown, const vvm::Recording::Output& output,
                          const Palette& palette, const std::string& title, SliceShape& shape) {
  const vvm::Program& program = solver.program();
  data::Figure figure{
      .title = title, .remark = fmt::format("t = {:.5g}", solver.now().time), .scale = palette.scale};
  std::vector<int> axes;
  for (int axis = 0; axis < program.axes; ++axis) {
    if (!output.slice[axis]) axes.push_back(axis);
    if (output.slice[axis])
      figure.title += fmt::format(
          ", {} = {:.4g}", vvm::kAxisNames[axis],
          coordinates(program, solver.problem(), axis, false, shown.begin[axis], shown.end[axis])[0]);
  }
  if (axes.size() < 2) {
    const int axis = axes.empty() ? 0 : axes[0];
    figure.axis_names[0] = vvm::kAxisNames[axis];
    for (const double place :
         coordinates(program, solver.problem(), axis, false, shown.begin[axis], shown.end[axis]))
      figure.curve.push_back({place, 0});
    return figure;
  }
  shape = shape_of_slice(program, solver.problem(), shown, {axes[0], axes[1]}, kMostDrawnCells);
  figure.axis_names = shape.axis_names;
  figure.columns = std::ssize(shape.faces[0]) - 1;
  figure.corners = std::move(shape.corners);
  figure.bar = palette.colours;
  return figure;
}

/// One rank draws it all.
Encoding annotated(const Solver& solver, const SharedArray& array, const vvm::Recording::Output& output,
                   const Palette& palette, const std::map<std::string, std::string>& notes) {
  SliceShape shape;
  const data::Figure empty = empty_figure(solver, array.shown, output, palette, notes.at("Title"), shape);
  const auto encode = [empty, faces = shape.faces, palette, notes,
                       bytes = array.entry_bytes(solver.program())](std::int64_t, const char* entries) {
    data::Figure figure = empty;
    for (const char* entry = entries; data::Spot & spot : figure.curve)
      spot[1] = unpack(entry, palette.type).as_double(palette.type);
    for (std::size_t row = 0; row + 1 < faces[1].size(); ++row) {
      for (std::int64_t column = 0; column < figure.columns; ++column) {
        const char* entry = entries + (faces[1][row] * faces[0].back() + faces[0][column]) * bytes;
        figure.cells.push_back(palette.colour_of(entry));
      }
    }
    const data::Raster raster = draw(figure);
    const data::PngWriter png{raster.width(), raster.height()};
    const auto [band, tally] = png.band(0, raster.pixels());
    return Encoding::Unit{png.head(notes) + band + png.tail(tally)};
  };
  return {"", 1, [count = array.shown.size()](std::int64_t) { return Span{0, count}; }, encode};
}

}  // namespace

void write_picture(const Solver& solver, const std::vector<int>& components, const Sink& sink,
                   const vvm::Recording::Output& output, std::map<std::string, std::string> notes) {
  const Region shown = shown_cells(output, solver.problem().cells);
  const bool is_colour = components.size() == 3;
  const std::array<double, 2> range = output.range ? *output.range
                                      : is_colour  ? std::array{0.0, 1.0}
                                                  : finite_range(solver, components[0], shown, output.is_log);
  const Palette palette{solver.program().components[components[0]].type,
                        is_colour,
                        {range, output.is_log},
                        data::colormap(output.colormap)};
  notes["Range"] = fmt::format("[{}]", fmt::join(range, ", "));
  if (!is_colour) notes["Colormap"] = output.colormap;
  if (output.is_log) notes["Scale"] = "log";
  const SharedArray array{.components = components, .shown = shown};
  if (output.is_annotated)
    return write_encoded(solver, sink.spool, sink.file, array,
                         annotated(solver, array, output, palette, notes));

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
  write_encoded(solver, sink.spool, sink.file, array,
                {png.head(notes), (height + rows - 1) / rows, entries_of, encode,
                 [png](std::uint64_t tally) { return png.tail(tally); }});
}

}  // namespace paraiso::runner
