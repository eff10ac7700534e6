// From a recipe's sections to the parts of a Program.
#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "dsl/evaluate/scope.hpp"
#include "dsl/recipe.hpp"

namespace paraiso::dsl {

/// Fills `expansion.fields` and `expansion.components`. The grid's shape must be known.
void lay_out_fields(Expansion& expansion);

/// Finds the entry of `boundary` that wins at each wall, and which axes are periodic.
void choose_rules(Expansion& expansion);
/// Throws if a map of rules names something that is neither a grid field nor a value from `define`, which it
/// notes.
void check_ruled_fields(Expansion& expansion);

/// A component with its rules applied, from the world's values and time.
[[nodiscard]] const Number& bounded_component(Expansion& expansion, const World& world, int component);

/// The same for all components of a field that is none of the expansion's.
[[nodiscard]] std::map<int, Number> bounded_field(Expansion& expansion, const World& world,
                                                  const Field& field);
/// Whether a map gives the field a rule at that wall.
[[nodiscard]] bool has_rule(const Expansion& expansion, const Field& field, const Wall& wall);
/// The value of one of the `ruled_definitions`, with its rules applied.
[[nodiscard]] Value bounded_definition(Scope& scope, const Declaration& definition, const Value& value);
/// With its last entries along one axis as its ghosts.
[[nodiscard]] vvm::Value repeated_beyond_walls(vvm::Graph& graph, vvm::Value value,
                                               const vvm::Border& border);
/// Throws if `value`, wanted at all entries of a grid with `extra`, reads across a wall that has no rule.
void check_reach(const Expansion& expansion, const Number& value, const vvm::Offset& extra);

/// By component.
using WallValues = std::map<int, Number>;
/// What the rules give on a wall, if the entries there are those given, or else as they are.
using WallRules = std::function<WallValues(const WallValues& held)>;

/// What the rules give, where they would not change that again, and elsewhere the entries as they are in
/// `chain`. So it does not matter how often this is applied.
[[nodiscard]] WallValues lasting_values(Expansion& expansion, const Wall& wall, const WallValues& chain,
                                        const WallRules& rules);

/// Has Settle keep the fields as it finds them, for Unsettle, if a rule on a wall reads a field. A step might
/// otherwise tell that they were written out, if it read them at another time or with another `dt`.
void let_settling_be_undone(vvm::Program& program);

/// The ghosts of a component whose entry on the wall no rule may change. Each ghost cell's mean of two
/// entries is what it would be if `rule` held on the wall too, so a gas there has the pressure that the rule
/// means.
[[nodiscard]] vvm::Value about_own_entry(Expansion& expansion, int component, const Wall& wall,
                                         vvm::Value inside, vvm::Value rule);

/// The total as the block found it, so that adding to it changes nothing that has been worked out.
[[nodiscard]] Value read_counter(Expansion& expansion, const Field& counter);

[[nodiscard]] bool is_counter(const Expansion& expansion, const Value& value);

/// Whether it is `name += e` or `name = max(name, e)`.
[[nodiscard]] bool counts(const Statement& statement);
void add_to_counter(Scope& scope, const Statement& statement, const Field& counter);

/// Carries what a stage has counted back to the world that asked for its rate.
void keep_counts(const Expansion& expansion, const World& stage, World& caller);

/// The total after both branches of an `if` with a grid condition, which are computed in all cells.
[[nodiscard]] Number both_counts(Scope& scope, int component, const World& yes, const World& no);

[[nodiscard]] Fault counter_misused(const Field& counter);

/// Fills in BlockId::Check, Notes and TimeSteps. It may add components, so it comes after the outputs.
void expand_checks(Expansion& expansion, vvm::Program& program);

/// Throws unless the code in hand is part of `check`, and in no loop or rule.
void require_checking(const Scope& scope, std::string_view subject);

/// Gives a site the values that its text shows, from the cell at which `fails` is true.
void show_at_failure(Scope& scope, const std::vector<Expr>& shown, const Number& fails, int site);

void expand_note(Scope& scope, const Statement& statement);

/// Fills in the program's Geometry. Throws if a spacing does not rise from one end of its axis to the other.
void expand_geometry(Scope& observer, Recipe& recipe);
/// Fills in Geometry::measures, unless all cells are alike.
void expand_measures(Scope& observer, vvm::Geometry& geometry);
/// Fills in the recipe's recording, and the blocks and components that it needs.
void expand_recording(Scope& observer, bool is_hands_on, Recipe& recipe);

/// Fills the program's blocks, diagnostics, expectations and recording, once the fields are laid out.
void expand_blocks(Expansion& expansion, const Overrides& overrides, Recipe& recipe);

}  // namespace paraiso::dsl
