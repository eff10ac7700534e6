// `random` and `random_normal`.
#pragma once

#include <vector>

#include "dsl/builtins/builtins.hpp"

namespace paraiso::dsl {

[[nodiscard]] std::vector<Builtin> random_builtins();

}  // namespace paraiso::dsl
