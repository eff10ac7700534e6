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
/// The position in half cells from the low end. With `wraps`, it is wrapped on a periodic axis.
[[nodiscard]] Number half_cells(Expansion& expansion, int axis, bool wraps = true);
[[nodiscard]] Number cell_count(Expansion& expansion, int axis);
[[nodiscard]] Number domain_end(Expansion& expansion, const Wall& wall);
/// The length of the axis over its cells.
[[nodiscard]] Number even_spacing(Expansion& expansion, int axis);
[[nodiscard]] bool is_stretched(const Expansion& expansion, int axis);
/// The coordinate so many half cells from the low end.
[[nodiscard]] Number coordinate_at(Expansion& expansion, int axis, const Number& half_cells);
/// `x`, `y` or `z`, and `dx[axis]`.
[[nodiscard]] Number coordinate(Scope& scope, int axis);
[[nodiscard]] Number spacing(Scope& scope, int axis);
/// `volume`, `area`, `width` or `cartesian`: the metric's, if there is one.
[[nodiscard]] Value measure(Scope& scope, const std::string& name);
/// Throws unless it is a compile-time 0, 1 or 2.
[[nodiscard]] int given_axis(const Scope& scope, const Value& value);
/// A profile that reads a table at each entry, at `place`, and lacks these axes.
[[nodiscard]] Number read_profile(Expansion& expansion, vvm::Value table, Sort sort, Place place,
                                  vvm::AxisSet lacked);
/// The mean of the entries of `value` that are nearest to `place`. A function of position needs no help.
[[nodiscard]] Number averaged_to(Scope& scope, Number value, Place place);

/// `x`, `dx`, `cells` and their kin.
[[nodiscard]] std::vector<Builtin> grid_builtins();
/// `grid_sum` and its kin, and `histogram`.
[[nodiscard]] std::vector<Builtin> reduction_builtins();
/// `scan`, `running_sum` and `slide`.
[[nodiscard]] std::vector<Builtin> line_builtins();

/// `on_coarser`.
[[nodiscard]] std::vector<Builtin> level_builtins();

/// `ruled_like`, `ruled_change` and `extended`.
[[nodiscard]] std::vector<Builtin> lent_rule_builtins();

/// `t`, `dt`, `state`, `rate` and their kin.
[[nodiscard]] std::vector<Builtin> time_builtins();

/// The last file that has equations, or null.
[[nodiscard]] const Document* file_with_equations(const Names& names);

/// Expands the equations once, to learn which fields are `evolving`.
void find_evolving_fields(Expansion& expansion);

/// An expression that bounds a step.
struct StepBound {
  const Document& file;
  const Expr& value;
};

/// Each file's `time_step`, and its `diffusion_time_step` unless diffusion is integrated apart.
[[nodiscard]] std::vector<StepBound> step_bounds(const Names& names);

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

/// Makes a function of each entry under `extern`.
void set_up_externs(Expansion& expansion, vvm::Program& program);

[[nodiscard]] std::vector<Builtin> random_builtins();

[[nodiscard]] std::vector<Builtin> rule_builtins();

/// `inner(k)`
[[nodiscard]] Value inner_values(Scope& scope, int k);
/// `value` with each scalar repeated to fill the field, or record of fields, that the rule serves.
[[nodiscard]] Value shaped_like_mirror(Scope& scope, const Value& value);

/// `beyond`, and what a recipe may ask about the rule of a wall.
[[nodiscard]] std::vector<Builtin> beyond_builtins();

/// Whether a rule's value is everywhere `mirror` or `inner(0)` of `inside`, or the negative of one.
[[nodiscard]] bool only_copies(const vvm::Graph& graph, vvm::Value rule, vvm::Value inside);

}  // namespace paraiso::dsl
