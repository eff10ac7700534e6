// The cheapest way to cut a body in two, where each value that crosses the cut has a price.
#pragma once

#include <cstdint>
#include <vector>

namespace paraiso::vvm {

constexpr std::int64_t kForbidden = 1'000'000'000;

struct CutValue {
  std::vector<int> inputs;
  /// What it costs to compute it before the cut, to compute it after, and to take it across.
  std::int64_t before = 0;
  std::int64_t after = 0;
  std::int64_t crossing = 0;
  bool is_needed_after = false;  ///< Whatever else reads it.
};

enum class CutSide : std::uint8_t { Before, Crosses, After };

/// Of equally cheap cuts, it is the earliest.
[[nodiscard]] std::vector<CutSide> cheapest_cut(const std::vector<CutValue>& values);

}  // namespace paraiso::vvm
