#include "dsl/loops/while_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "dsl/evaluate/evaluate.hpp"
#include "dsl/evaluate/fields.hpp"
#include "dsl/loops/guards.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/values/operators.hpp"
#include "vvm/graph/loops.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

/// Something that a statement can change.
struct Target {
  enum class Form : std::uint8_t { Local, Field, Derivative };

  Form form = Form::Local;
  std::string name;
  int component = 0;

  auto operator<=>(const Target&) const = default;
};
using State = std::map<Target, Value>;

State state_of(const Scope& scope) {
  const Expansion& expansion = scope.expansion;
  State state;
  for (const auto& [name, value] : scope.locals) state.emplace(Target{.name = name}, value);
  for (int k = 0; k < std::ssize(scope.world.components); ++k) {
    // A function can add to a counter, and leave a last value to start from.
    const Component& component = expansion.components[k];
    if (!scope.is_block() && !component.counter && !component.is_dependent) continue;
    state.emplace(Target{Target::Form::Field, expansion.components[k].name, k},
                  component_number(expansion, k, scope.world.components[k]));
  }
  for (const auto& [k, sum] : scope.derivatives)
    state.emplace(Target{Target::Form::Derivative, expansion.components[k].name, k}, sum);
  scope.expansion.budget.spend(std::ssize(state));
  return state;
}

void install(Scope& scope, const Target& target, const Value& value) {
  switch (target.form) {
    case Target::Form::Local: scope.locals.insert_or_assign(target.name, value); break;
    case Target::Form::Field:
      write_fields(scope.expansion, scope.world, {{target.component, {value.number()}}});
      break;
    case Target::Form::Derivative:
      scope.derivatives[target.component] = fitted(scope.expansion, target.component, value.number());
      break;
  }
  if (target.form == Target::Form::Local) label(scope, value, target.name);
}

/// Runs the body once. The names that it creates end with it.
void run_body(Scope& scope, const Statement& statement) {
  std::set<std::string> outer;
  for (const auto& local : scope.locals) outer.insert(local.first);
  execute(scope, statement.body);
  for (const auto& local : scope.locals) {
    if (!outer.contains(local.first)) scope.ended.insert(local.first);
  }
  std::erase_if(scope.locals, [&](const auto& local) { return !outer.contains(local.first); });
}

class LoopExpander {
 public:
  LoopExpander(Scope& scope, const Statement& statement, const Number& first_test)
      : scope_(scope),
        expansion_(scope.expansion),
        control_(expansion_.control),
        arithmetic_(expansion_.arithmetic),
        statement_(statement),
        level_(static_cast<int>(control_.loops.size())),
        owed_(control_.obligations.size()),
        locals_(scope.locals),
        world_(scope.world),
        derivatives_(scope.derivatives),
        entry_(state_of(scope)),
        per_cell_(first_test.kind == Kind::Grid) {
    if (level_ == vvm::kMaxLevels)
      throw Fault({}, fmt::format("'while' loops nest more than {} deep here", vvm::kMaxLevels));
    place() = first_test.place;
  }
  LoopExpander(const LoopExpander&) = delete;
  ~LoopExpander() { control_.loops.resize(level_); }

  void expand() {
    while (!expand_pass()) expansion_.budget.spend(std::ssize(slots_));
    ExpandedLoop loop{statement_.span, level_, control_.loops.back(), variables_};
    loop.obligations.assign(control_.obligations.begin() + owed_, control_.obligations.end());
    control_.obligations.resize(owed_);
    control_.loops.pop_back();
    if (loop.traits.doubt) raise_or_doubt(control_, *loop.traits.doubt);

    // The first test sees the variables as wide as the later ones do.
    restore();
    set_first_values(loop.variables);
    const Number test = evaluate_condition(scope_, statement_.value);
    loop.variables[0].first = arithmetic_.widened(test, Sort::Bool, loop.variables[0].variable);

    const std::vector<Number> results = close_loop(scope_, std::move(loop));
    for (const auto& [target, value] :
         with_variables([&](const Number&, std::size_t k) { return results[k]; }))
      install(scope_, target, value);
  }

 private:
  using Path = std::pair<Target, std::string>;

  std::optional<Place>& place() { return arithmetic_.adopted_place(level_); }

  void restore() {
    scope_.locals = locals_;
    scope_.world = world_;
    scope_.derivatives = derivatives_;
  }

  /// The targets that hold variables, with `value(first value, position)` in place of each.
  State with_variables(const std::function<Number(const Number&, std::size_t)>& value) {
    State state;
    for (const Target& target : changing_) {
      state.emplace(
          target,
          with_numbers(entry_.at(target), target.name, [&](const Number& first, const std::string& path) {
            const auto slot = slots_.find({target, path});
            return slot == slots_.end() ? first : value(first, slot->second.position);
          }));
    }
    return state;
  }

  void set_first_values(std::vector<LoopVariable>& variables) {
    const State first_values = with_variables([&](const Number& first, std::size_t k) {
      return variables[k].first =
                 arithmetic_.widened(first, variables[k].variable.sort, variables[k].variable);
    });
    for (const auto& [target, value] : first_values) {
      if (target.form == Target::Form::Local) install(scope_, target, value);
      // With its ghosts, since the results may be shifted.
      if (target.form == Target::Form::Field)
        variables[slots_.at({target, target.name}).position].first =
            bounded_component(expansion_, scope_.world, target.component);
    }
  }

  Number add_variable(Sort sort, Kind kind, std::optional<Place> own_place) {
    Number number{.sort = sort, .kind = kind};
    if (kind == Kind::Grid) number.place = own_place ? own_place : place();
    if (kind == Kind::Grid && !number.place) number.reach.unplaced = 1U << level_;
    number.node = vvm::variable(expansion_.graph, level_, static_cast<int>(variables_.size()),
                                arithmetic_.type(sort, kind), kind != Kind::Grid,
                                expansion_.grid.extra(number.place.value_or(kCells)), set_at(number.place));
    variables_.push_back({number, number, number});
    return number;
  }

  void add_variables() {
    variables_.clear();
    add_variable(Sort::Bool, per_cell_ ? Kind::Grid : Kind::Uniform, {});
    const Number pass = add_variable(Sort::Int, Kind::Uniform, {});
    variables_[1] = {pass, arithmetic_.integer(0),
                     arithmetic_.apply(Op::Add, {pass, arithmetic_.integer(1)})};
    for (auto& [path, slot] : slots_) {
      const Target& target = path.first;
      if (per_cell_ && target.form == Target::Form::Field && slot.widest.kind != Kind::Grid) {
        throw Fault({},
                    "the field " + quote(target.name) +
                        " is uniform, but this loop has a grid condition and assigns it",
                    "each cell loops alone: assign a local, and reduce it after the loop");
      }
      slot.position = variables_.size();
      add_variable(slot.widest.sort, per_cell_ ? Kind::Grid : slot.widest.kind, slot.widest.place);
      variables_.back().variable.reach.carried =
          !per_cell_ && slot.widest.kind == Kind::Grid && target.form != Target::Form::Field;
    }
  }

  /// Makes a variable of each number that the pass changed. False if one is new, or wider than it was.
  bool note_change(const Target& target, const Value& before, const Value& after) {
    Value& entry = entry_.at(target);
    if (const Value shaped = in_common_shape(arithmetic_, entry, after, 0); shaped != entry) {
      entry = shaped;
      std::erase_if(slots_, [&](const auto& slot) { return slot.first.first == target; });
      changing_.insert(target);
      return false;
    }
    std::vector<Number> old_numbers;
    for_each_number(before, "",
                    [&](const Number& number, const std::string&) { old_numbers.push_back(number); });
    auto old = old_numbers.begin();
    bool settled = true;
    for_each_number(
        in_common_shape(arithmetic_, entry, after, 1), target.name,
        [&](const Number& next, const std::string& path) {
          const Number& was = *old++;
          if (was == next) return;
          changing_.insert(target);
          const auto [slot, is_new] = slots_.try_emplace({target, path});
          const Number met = Arithmetic::meeting(std::array{was, next});
          const Number widest{.sort = std::max(was.sort, next.sort),
                              .kind = std::max(met.kind, Kind::Uniform),
                              .place = met.place};
          if (per_cell_) adopt(met.place);
          if (is_new || widest.sort != was.sort || widest.kind != was.kind || widest.place != was.place) {
            slot->second.widest = widest;
            settled = false;
          } else {
            variables_[slot->second.position].next = arithmetic_.widened(next, was.sort, was);
          }
        });
    return settled;
  }

  /// All that a cell's own loop changes is at one place.
  void adopt(std::optional<Place> other) {
    place() = Arithmetic::meeting(std::array{Number{.place = place()}, Number{.place = other}}).place;
  }

  void adopt_place_of_guards() {
    const bool has_placeless = std::ranges::any_of(
        variables_, [](const LoopVariable& each) { return each.variable.reach.unplaced != 0; });
    for (const Guard& guard : control_.guards) {
      if (has_placeless && !place()) place() = guard.test.place;
    }
  }

  /// Expands a pass from the variables as they are known so far. True if it showed nothing new.
  bool expand_pass() {
    const std::optional<Place> place_before = place();
    add_variables();
    restore();
    scope_.world.forget();
    control_.obligations.resize(owed_);
    control_.loops.resize(level_);
    control_.loops.push_back({variables_[1].variable, per_cell_});
    for (const auto& [target, value] :
         with_variables([&](const Number&, std::size_t k) { return variables_[k].variable; }))
      install(scope_, target, value);
    const State before = state_of(scope_);

    const Control::Context context(control_, Guard{variables_[0].variable});
    run_body(scope_, statement_);
    const Number test = evaluate_condition(scope_, statement_.value);
    bool settled = per_cell_ || test.kind != Kind::Grid;
    per_cell_ = per_cell_ || !settled;
    if (per_cell_) adopt(test.place);
    for (const auto& [target, value] : state_of(scope_)) {
      if (!before.contains(target)) {  // a derivative's first term
        entry_.emplace(target, derivatives_[target.component] = arithmetic_.integer(0));
        settled = false;
      } else if (value != before.at(target)) {
        settled = note_change_of(target, before.at(target), value) && settled;
      }
    }
    if (settled) adopt_place_of_guards();
    if (!settled || place() != place_before) return false;
    variables_[0].next = arithmetic_.widened(test, Sort::Bool, variables_[0].variable);
    return true;
  }

  bool note_change_of(const Target& target, const Value& before, const Value& after) {
    try {
      return note_change(target, before, after);
    } catch (Fault& fault) {
      fault.message =
          fmt::format("this loop cannot carry {} from pass to pass: {}", quote(target.name), fault.message);
      throw;
    }
  }

  struct Slot {
    Number widest;  ///< Only its sort, kind and place.
    std::size_t position = 0;
  };

  Scope& scope_;
  Expansion& expansion_;
  Control& control_;
  Arithmetic& arithmetic_;
  const Statement& statement_;
  int level_;
  std::size_t owed_;  ///< How many obligations there were before the loop.
  Locals locals_;
  World world_;
  Derivatives derivatives_;
  State entry_;
  bool per_cell_;
  std::set<Target> changing_;
  std::map<Path, Slot> slots_;
  std::vector<LoopVariable> variables_;  ///< The condition, the count of passes, and then the slots.
};

/// Before the run every value is a constant, so the loop can simply be run.
void run_now(Scope& scope, const Statement& statement) {
  const auto goes_on = [&] {
    const Number test = with_guards(scope.expansion, evaluate_condition(scope, statement.value));
    return scope.expansion.graph.constant_of(test.node)->integer() != 0;
  };
  for (std::int64_t passes = 0; goes_on(); ++passes) {
    constexpr std::int64_t kMostPasses = 100'000;
    if (passes == kMostPasses)
      throw Fault({}, fmt::format("this 'while' has not ended after {} passes", kMostPasses));
    run_body(scope, statement);
  }
}

}  // namespace

Value in_common_shape(Arithmetic& arithmetic, const Value& first, const Value& second, std::size_t which) {
  return zip(std::array{first, second}, [&](Values pair) {
    if (pair[0] == pair[1] || (pair[0].as<Number>() && pair[1].as<Number>())) return pair[which];
    const std::array parts = {as_complex(arithmetic, pair[0]), as_complex(arithmetic, pair[1])};
    return Value(parts[which]);
  });
}

void expand_while(Scope& scope, const Statement& statement) {
  const OnlyMentionedLocals narrowed(scope, statement);
  if (scope.world.phase == Phase::Setup) return run_now(scope, statement);
  const Budget::Level level(scope.expansion.budget, 8);
  Control& control = scope.expansion.control;
  const std::size_t owed = control.obligations.size();
  const Number test = [&] {
    const Control::Context context(control);
    return evaluate_condition(scope, statement.value);
  }();
  control.obligations.resize(owed);
  if (scope.arithmetic().known_integer(test) != 0) LoopExpander(scope, statement, test).expand();
}

}  // namespace paraiso::dsl
