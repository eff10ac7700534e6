#include "runner/slice_shape.hpp"

#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::runner {
namespace {

using data::Spot;
using vvm::Point;

/// Of a slice's area, what a view of it must keep.
constexpr double kLeastSeen = 0.9;

/// Halfway through the slice's own cells, along an axis that it cuts.
std::vector<Point> corners_in_space(const vvm::Program& program, const vvm::Problem& problem,
                                    const Region& shown, const std::array<int, 2>& axes,
                                    const SliceShape& shape) {
  const int cut = vvm::kMaxAxes - axes[0] - axes[1];
  std::vector<Point> corners;
  for (const std::int64_t row : shape.faces[1]) {
    Region line = shown;
    ++line.end[axes[0]];
    line.end[cut] += cut < program.axes ? 1 : 0;
    line.end[axes[1]] = (line.begin[axes[1]] = row) + 1;
    const std::vector<Point> nodes = nodes_in_space(program, problem, line.begin, line.end);
    for (const std::int64_t column : shape.faces[0]) {
      vvm::Extents entry = line.begin;
      entry[axes[0]] = column;
      Point corner = nodes[line.position(entry)];
      entry[cut] = line.end[cut] - 1;
      const Point& other = nodes[line.position(entry)];
      const double radius = (std::hypot(corner[0], corner[1]) + std::hypot(other[0], other[1])) / 2;
      for (int each = 0; each < vvm::kMaxAxes; ++each) corner[each] = (corner[each] + other[each]) / 2;
      // The middle of a chord lies within the arc.
      const double chord = std::hypot(corner[0], corner[1]);
      const bool is_arc = chord > 0 && std::abs(std::hypot(other[0], other[1]) - radius) < 1e-6 * radius;
      corners.push_back(is_arc ? Point{corner[0] * radius / chord, corner[1] * radius / chord, corner[2]}
                               : corner);
    }
  }
  return corners;
}

/// With its sign for a view, so that folds cancel. Each cell's comes from its diagonals.
std::pair<double, double> seen_and_true_area(const std::vector<Point>& corners, const std::vector<Spot>& view,
                                             std::size_t width) {
  double seen = 0;
  double whole = 0;
  for (std::size_t at = 0; at + width + 1 < corners.size(); ++at) {
    if (at % width == width - 1) continue;
    const auto normal = [&](const auto& spots, int i, int j) {
      return (spots[at + width + 1][i] - spots[at][i]) * (spots[at + width][j] - spots[at + 1][j]) -
             (spots[at + width + 1][j] - spots[at][j]) * (spots[at + width][i] - spots[at + 1][i]);
    };
    seen += normal(view, 0, 1);
    whole += std::hypot(normal(corners, 0, 1), normal(corners, 1, 2), normal(corners, 2, 0));
  }
  return {std::abs(seen), whole};
}

}  // namespace

SliceShape shape_of_slice(const vvm::Program& program, const vvm::Problem& problem, const Region& shown,
                          const std::array<int, 2>& axes, std::int64_t most) {
  SliceShape shape;
  std::array<std::vector<double>, 2> places;
  for (const int side : {0, 1}) {
    const std::int64_t cells = problem.cells[axes[side]];
    const std::int64_t drawn = std::min(cells, most);
    for (std::int64_t face = 0; face <= drawn; ++face) shape.faces[side].push_back(face * cells / drawn);
    places[side] = coordinates(program, problem, axes[side], true, 0, cells + 1);
    shape.axis_names[side] = vvm::kAxisNames[axes[side]];
  }
  for (const std::int64_t row : shape.faces[1]) {
    for (const std::int64_t column : shape.faces[0])
      shape.corners.push_back({places[0][column], places[1][row]});
  }
  if (program.geometry.cartesian.empty()) return shape;
  const std::vector<Point> corners = corners_in_space(program, problem, shown, axes, shape);
  for (const bool is_from_above : {true, false}) {
    std::vector<Spot> view;
    for (const auto& [x, y, z] : corners)
      view.push_back(is_from_above ? Spot{x, y} : Spot{std::hypot(x, y), z});
    const auto [seen, whole] = seen_and_true_area(corners, view, shape.faces[0].size());
    if (seen > kLeastSeen * whole)
      return {{is_from_above ? "X" : "R", is_from_above ? "Y" : "Z"}, shape.faces, view};
  }
  return shape;
}

}  // namespace paraiso::runner
