// Figures as people read and write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace paraiso::base {

/// `1 step`, `2 steps`
[[nodiscard]] std::string counted(std::int64_t count, std::string_view noun);
/// `153 million`
[[nodiscard]] std::string in_words(double number);
/// `0.25 s`, `3 min 20 s`, `2 h 5 min`
[[nodiscard]] std::string duration_text(double seconds);
/// `201 MB`
[[nodiscard]] std::string bytes_text(double bytes);

/// Nothing unless it is all digits, and fits.
[[nodiscard]] std::optional<std::int64_t> parse_count(std::string_view text);

/// Reads `64x48`: one to three whole numbers of at least `least`. `what` names it in an InputError.
[[nodiscard]] std::vector<std::int64_t> parse_extents(std::string_view text, std::int64_t least,
                                                      std::string_view what);

}  // namespace paraiso::base
