// How a field appears in a file.
#include <fmt/format.h>

#include <algorithm>

#include "runner/fields.hpp"

namespace paraiso::runner {

int grid_axes(const vvm::Program& program, const vvm::Field& field) {
  return first_of(program, field).uniform ? 0 : program.axes;
}

Shape file_shape(const vvm::Program& program, const vvm::Problem& problem, const vvm::Field& field) {
  vvm::Offset extra;
  for (const int component : field.components) extra = greatest(extra, program.components[component].extra);
  const vvm::Extents size = entries(problem.cells, extra);
  Shape shape(size.begin(), size.begin() + grid_axes(program, field));
  shape.insert(shape.end(), field.shape.begin(), field.shape.end() - (field.is_complex ? 1 : 0));
  return shape;
}

vvm::Extents grid_part(const Shape& shape, int axes) {
  vvm::Extents size = {1, 1, 1};
  std::copy_n(shape.begin(), axes, size.begin());
  return size;
}

std::string label_of(const vvm::Field& field, std::size_t slot) {
  std::string subscripts;
  for (auto length = field.shape.rbegin(); length != field.shape.rend(); slot /= *length++) {
    const bool is_part = field.is_complex && subscripts.empty();
    subscripts.insert(0, !is_part ? fmt::format("[{}]", slot % *length) : slot % 2 == 0 ? ".re" : ".im");
  }
  return field.name + subscripts;
}

std::vector<std::string> diagnostic_labels(const vvm::Program& program) {
  std::vector<std::string> labels;
  for (const vvm::Reading& reading : program.diagnostics) {
    for (std::size_t slot = 0; slot < reading.results.size(); ++slot)
      labels.push_back(label_of({reading.name, reading.shape}, slot));
  }
  return labels;
}

std::string number_text(vvm::Scalar value, vvm::Type type) {
  if (!is_real(type)) return fmt::to_string(value.integer());
  if (std::isnan(value.real())) return "nan";
  return fmt::to_string(value.real());
}

}  // namespace paraiso::runner
