// The context of expansion, from the longest-lived part to the shortest: the Expansion of one recipe,
// the World of values that the fields have at some point, and the Scope of one block or call.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "dsl/evaluate/budget.hpp"
#include "dsl/loops/control.hpp"
#include "dsl/schema/names.hpp"
#include "dsl/values/arithmetic.hpp"
#include "dsl/values/value.hpp"
#include "vvm/graph/program.hpp"

namespace paraiso::dsl {

constexpr std::int64_t kMaxComponents = 10'000;

struct Field {
  const Declaration* declaration = nullptr;
  vvm::Field layout;
  bool symmetric = false;
  bool uniform = false;  ///< So is a profile if the grid has none of its axes.
  vvm::SetId set = vvm::kNoSet;

  [[nodiscard]] const std::string& name() const { return layout.name; }
  [[nodiscard]] bool is_state() const {
    return !declaration->fixed && !declaration->counter && !declaration->equals && !declaration->is_inside;
  }
  [[nodiscard]] bool is_on_grid() const { return !uniform && set == vvm::kNoSet; }
  [[nodiscard]] bool is_private() const { return declaration->name.text.starts_with('_'); }
  /// Whether outputs and libraries list it.
  [[nodiscard]] bool is_listed() const {
    return !declaration->counter && !(declaration->equals && is_private());
  }
  /// As the recipe sees it: without the subscript for the parts of a complex number.
  [[nodiscard]] std::span<const int> shape() const {
    return std::span(layout.shape).first(layout.shape.size() - (layout.is_complex ? 1 : 0));
  }
};

struct Component : vvm::Component {
  Sort sort = Sort::Real;
  Place place = kCells;
  Place odd = 0;  ///< The axes whose reflection negates it.
  int field = 0;
  bool divergence_free = false;
  bool is_dependent = false;  ///< Its field has `equals`.
};

struct PointSet : vvm::PointSet {
  Span span;
  int width = 2;
  bool has_fields = true;  ///< That of the probes has only its table.
};

/// Values by declaration. An empty one is being evaluated.
using Memo = std::map<const Declaration*, std::optional<Remembered>>;

struct Checking;

struct Expansion {
  explicit Expansion(const Names& recipe_names) : names(recipe_names) {}
  Expansion(const Expansion&) = delete;

  [[nodiscard]] const RecipeKeys& keys() const { return *names.recipe().recipe; }

  const Names& names;
  vvm::Graph graph;
  GridShape grid;
  Arithmetic arithmetic{graph, grid};
  Budget budget{graph};
  Control control;

  Memo settings;  ///< Constants, tables, and the present numbers of parameters.
  std::vector<vvm::Table> tables;
  std::vector<std::shared_ptr<const vvm::TableData>> table_data;
  std::vector<std::string> table_doubts;
  std::map<const Declaration*, Value> parameters;
  std::set<const Declaration*> read_parameters;
  std::map<const Declaration*, std::shared_ptr<const Builtin>> externs;
  std::deque<Locals> captures;

  std::vector<PointSet> sets;
  std::vector<Field> fields;
  std::map<std::string, int> field_numbers;
  std::deque<Component> components;  ///< A definition with a boundary rule has some too, while it is bounded.
  std::set<const Declaration*> ruled_definitions;
  /// On a stretched axis, once it has been worked out.
  std::array<std::optional<Number>, vvm::kMaxAxes> coordinates;
  std::array<const BoundaryEntry*, kWallCount> rules{};
  bool rules_mix_fields = false;  ///< Whether one field's ghosts may depend on another field.
  /// Whether a wall's rule gives any component more than its nearest entries inside, or their negatives.
  std::array<bool, kWallCount> imposing{};
  /// Whether a wall's rule uses `axis`, or `opposite`.
  std::array<bool, kWallCount> on_axis{};
  std::array<bool, kWallCount> joined{};
  bool has_divergence_free = false;
  /// By component and wall: a rule whose value is too wide for it, which matters only if it is read.
  std::map<std::pair<int, int>, Word> misfits;
  std::set<const Field*> evolving;
  std::set<const Field*> diffusing;  ///< Those of them that `diffusion` changes.
  /// Of the fields with `equals`: those that depend on neither `dt`, `step_count` nor a draw.
  std::set<const Field*> lasting;
  std::set<const Field*> read_dependents;
  bool rate_called = false;
  Checking* checking = nullptr;  ///< Null outside `check`.
};

enum class Phase : std::uint8_t {
  Setup,  ///< Before there is a grid. Parameters are their present numbers.
  Initial,
  Step,
  TimeStep,
  Observe,  ///< Between steps, where diagnostics have values.
};

/// What a boundary rule is being evaluated for.
struct Rule {
  Wall wall;
  bool on_wall = false;                          ///< For the entries on the wall, not those beyond it.
  const std::map<int, Number>* inner = nullptr;  ///< Its components, bounded along the earlier axes.
  const Field* field = nullptr;                  ///< Null for the record of all grid fields in `state`.
  const std::map<int, Number>* held = nullptr;   ///< If given, it stands for these components on the wall.
};

struct World {
  /// What has been worked out in this world.
  struct Known {
    Memo names;
    std::map<std::pair<Function, std::vector<Value>>, Remembered> calls;
    std::map<int, Number> bounded;  ///< By component.
    /// For a field with `equals`, components among which its own are its present value.
    std::map<const Field*, std::vector<vvm::Value>> worked_out;
  };

  /// Must follow every change to the other members.
  void forget() { known = std::make_shared<Known>(); }
  /// A copy that is about to be changed.
  [[nodiscard]] World variant() const {
    World copy = *this;
    copy.forget();
    return copy;
  }

  Phase phase = Phase::Setup;
  std::vector<vvm::Value> components;  ///< As last assigned.
  vvm::Value time;
  bool predictor = false;
  /// Fields with `equals` are read as last assigned: these, or all.
  std::set<const Field*> being_worked_out;
  bool reads_last_values = false;
  const Rule* rule = nullptr;
  vvm::AxisSet clipped = 0;               ///< Along these, coordinates stop at the walls.
  std::optional<Number> first_time_step;  ///< What `dt` is in the `time_step` of a later module.
  std::shared_ptr<World> start;           ///< What a step or a stage goes on from. Null outside them.
  std::shared_ptr<Known> known = std::make_shared<Known>();
};

struct Range {
  std::int64_t first = 0;
  std::int64_t step = 1;
  std::int64_t count = 0;
  bool assumed = false;  ///< No list gave it, so it is `dimension`.

  /// Unsigned, because the product may overflow where the result does not.
  [[nodiscard]] std::int64_t at(std::int64_t k) const {
    return static_cast<std::int64_t>(first + static_cast<std::uint64_t>(k) * step);
  }
};

struct Index {
  std::string name;
  Range range;
  bool summed = false;  ///< By Einstein's convention, so it is no ordinary int.
  std::int64_t value = 0;
};

/// By component.
using Derivatives = std::map<int, Number>;

struct Scope {
  /// What is being expanded. Only the last three may have fields as targets.
  enum class Body : std::uint8_t { Definition, Function, Initial, Step, Equations };

  [[nodiscard]] Arithmetic& arithmetic() const { return expansion.arithmetic; }
  [[nodiscard]] bool is_block() const { return body >= Body::Initial; }
  [[nodiscard]] const Index* find_index(const std::string& name) const;
  /// Whether an index or a local has this name.
  [[nodiscard]] bool binds(const std::string& name) const {
    return find_index(name) || locals.contains(name);
  }

  Expansion& expansion;
  World& world;
  const Document& file;
  Body body = Body::Definition;
  Locals locals;
  std::vector<Index> indices;  ///< Innermost last.
  Derivatives derivatives;
  std::set<std::string> ended;  ///< Locals that ended with a branch or a loop, for messages.
  /// Those that the statement in hand does not name, also for messages.
  std::vector<const Locals*> set_aside;
};

/// The world as a block finds it.
[[nodiscard]] World starting_world(Expansion& expansion, Phase phase);

}  // namespace paraiso::dsl
