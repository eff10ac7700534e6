#include "pages/projection.hpp"

#include <algorithm>
#include <cmath>

#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::pages {
namespace {

using Spot = std::array<double, 2>;
using Triangle = std::array<Spot, 3>;

/// The corners of the samples, row by row.
struct Net {
  std::array<std::string, 2> labels;
  std::vector<Spot> corners;
};

double area_of(const Spot& a, const Spot& b, const Spot& c) {
  return ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
}

/// Calls `visit(sample, triangle)`, twice for each sample.
template <class Visit>
void for_each_triangle(const std::vector<Spot>& corners, const Sampling& sampling, const Visit& visit) {
  const std::int64_t width = sampling.counts[0];
  for (std::int64_t sample = 0; sample < width * sampling.counts[1]; ++sample) {
    const Spot* low = &corners[sample + sample / width];
    const Spot* high = low + width + 1;
    visit(sample, Triangle{low[0], low[1], high[1]});
    visit(sample, Triangle{low[0], high[1], high[0]});
  }
}

/// The views of the corners from four sides, and last their coordinates.
std::vector<Net> nets_of(const vvm::Program& program, const vvm::Problem& problem,
                         const vvm::Extents& first_cell, const Sampling& sampling) {
  const auto [across, upward] = sampling.axes;
  std::vector<Net> nets = {{{"x", "y"}},
                           {{"x", "z"}},
                           {{"y", "z"}},
                           {{"R", "z"}},
                           {{std::string(vvm::kAxisNames[across]), std::string(vvm::kAxisNames[upward])}}};
  const std::vector<double> columns =
      coordinates(program, problem, across, true, 0, problem.cells[across] + 1);
  const std::vector<double> rows = coordinates(program, problem, upward, true, 0, problem.cells[upward] + 1);
  for (std::int64_t j = 0; j <= sampling.counts[1]; ++j) {
    vvm::Extents begin = first_cell;
    begin[upward] = std::min(j * sampling.strides[1], problem.cells[upward]);
    vvm::Extents end = vvm::entries(begin, vvm::Offset{1, 1, 1});
    end[across] = problem.cells[across] + 1;
    const std::vector<vvm::Point> nodes = nodes_in_space(program, problem, begin, end);
    for (std::int64_t i = 0; i <= sampling.counts[0]; ++i) {
      const std::int64_t column = std::min(i * sampling.strides[0], problem.cells[across]);
      const auto [x, y, z] = nodes[column];
      const std::array<Spot, 5> views = {
          {{x, y}, {x, z}, {y, z}, {std::hypot(x, y), z}, {columns[column], rows[begin[upward]]}}};
      for (std::size_t view = 0; view < views.size(); ++view) nets[view].corners.push_back(views[view]);
    }
  }
  return nets;
}

/// A view in which the slice folds over hides some of it.
Net best_of(const std::vector<Net>& nets, const Sampling& sampling) {
  const Net* best = &nets.back();
  double most = 0;
  for (const Net& net : std::span(nets).first(nets.size() - 1)) {
    double area = 0;
    double covered = 0;
    for_each_triangle(net.corners, sampling, [&](std::int64_t, const Triangle& corners) {
      area += area_of(corners[0], corners[1], corners[2]);
      covered += std::abs(area_of(corners[0], corners[1], corners[2]));
    });
    if (std::abs(area) > 0.99 * covered && covered > 1.001 * most)
      std::tie(best, most) = std::pair(&net, covered);
  }
  return *best;
}

/// The corners are in pixels.
void fill(Projection& picture, std::int64_t sample, const Triangle& corners) {
  const auto [a, b, c] = corners;
  const auto pixels = [&](int side) {
    const auto [least, greatest] = std::minmax({a[side], b[side], c[side]});
    return std::pair(std::max<std::int64_t>(std::llround(least), 0),
                     std::min<std::int64_t>(std::llround(greatest), picture.counts[side]));
  };
  const auto [left, right] = pixels(0);
  const auto [bottom, top] = pixels(1);
  for (std::int64_t j = bottom; j < top; ++j) {
    for (std::int64_t i = left; i < right; ++i) {
      const Spot spot = {static_cast<double>(i) + 0.5, static_cast<double>(j) + 0.5};
      const auto [least, greatest] =
          std::minmax({area_of(a, b, spot), area_of(b, c, spot), area_of(c, a, spot)});
      if (least >= 0 || greatest <= 0) picture.samples[i + j * picture.counts[0]] = sample;
    }
  }
}

}  // namespace

Projection project(const vvm::Program& program, const vvm::Problem& problem, const vvm::Extents& first_cell,
                   const Sampling& sampling, std::int64_t longest_side) {
  Net net = best_of(nets_of(program, problem, first_cell, sampling), sampling);
  Projection picture{.labels = net.labels, .counts = {longest_side, longest_side}};
  for (const int side : {0, 1}) {
    const auto [least, greatest] =
        std::ranges::minmax(net.corners, {}, [&](const Spot& spot) { return spot[side]; });
    picture.extent[side] = {least[side], greatest[side]};
    for (Spot& spot : net.corners)
      spot[side] =
          (spot[side] - least[side]) / (greatest[side] - least[side]) * static_cast<double>(longest_side);
  }
  picture.samples.assign(longest_side * longest_side, -1);
  for_each_triangle(net.corners, sampling,
                    [&](std::int64_t sample, const Triangle& corners) { fill(picture, sample, corners); });
  return picture;
}

}  // namespace paraiso::pages
