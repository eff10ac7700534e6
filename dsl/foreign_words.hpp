// What users of NumPy, C++, Athena++, PLUTO and Devito will type, and what to write here.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace paraiso::dsl {

enum class Foreign : std::uint8_t {
  Name,
  Module,
  Key,  ///< Or one of a key's choices.
};

inline constexpr const char* kWholeGridHint =
    "a value stands for all cells at once: its neighbour is u@(x+1), and a mask is 'a if condition else b'";

/// Empty if the word is not known from elsewhere.
[[nodiscard]] std::string foreign_hint(Foreign kind, std::string_view word);

/// That hint, or else as `did_you_mean`.
[[nodiscard]] std::string advise(Foreign kind, std::string_view word,
                                 const std::vector<std::string>& candidates, std::string otherwise = {});

}  // namespace paraiso::dsl
