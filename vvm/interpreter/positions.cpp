// Where entries lie, on any spacing and under any metric.
#include <numeric>

#include "runtime/math/grid.hpp"
#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::vvm {

std::vector<double> coordinates(const Program& program, const Problem& problem, int axis, bool at_faces,
                                std::int64_t begin, std::int64_t end) {
  if (const auto& stretched = program.geometry.stretched[axis]; stretched && begin < end) {
    Extents from = {0, 0, 0};
    Extents to = {1, 1, 1};
    std::tie(from[axis], to[axis]) = std::pair(begin, end);
    return geometry_on(program, problem, (*stretched)[at_faces ? 1 : 0], from, to);
  }
  std::vector<double> values;
  for (std::int64_t entry = begin; entry < end; ++entry)
    values.push_back(
        math::coordinate(problem.low[axis], problem.high[axis], problem.cells[axis], entry, at_faces));
  return values;
}

double entry_at(const Program& program, const Problem& problem, int axis, bool at_faces, double coordinate) {
  const std::int64_t cells = problem.cells[axis];
  if (!program.geometry.stretched[axis]) {
    return (coordinate - problem.low[axis]) / (problem.high[axis] - problem.low[axis]) *
               static_cast<double>(cells) -
           (at_faces ? 0 : 0.5);
  }
  std::int64_t below = program.periodic[axis] ? -1 : 0;
  std::int64_t above = at_faces || program.periodic[axis] ? cells : std::max<std::int64_t>(cells - 1, 1);
  while (above - below > 1) {
    const std::int64_t middle = std::midpoint(below, above);
    (coordinates(program, problem, axis, at_faces, middle, middle + 1)[0] <= coordinate ? below : above) =
        middle;
  }
  const std::vector<double> ends = coordinates(program, problem, axis, at_faces, below, above + 1);
  return static_cast<double>(below) + (coordinate - ends[0]) / (ends[1] - ends[0]);
}

std::vector<Point> nodes_in_space(const Program& program, const Problem& problem, const Extents& begin,
                                  const Extents& end) {
  std::vector<Point> nodes((end[0] - begin[0]) * (end[1] - begin[1]) * (end[2] - begin[2]));
  const std::vector<Value>& cartesian = program.geometry.cartesian;
  std::size_t stride = 1;
  for (int axis = 0; axis < (cartesian.empty() ? program.axes : kMaxAxes); ++axis) {
    const std::vector<double> values = cartesian.empty()
                                           ? coordinates(program, problem, axis, true, begin[axis], end[axis])
                                           : geometry_on(program, problem, cartesian[axis], begin, end);
    for (std::size_t node = 0; node < nodes.size(); ++node)
      nodes[node][axis] = values[node / stride % values.size()];
    if (cartesian.empty()) stride *= values.size();
  }
  return nodes;
}

}  // namespace paraiso::vvm
