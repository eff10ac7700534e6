#include "runner/output/writers/mesh.hpp"

#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::runner {
namespace {

using Constant = data::SeriesFile::Constant;
using vvm::Extents;
using vvm::Type;

/// VTK's numbers for a line, a quadrilateral and a hexahedron.
constexpr std::array<std::uint8_t, vvm::kMaxAxes> kCellTypes = {3, 9, 12};
/// In VTK's order. A line has the first two, and a quadrilateral four.
constexpr std::array<Extents, 8> kCorners = {
    {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}}};

template <class Item>
std::string_view bytes_of(const std::vector<Item>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
}

/// `items(portion)` gives those of each part of the region.
template <class Items>
Constant by_portions(const std::string& name, Type type, data::hdf5::Shape shape, const Region& region,
                     Items items) {
  return {"/VTKHDF/" + name, type, std::move(shape), [region, items](const Constant::Sink& sink) {
            for (const Region& portion : region.portions()) sink(bytes_of(items(portion)));
          }};
}

Constant count_of(const std::string& name, std::int64_t count) {
  return by_portions("NumberOf" + name, Type::Int64, {1}, {{}, {1, 1, 1}},
                     [count](const Region&) { return std::vector{count}; });
}

/// VTK would give such cells a negative volume. It is judged at a corner that lies on no axis of rotation.
bool is_left_handed(const vvm::Program& program, const vvm::Problem& problem) {
  const Extents corner = {problem.cells[0] - 1, problem.cells[1] / 2, 0};
  const std::vector<vvm::Point> nodes =
      nodes_in_space(program, problem, corner, vvm::entries(corner, vvm::Offset{2, 2, 2}));
  const auto edge = [&](int axis, int k) { return nodes[1][k % 3] - nodes[1 ^ (1 << axis)][k % 3]; };
  double volume = 0;
  for (int k = 0; k < 3; ++k)
    volume += edge(0, k) * (edge(1, k + 1) * edge(2, k + 2) - edge(1, k + 2) * edge(2, k + 1));
  return volume < 0;
}

}  // namespace

std::vector<Constant> mesh_of(const vvm::Program& program, const vvm::Problem& problem, const Region& cells) {
  Region nodes = cells;
  for (int axis = 0; axis < program.axes; ++axis) ++nodes.end[axis];
  const int corners = 1 << program.axes;
  const int flip = program.axes == vvm::kMaxAxes && is_left_handed(program, problem) ? corners / 2 : 0;
  const auto points = [&program, &problem](const Region& portion) {
    return nodes_in_space(program, problem, portion.begin, portion.end);
  };
  const auto connectivity = [nodes, corners, flip](const Region& portion) {
    std::vector<std::int64_t> numbers;
    portion.for_each([&](const Extents& cell) {
      for (int each = 0; each < corners; ++each) {
        const Extents& corner = kCorners[each ^ flip];
        numbers.push_back(nodes.position({cell[0] + corner[0], cell[1] + corner[1], cell[2] + corner[2]}));
      }
    });
    return numbers;
  };
  const auto offsets = [corners](const Region& portion) {
    std::vector<std::int64_t> numbers;
    portion.for_each([&](const Extents& cell) { numbers.push_back(cell[0] * corners); });
    return numbers;
  };
  const auto types = [type = kCellTypes[program.axes - 1]](const Region& portion) {
    return std::vector(portion.size(), type);
  };
  return {count_of("Points", nodes.size()),
          count_of("Cells", cells.size()),
          count_of("ConnectivityIds", cells.size() * corners),
          by_portions("Points", Type::Float64, {nodes.size(), 3}, nodes, points),
          by_portions("Connectivity", Type::Int64, {cells.size() * corners}, cells, connectivity),
          by_portions("Offsets", Type::Int64, {cells.size() + 1}, {{}, {cells.size() + 1, 1, 1}}, offsets),
          by_portions("Types", Type::Bool, {cells.size()}, cells, types)};
}

}  // namespace paraiso::runner
