// What lies on and beyond the walls: the chain of bounds that every grid field is read through.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "dsl/builtins/builtins.hpp"
#include "dsl/evaluate/evaluate.hpp"
#include "dsl/evaluate/fields.hpp"
#include "dsl/program/parts.hpp"

namespace paraiso::dsl {
namespace {

const BoundaryEntry* find_entry(const Expansion& expansion, std::string_view key) {
  const auto& entries = expansion.keys().boundary;
  const auto found =
      std::ranges::find_if(entries, [&](const BoundaryEntry& entry) { return entry.key.text == key; });
  return found == entries.end() ? nullptr : &*found;
}

bool is_periodic(const BoundaryEntry* entry) {
  return entry && entry->whole && entry->whole->is_name("periodic");
}

const BoundaryEntry* winning_entry(const Expansion& expansion, const Wall& wall) {
  const std::string_view axis = vvm::kAxisNames[wall.axis];
  if (const BoundaryEntry* side = find_entry(expansion, wall.name())) {
    if (!is_periodic(side)) return side;
    throw Fault(side->whole->span, "only a whole axis can be periodic",
                fmt::format("write '{}: periodic'", axis));
  }
  const BoundaryEntry* whole_axis = find_entry(expansion, axis);
  return whole_axis ? whole_axis : find_entry(expansion, "all");
}

/// The rule that a map gives a field. `default` does not serve a fixed one.
const Expr* rule_in_map(const BoundaryEntry* entry, const Field& field) {
  if (entry == nullptr) return nullptr;
  const Expr* fallback = nullptr;
  for (const auto& [name, rule] : entry->fields) {
    if (name.text == field.name()) return &rule;
    if (name.text == "default" && !field.declaration->fixed) fallback = &rule;
  }
  return fallback;
}

/// In steps of the budget.
constexpr std::int64_t kLinkCost = 4;

struct RuleValue {
  Number number;
  Span span;
};
/// By component. One without a rule is missing.
using RuleValues = std::map<int, RuleValue>;

/// Whether a rule for all fields is one of the built-in ones, with plain numbers, and so treats each alone.
bool treats_each_alone(const Names& names, const Expr& rule) {
  constexpr std::string_view kRules[] = {"mirror",    "outflow", "reflect",  "antireflect", "inner",
                                         "dirichlet", "neumann", "periodic", "robin",       "axis"};
  const bool is_call = rule.form == Expr::Form::Call;
  const Expr& name = is_call ? rule.operands[0] : rule;
  return name.form == Expr::Form::Name && std::ranges::count(kRules, name.name()) > 0 &&
         !names.defines(names.recipe(), name.name()) &&
         (!is_call || std::ranges::all_of(std::span(rule.operands).subspan(1), &Expr::is_literal));
}

bool is_built_in(const Names& names, const BoundaryEntry& entry) {
  const auto is_plain = [&](const BoundaryEntry::FieldRule& each) {
    return treats_each_alone(names, each.rule);
  };
  return entry.whole ? treats_each_alone(names, *entry.whole) : std::ranges::all_of(entry.fields, is_plain);
}

/// The rule for a field with `equals`: its name's, a mirror that all fields share, its own, or the others'.
const Expr* rule_of_dependent(const Names& names, const BoundaryEntry* entry, const Field& field) {
  const bool is_whole = entry != nullptr && entry->whole;
  const Expr* given = is_whole ? &*entry->whole : rule_in_map(entry, field);
  const bool is_named =
      entry != nullptr && std::ranges::any_of(entry->fields, [&](const BoundaryEntry::FieldRule& each) {
        return each.field.text == field.name();
      });
  if (is_named || (given != nullptr && (given->is_name("reflect") || given->is_name("axis")))) return given;
  if (field.declaration->rule) return &*field.declaration->rule;
  return is_whole && !treats_each_alone(names, *given) ? nullptr : given;
}

/// Builds the chains of some fields together, because a rule for one may read the others.
class ChainBuilder {
 public:
  ChainBuilder(Expansion& expansion, const World& world, std::span<const Field> fields)
      : expansion_(expansion), world_(world), fields_(fields) {
    for (const Field& field : fields) {
      for (const int k : field.layout.components) {
        const vvm::Value inside = expansion.graph.inside(world.components[k], expansion.components[k].extra);
        const bool is_new = chain_.emplace(k, component_number(expansion, k, inside)).second;
        if (is_new && field.is_on_grid()) on_grid_.push_back(k);
      }
    }
  }

  std::map<int, Number> build() && {
    for (int axis = 0; axis < expansion_.grid.axes; ++axis) {
      expansion_.budget.spend(kLinkCost * std::ssize(chain_));
      if (expansion_.grid.periodic[axis]) {
        for (const int k : on_grid_) extend(k, expansion_.graph.wrap(chain_[k].node, border(k, axis)));
      } else {
        add_walls(axis);
        add_ghosts(axis);
      }
    }
    return std::move(chain_);
  }

 private:
  [[nodiscard]] vvm::Border border(int k, int axis) const { return {axis, expansion_.components[k].extra}; }
  [[nodiscard]] bool reaches_wall(int k, int axis) const { return expansion_.components[k].extra[axis] != 0; }
  [[nodiscard]] bool is_divergence_free(int k) const { return expansion_.components[k].divergence_free; }
  [[nodiscard]] bool is_ruled_on_wall(int k, int axis) const {
    return reaches_wall(k, axis) && !is_divergence_free(k);
  }

  void extend(int k, vvm::Value link) {
    chain_[k].node = link;
    expansion_.graph.set_label(link, expansion_.components[k].name);
  }

  /// Whether an entry is one of those that the rule is for.
  Number is_served(const Rule& rule) {
    Arithmetic& arithmetic = expansion_.arithmetic;
    const Number index = cell_index(expansion_, rule.wall.axis);
    if (rule.wall.is_high())
      return arithmetic.apply(vvm::Op::LessEqual, {cell_count(expansion_, rule.wall.axis), index});
    return arithmetic.apply(vvm::Op::Less, {index, arithmetic.integer(rule.on_wall ? 1 : 0)});
  }

  /// Evaluates `expr`, or `outflow` if it is null, for the fields that `rule` serves.
  void apply_rule(const Rule& rule, const Expr* expr, RuleValues& values) {
    World world = world_.variant();
    world.rule = &rule;
    const bool is_own =
        rule.field && rule.field->declaration->rule && expr == &*rule.field->declaration->rule;
    Scope scope{expansion_, world, is_own ? *rule.field->declaration->file : expansion_.names.recipe()};
    const Control::Aside aside(expansion_.control, {{is_served(rule), true, Guard::Origin::Rule}});
    // An entry on the wall is part of the state, so it must get the same draw wherever it is read.
    std::optional<Control::SharedDraws> shared;
    if (rule.on_wall || expansion_.control.round)
      shared.emplace(expansion_.control,
                     Control::Mark{rule.field, 1 + 2 * rule.wall.number() + (rule.on_wall ? 1 : 0)});
    const Span span = expr ? expr->span : rule.field->declaration->name.span;
    Stores stores;
    located(span, [&] {
      const Value given = expr ? evaluate(scope, *expr) : inner_values(scope, 0);
      if (rule.field) return scatter(expansion_, *rule.field, {}, given, stores);
      scatter_record(expansion_, shaped_like_mirror(scope, given), stores);
    });
    for (const auto& [component, store] : stores) values[component] = {store.value, span};
  }

  RuleValues evaluate_rules(const Wall& wall, bool on_wall, const WallValues* held = nullptr) {
    const BoundaryEntry* entry = expansion_.rules[wall.number()];
    RuleValues values;
    const Expr* whole = entry && entry->whole ? &*entry->whole : nullptr;
    if (whole && expansion_.rules_mix_fields && fields_.data() == expansion_.fields.data())
      apply_rule({wall, on_wall, &chain_, nullptr, held}, std::exchange(whole, nullptr), values);
    for (const Field& field : fields_) {
      const Expr* expr = field.declaration->equals ? rule_of_dependent(expansion_.names, entry, field)
                         : whole && !field.declaration->fixed ? whole
                                                              : rule_in_map(entry, field);
      if (!field.is_on_grid() || (expr == nullptr && !field.declaration->fixed)) continue;
      apply_rule({wall, on_wall, &chain_, &field, held}, expr, values);
    }
    return values;
  }

  vvm::Value converted(int k, const RuleValue& rule) {
    const Component& component = expansion_.components[k];
    return located(rule.span, [&] {
      refuse_wider(component, rule.number);
      chain_[k].reach.join(rule.number.reach);
      return expansion_.graph.convert(expansion_.arithmetic.placed(rule.number, component.place).node,
                                      component.type);
    });
  }

  WallValues values_on(const Wall& wall) {
    const auto evaluate_on_wall = [&](const WallValues& held) {
      WallValues values;
      for (const auto& [k, rule] : evaluate_rules(wall, true, &held)) {
        if (!is_ruled_on_wall(k, wall.axis)) continue;
        const vvm::Value node = converted(k, rule);
        values.emplace(k, chain_[k]).first->second.node = node;
      }
      return values;
    };
    const BoundaryEntry* entry = expansion_.rules[wall.number()];
    if (entry == nullptr || is_built_in(expansion_.names, *entry)) return evaluate_on_wall({});
    return lasting_values(expansion_, wall, chain_, evaluate_on_wall);
  }

  void add_walls(int axis) {
    if (std::ranges::none_of(on_grid_, [&](int k) { return is_ruled_on_wall(k, axis); })) return;
    const auto [low, high] = walls_of(axis);
    const WallValues lows = values_on(low);
    const WallValues highs = values_on(high);
    for (const int k : on_grid_) {
      if (!is_ruled_on_wall(k, axis)) continue;
      const auto rule = [&](const WallValues& values, vvm::Side side) {
        return values.contains(k) ? values.at(k).node
                                  : expansion_.graph.mirror(chain_[k].node, border(k, axis), side);
      };
      const vvm::Value low_rule = rule(lows, low.side);
      const vvm::Value high_rule = rule(highs, high.side);
      extend(k, expansion_.graph.wall(chain_[k].node, low_rule, high_rule, border(k, axis)));
    }
  }

  /// A missing rule, or one too wide for the component, is a fault only where something reads across it.
  std::optional<vvm::Value> ghost_rule(int k, const Wall& wall, const RuleValues& values) {
    const Component& component = expansion_.components[k];
    if (const auto found = values.find(k); found != values.end()) {
      const RuleValue& rule = found->second;
      if (rule.number.sort <= component.sort) {
        const vvm::Value value = converted(k, rule);
        if (!only_copies(expansion_.graph, value, chain_[k].node) && !component.is_dependent)
          expansion_.imposing[wall.number()] = true;
        return reaches_wall(k, wall.axis) && is_divergence_free(k)
                   ? about_own_entry(expansion_, k, wall, chain_[k].node, value)
                   : value;
      }
      expansion_.misfits[{k, wall.number()}] = {std::string(sort_name(rule.number.sort)), rule.span};
    }
    chain_[k].reach.unruled[wall.number()] = {wall.is_high() ? -component.extra[wall.axis] : 0, k};
    return std::nullopt;
  }

  void add_ghosts(int axis) {
    const auto [low, high] = walls_of(axis);
    const RuleValues lows = evaluate_rules(low, false);
    const RuleValues highs = evaluate_rules(high, false);
    for (const int k : on_grid_) {
      if (!expansion_.components[k].has_axis(axis)) {
        extend(k, repeated_beyond_walls(expansion_.graph, chain_[k].node, border(k, axis)));
        continue;
      }
      const std::optional<vvm::Value> low_rule = ghost_rule(k, low, lows);
      const std::optional<vvm::Value> high_rule = ghost_rule(k, high, highs);
      if (!low_rule && !high_rule) continue;
      const vvm::Value unread = expansion_.graph.integer(0, expansion_.components[k].type);
      extend(k, expansion_.graph.ghost(chain_[k].node, low_rule.value_or(unread), high_rule.value_or(unread),
                                       border(k, axis)));
    }
  }

  Expansion& expansion_;
  const World& world_;
  std::span<const Field> fields_;
  std::map<int, Number> chain_;  ///< Each component's last link so far.
  std::vector<int> on_grid_;
};

Fault unruled_read(const Expansion& expansion, int component, const Wall& wall) {
  if (component == kSlid) {
    return {{},
            fmt::format("this reads the result of 'slide' across {}, where it has no values", wall.name()),
            "shift first and then slide, or assign the result to a field"};
  }
  const Component& declared = expansion.components[component];
  const std::string read = fmt::format("this reads {} across {}", quote(declared.name), wall.name());
  const auto misfit = expansion.misfits.find({component, wall.number()});
  if (misfit == expansion.misfits.end()) {
    return {{},
            read + ", where it has no boundary rule",
            fmt::format("give one under 'boundary', for '{}', '{}' or 'all'", wall.name(),
                        vvm::kAxisNames[wall.axis])};
  }
  return Fault({},
               fmt::format("{}, where its rule gives the type {}, which is wider than {}", read,
                           misfit->second.text, sort_name(declared.sort)),
               "give the field a rule of its own")
      .with_note(misfit->second.span, "the rule");
}

}  // namespace

void choose_rules(Expansion& expansion) {
  for (int axis = 0; axis < expansion.grid.axes; ++axis) {
    for (const Wall& wall : walls_of(axis)) expansion.rules[wall.number()] = winning_entry(expansion, wall);
    const BoundaryEntry* low = expansion.rules[walls_of(axis)[0].number()];
    const BoundaryEntry* high = expansion.rules[walls_of(axis)[1].number()];
    expansion.grid.periodic[axis] = is_periodic(low);
    for (const BoundaryEntry* entry : {low, high}) {
      if (entry && entry->whole && !treats_each_alone(expansion.names, *entry->whole))
        expansion.rules_mix_fields = true;
      const auto is_diode = [](const BoundaryEntry::FieldRule& each) { return each.rule.is_name("diode"); };
      if (entry && std::ranges::any_of(entry->fields, is_diode)) expansion.rules_mix_fields = true;
    }
    if (is_periodic(low) == is_periodic(high)) continue;
    const Word& key = (is_periodic(low) ? high : low)->key;
    throw Fault(key.span, quote(key.text) + " has a rule, but the other side of its axis is periodic",
                "only a whole axis can be periodic: give the other side a rule too");
  }
}

void check_ruled_fields(Expansion& expansion) {
  std::vector<std::string> names = field_names(expansion);
  names.emplace_back("default");
  for (const BoundaryEntry* entry : expansion.rules) {
    if (entry == nullptr) continue;
    for (const auto& [name, rule] : entry->fields) {
      if (rule.is_name("periodic")) throw Fault(rule.span, "an axis is periodic for all fields or for none");
      if (name.text != "default" && !expansion.field_numbers.contains(name.text)) {
        const Declaration* found = expansion.names.find(expansion.names.recipe(), name);
        if (found == nullptr || found->form != Declaration::Form::Definition ||
            found->definition.form == Statement::Form::Def)
          throw Fault(name.span, "there is no field " + quote(name.text), did_you_mean(name.text, names));
        expansion.ruled_definitions.insert(found);
        continue;
      }
      if (name.text != "default" && field_named(expansion, name.text).set != vvm::kNoSet)
        throw Fault(name.span, quote(name.text) + " is a field of points, so it takes no boundary rule");
      if (name.text != "default" && field_named(expansion, name.text).declaration->uniform) {
        throw Fault(name.span, "the field " + quote(name.text) + " is uniform, so it takes no boundary rule");
      }
    }
  }
}

const Number& bounded_component(Expansion& expansion, const World& world, int component) {
  std::map<int, Number>& known = world.known->bounded;
  if (!known.contains(component)) {
    const std::span<const Field> all = expansion.fields;
    const auto fields =
        expansion.rules_mix_fields ? all : all.subspan(expansion.components[component].field, 1);
    known.merge(ChainBuilder(expansion, world, fields).build());
  }
  return known.at(component);
}

vvm::Value repeated_beyond_walls(vvm::Graph& graph, vvm::Value value, const vvm::Border& border) {
  const vvm::Value low = graph.inner(value, border, vvm::Side::Low, 0);
  return graph.ghost(value, low, graph.inner(value, border, vvm::Side::High, 0), border);
}

bool has_rule(const Expansion& expansion, const Field& field, const Wall& wall) {
  return rule_in_map(expansion.rules[wall.number()], field) != nullptr;
}

std::map<int, Number> bounded_field(Expansion& expansion, const World& world, const Field& field) {
  return ChainBuilder(expansion, world, {&field, 1}).build();
}

void check_reach(const Expansion& expansion, const Number& value, const vvm::Offset& extra) {
  for (int axis = 0; axis < expansion.grid.axes; ++axis) {
    for (const Wall& wall : walls_of(axis)) {
      const auto& overhang = value.reach.unruled[wall.number()];
      if (overhang && overhang->entries + (wall.is_high() ? extra[axis] : 0) > 0) {
        throw unruled_read(expansion, overhang->component, wall);
      }
    }
  }
}

}  // namespace paraiso::dsl
