// The table of built-in names.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dsl/evaluate/scope.hpp"

namespace paraiso::dsl {

struct Arity {
  std::size_t least = 0;
  std::size_t most = 0;
};
constexpr std::size_t kAnyCount = std::numeric_limits<std::size_t>::max();

struct Builtin {
  using Run = std::function<Value(Scope&, Values)>;
  enum class Needs : std::uint8_t { Nothing, Run, Rule };

  std::string_view name;
  Run run;
  std::optional<Arity> arity;  ///< None if the name is a value, not a function.
  Needs needs = Needs::Nothing;
};

[[nodiscard]] const Builtin* find_builtin(std::string_view name);
[[nodiscard]] std::vector<std::string> builtin_names();

/// What the name stands for: a value, or the function itself.
[[nodiscard]] Value builtin_value(Scope& scope, const Builtin& builtin);
[[nodiscard]] Value run_builtin(Scope& scope, const Builtin& builtin, Values arguments);

/// `dimension`. Throws while the recipe's `grid` is being evaluated.
[[nodiscard]] int known_dimension(const Scope& scope);
/// The fault for a name that has no value before the run starts.
[[nodiscard]] Fault needs_a_run(std::string_view name);

}  // namespace paraiso::dsl
