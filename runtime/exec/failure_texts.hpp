// What is said of a run that has gone wrong. The program and generated libraries share it.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/math/grid.hpp"

namespace paraiso::runtime {

inline std::string number_text(double value) {
  constexpr int kDigits = 6;
  if (std::isnan(value)) return "NaN";
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.data(), &text.back(), value, std::chars_format::general, kDigits).ptr};
}

/// `text` with a value in place of each `{}`.
inline std::string with_values(std::string text, const std::vector<double>& values) {
  for (const double value : values) text.replace(text.find("{}"), 2, number_text(value));
  return text;
}

/// `after step 3 (t = 0.1)`
inline std::string moment_text(std::int64_t step_count, double time) {
  return step_count == 0 ? "before the first step"
                         : "after step " + std::to_string(step_count) + " (t = " + number_text(time) + ")";
}

/// `at cell (3, 0), x = 0.35, y = 0.05`. Each array has an item for each axis.
inline std::string place_text(int axes, const std::int64_t* cell, const std::vector<double>& position) {
  std::string text = "at cell (";
  for (int axis = 0; axis < axes; ++axis) text += (axis == 0 ? "" : ", ") + std::to_string(cell[axis]);
  text += ")";
  for (std::size_t axis = 0; axis < position.size(); ++axis)
    text += std::string(", ") + "xyz"[axis] + " = " + number_text(position[axis]);
  return text;
}

inline std::string point_text(std::int64_t index, const std::string& set) {
  return "at the point of '" + set + "' with index " + std::to_string(index);
}

/// Which of the `time_step` entries decides: the first NaN, or else the least.
inline std::size_t deciding_entry(const std::vector<double>& entries) {
  std::size_t least = 0;
  for (std::size_t k = 0; k < entries.size() && !std::isnan(entries[least]); ++k) {
    if (!(entries[k] >= entries[least])) least = k;
  }
  return least;
}

inline std::string time_step_text(double value) {
  return "this time step is " + number_text(value) + ", but must be positive and finite: " +
         (std::isnan(value) ? "look for 0/0 in it, or the root of a value that has turned negative"
          : value > 0
              ? "nothing bounds the step, as when nothing moves, so give the recipe a finite 'time_step'"
              : "check the parameters in it, and whether a speed has become infinite");
}

}  // namespace paraiso::runtime
