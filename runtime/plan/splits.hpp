// The ways to cut a grid among ranks. The tuner and generated libraries both choose from these.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "runtime/plan/description.hpp"

namespace paraiso::runtime {

/// Those with the least halo come first. Some may leave parts that are too thin.
inline std::vector<std::array<Index, 3>> splits_of(const std::array<Index, 3>& cells, int axes, Index ranks) {
  std::vector<std::array<Index, 3>> splits;
  for (Index x = 1; x <= ranks; ++x) {
    for (Index y = 1; ranks % x == 0 && y <= ranks / x; ++y) {
      const Index z = ranks / x / y;
      if (x * y * z == ranks && (axes > 1 || y == 1) && (axes > 2 || z == 1)) splits.push_back({x, y, z});
    }
  }
  std::ranges::stable_sort(splits, {}, [&](const std::array<Index, 3>& split) {
    constexpr std::array kWeights = {2.0, 1.0, 1.0};  // rows that are cut are slower to copy and to wrap
    double area = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (split[axis] > 1)
        area += kWeights[axis] * static_cast<double>(split[axis]) / static_cast<double>(cells[axis]);
    }
    return area;
  });
  return splits;
}

}  // namespace paraiso::runtime
