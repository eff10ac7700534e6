// How a field appears in a file.
#include <fmt/format.h>

#include <algorithm>

#include "runner/fields.hpp"

namespace paraiso::runner {

vvm::Extents grid_part(const vvm::Program& program, const vvm::Problem& problem, const vvm::Field& field) {
  vvm::Component widest = first_of(program, field);
  for (const int component : field.components)
    widest.extra = greatest(widest.extra, program.components[component].extra);
  return entries(program, problem, widest);
}

Shape file_shape(const vvm::Program& program, const vvm::Problem& problem, const vvm::Field& field) {
  Shape shape;
  for (const int axis : axes_of(program, first_of(program, field)))
    shape.push_back(grid_part(program, problem, field)[axis]);
  shape.insert(shape.end(), field.shape.begin(), field.shape.end() - (field.is_complex ? 1 : 0));
  return shape;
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
