// The built-in names: their table, and what each family of them does.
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

[[nodiscard]] Number cell_index(Expansion& expansion, int axis);
/// The position in half cells from the low end, wrapped on a periodic axis.
[[nodiscard]] Number half_cells(Expansion& expansion, int axis);
[[nodiscard]] Number cell_count(Expansion& expansion, int axis);
[[nodiscard]] Number domain_end(Expansion& expansion, const Wall& wall);
[[nodiscard]] Number spacing(Expansion& expansion, int axis);

/// The mean of the entries of `value` that are nearest to `place`. A function of position needs no help.
[[nodiscard]] Number averaged_to(Scope& scope, Number value, Place place);

/// `x`, `dx`, `cells` and their kin, and the reductions over the grid.
[[nodiscard]] std::vector<Builtin> grid_builtins();

/// `t`, `dt`, `state`, `rate` and their kin.
[[nodiscard]] std::vector<Builtin> time_builtins();

/// The last file that has equations, or null.
[[nodiscard]] const Document* file_with_equations(const Names& names);

/// Expands the equations once, to learn which fields are `evolving`.
void find_evolving_fields(Expansion& expansion);

/// Each file's `time_step` entry in `world`, as a uniform real.
[[nodiscard]] std::vector<Number> time_step_entries(Expansion& expansion, const World& world);
/// The least `time_step` entry in `world`, as a uniform real.
[[nodiscard]] Number least_time_step(Expansion& expansion, const World& world);

/// Throws if there are equations, and no file has a `time_step`.
void require_time_step(const Names& names);

/// Integrates the equations, and then runs each file's `step`.
void take_step(Expansion& expansion, World& world);

/// Reads the table's file or evaluates its entries, and adds it to the expansion's.
[[nodiscard]] Value load_table(Scope& scope, const Declaration& table);

/// `at` and `shape`.
[[nodiscard]] std::vector<Builtin> lookup_builtins();

[[nodiscard]] std::vector<Builtin> random_builtins();

[[nodiscard]] std::vector<Builtin> rule_builtins();

/// `inner(k)`
[[nodiscard]] Value inner_values(Scope& scope, int k);
/// `value` with each scalar repeated to fill the field, or record of fields, that the rule serves.
[[nodiscard]] Value shaped_like_mirror(Scope& scope, const Value& value);

/// `beyond` and `imposes`.
[[nodiscard]] std::vector<Builtin> beyond_builtins();

/// Whether a rule's value is everywhere `mirror` or `inner(0)` of `inside`, or the negative of one.
[[nodiscard]] bool only_copies(const vvm::Graph& graph, vvm::Value rule, vvm::Value inside);

}  // namespace paraiso::dsl
