// From numbers to colours.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace paraiso::data {

using Colour = std::array<std::uint8_t, 3>;

/// The default comes first.
[[nodiscard]] std::vector<std::string> colormap_names();

/// 256 colours, from that of the least value to that of the greatest.
[[nodiscard]] std::vector<Colour> colormap(const std::string& name);

}  // namespace paraiso::data
