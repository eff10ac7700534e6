#include "data/images/figure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace paraiso::data {
namespace {

// In pixels.
constexpr double kLongSide = 640;
constexpr double kLeastSide = 64;
constexpr double kLeastBar = 200;
constexpr double kLeftMargin = 110;
constexpr double kTopMargin = 44;
constexpr double kBottomMargin = 64;
constexpr double kRightMargin = 150;
constexpr double kTick = 5;

/// Round values, at most `most` of them.
std::vector<double> ticks_of(const Scale& scale, double most) {
  const auto [low, high] = scale.range;
  if (!(low < high && std::isfinite(high - low)))
    return std::isfinite(low) ? std::vector{low} : std::vector<double>();
  const bool counts_decades = scale.is_log && high >= 20 * low;
  const double from = counts_decades ? std::log10(low) : low;
  const double to = counts_decades ? std::log10(high) : high;
  const double least = std::max((to - from) / std::max(most, 2.0), counts_decades ? 1.0 : 0.0);
  const double power = std::pow(10, std::floor(std::log10(least)));
  const double step = power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
  std::vector<double> ticks;
  for (int each = 0; each <= most + 1; ++each) {
    const double tick = (std::ceil(from / step - 1e-9) + each) * step + 0.0;
    if (tick <= to + 1e-9 * step) ticks.push_back(counts_decades ? std::pow(10, tick) : tick);
  }
  return ticks;
}

/// With enough digits to tell it from its neighbours.
std::string tick_text(double tick, const Scale& scale) {
  const double digits = std::log10(std::abs(tick) / (scale.range[1] - scale.range[0])) + 3;
  return fmt::format("{:.{}g}", tick,
                     std::isfinite(digits) ? static_cast<int>(std::clamp(digits, 4.0, 16.0)) : 4);
}

/// A box of the raster, and the values at its sides.
struct Plot {
  Spot corner;  ///< Its lower left.
  Spot size;
  std::array<Scale, 2> scales;

  [[nodiscard]] Spot at(double right, double up) const {
    return {corner[0] + right * size[0], corner[1] - up * size[1]};
  }
  [[nodiscard]] Spot place_of(Spot value) const {
    return at(scales[0].share_of(value[0]), scales[1].share_of(value[1]));
  }

  void outline(Raster& raster) const {
    const std::array corners = {at(0, 0), at(1, 0), at(1, 1), at(0, 1)};
    for (std::size_t each = 0; each < corners.size(); ++each)
      raster.line(corners[each], corners[(each + 1) % 4]);
  }

  void label_side(Raster& raster, bool is_right) const {
    const double outward = is_right ? kTick : -kTick;
    for (const double tick : ticks_of(scales[1], size[1] / 50)) {
      const auto [x, y] = at(is_right ? 1 : 0, scales[1].share_of(tick));
      raster.line({x, y}, {x + outward, y});
      raster.write(tick_text(tick, scales[1]), {x + 2 * outward, y}, is_right ? 0 : 1);
    }
  }

  void label_bottom(Raster& raster) const {
    for (const double tick : ticks_of(scales[0], size[0] / 90)) {
      const auto [x, y] = at(scales[0].share_of(tick), 0);
      raster.line({x, y}, {x, y + kTick});
      raster.write(tick_text(tick, scales[0]), {x, y + kTick + Raster::kLetterHeight}, 0.5);
    }
  }
};

Scale extent_of(const std::vector<Spot>& spots, int axis) {
  const auto [least, greatest] =
      std::ranges::minmax(spots, {}, [axis](const Spot& spot) { return spot[axis]; });
  return {{least[axis], greatest[axis]}};
}

Plot plot_of(const Figure& figure) {
  Plot plot{.size = {kLongSide, kLongSide * 5 / 8}};
  if (figure.curve.empty()) {
    plot.scales = {extent_of(figure.corners, 0), extent_of(figure.corners, 1)};
    const auto length = [&](int axis) { return plot.scales[axis].range[1] - plot.scales[axis].range[0]; };
    for (const int axis : {0, 1})
      plot.size[axis] =
          std::max(kLeastSide, std::round(kLongSide * length(axis) / std::max(length(0), length(1))));
  } else {
    // Room above and below keeps the curve off the frame.
    const auto [low, high] = figure.scale.range;
    const double room = figure.scale.is_log ? std::pow(high / low, 0.04) : 0.04 * (high - low);
    plot.scales = {extent_of(figure.curve, 0), figure.scale};
    plot.scales[1].range =
        figure.scale.is_log ? Spot{low / room, high * room} : Spot{low - room, high + room};
  }
  plot.corner = {kLeftMargin + 0.5, kTopMargin + plot.size[1] + 0.5};
  return plot;
}

void draw_bar(Raster& raster, const Figure& figure, const Plot& plot) {
  const double height = std::max(plot.size[1], kLeastBar);
  const Plot bar{{plot.at(1, 0)[0] + 20, plot.at(1, 1)[1] + height}, {18, height}, {Scale(), figure.scale}};
  const double step = 1 / static_cast<double>(figure.bar.size());
  for (double low = 0; const Colour colour : figure.bar) {
    raster.fill({bar.at(0, low), bar.at(1, low), bar.at(1, low + step), bar.at(0, low + step)}, colour);
    low += step;
  }
  bar.outline(raster);
  bar.label_side(raster, true);
}

}  // namespace

double Scale::share_of(double value) const {
  if (!(range[0] < range[1]) || (is_log && !(value > 0))) return 0;
  const auto along = [&](double each) { return is_log ? std::log(each) : each / 2; };
  return std::clamp((along(value) - along(range[0])) / (along(range[1]) - along(range[0])), 0.0, 1.0);
}

Raster draw(const Figure& figure) {
  constexpr Colour kCurve = {31, 104, 180};
  const Plot plot = plot_of(figure);
  const double heading =
      Raster::kLetterWidth * static_cast<double>(figure.title.size() + figure.remark.size() + 2);
  const double width = std::max(plot.size[0], heading);
  Raster raster(static_cast<int>(kLeftMargin + width + (figure.bar.empty() ? kBottomMargin : kRightMargin)),
                static_cast<int>(kTopMargin + std::max(plot.size[1], kLeastBar) + kBottomMargin));
  for (std::int64_t cell = 0; cell < std::ssize(figure.cells); ++cell) {
    const auto corner = [&](std::int64_t right, std::int64_t up) {
      return plot.place_of(figure.corners[cell + cell / figure.columns + right + up * (figure.columns + 1)]);
    };
    raster.fill({corner(0, 0), corner(1, 0), corner(1, 1), corner(0, 1)}, figure.cells[cell]);
  }
  for (std::size_t each = 1; each < figure.curve.size(); ++each)
    raster.line(plot.place_of(figure.curve[each - 1]), plot.place_of(figure.curve[each]), kCurve);
  plot.outline(raster);
  plot.label_side(raster, false);
  plot.label_bottom(raster);
  raster.write(figure.axis_names[0], {plot.at(0.5, 0)[0], plot.corner[1] + 44}, 0.5);
  raster.write(figure.axis_names[1], {10, plot.at(0, 0.5)[1]}, 0);
  raster.write(figure.title, {kLeftMargin, kTopMargin / 2}, 0);
  raster.write(figure.remark, {kLeftMargin + width, kTopMargin / 2}, 1);
  if (!figure.bar.empty()) draw_bar(raster, figure, plot);
  return raster;
}

}  // namespace paraiso::data
