// A block's results as JSON.
#include <fmt/ranges.h>

#include <cmath>

#include "driver/setup.hpp"

namespace paraiso::driver {

Json scalar_json(vvm::Scalar value, vvm::Type type) {
  if (type == vvm::Type::Bool) return value.integer() != 0;
  if (!is_real(type)) return value.integer();
  if (std::isnan(value.real())) return "nan";
  return std::isinf(value.real()) ? Json(fmt::to_string(value.real())) : Json(value.real());
}

Json to_json(const vvm::Reading& reading, const vvm::Block& block, const std::vector<vvm::Scalar>& results) {
  std::vector<Json> items;
  items.reserve(reading.results.size());
  for (const int result : reading.results)
    items.push_back(scalar_json(results[result], block.graph[block.results[result]].type));
  if (items.empty()) return Json::array();
  for (auto length = reading.shape.rbegin(); length != reading.shape.rend(); ++length) {
    std::vector<Json> lists;
    for (auto first = items.begin(); first != items.end(); first += *length)
      lists.emplace_back(std::vector(first, first + *length));
    items = std::move(lists);
  }
  return items[0];
}

std::string value_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_number_float()) return fmt::to_string(value.get<double>());
  if (!value.is_array()) return value.dump();
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(value_text(item));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

}  // namespace paraiso::driver
