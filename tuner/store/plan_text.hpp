// The text of a plan file.
#pragma once

#include <string>
#include <string_view>

#include "vvm/plan.hpp"

namespace paraiso::tuner {

constexpr int kPlanVersion = 1;

/// The knobs that the bytes set; they need not set all. Throws InputError with `file`, the line and the
/// column.
[[nodiscard]] vvm::Knobs parse_plan(std::string_view bytes, std::string_view file);

[[nodiscard]] std::string print_plan(const vvm::Plan& plan, int axes);

}  // namespace paraiso::tuner
