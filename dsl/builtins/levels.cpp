// `on_coarser`: a function, evaluated on the next coarser grid.
#include "vvm/graph/levels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/builtins/builtins.hpp"
#include "dsl/evaluate/evaluate.hpp"
#include "dsl/loops/guards.hpp"
#include "dsl/program/parts.hpp"

namespace paraiso::dsl {
namespace {

Number real_at_cells(Scope& scope, const Number& number) {
  Expansion& expansion = scope.expansion;
  if (number.place.value_or(kCells) != kCells)
    throw Fault({},
                "only values at cell centres go from grid to grid, but this is " + describe(*number.place),
                "move it with 'averaged'");
  check_reach(expansion, number, {});
  return expansion.arithmetic.widened(number, Sort::Real, {.kind = Kind::Grid, .place = kCells});
}

/// One call: its function, and its arguments with the run-time numbers taken out.
class Descent {
 public:
  Descent(Scope& scope, Values given) : scope_(scope), pattern_{given[0]} {
    for (const Value& argument : given.subspan(1)) {
      const bool is_first = pattern_.size() == 1;
      pattern_.push_back(with_numbers(argument, "", [&](const Number& number, const std::string&) {
        if (number.kind == Kind::CompileTime && !is_first) return number;
        const Number passed = is_first || number.kind == Kind::Grid ? real_at_cells(scope, number) : number;
        note_spread(expansion_, passed, "coarsen");
        arguments_.push_back(passed.node);
        return Number{.sort = passed.sort, .kind = passed.kind};
      }));
      if (is_first) result_count_ = arguments_.size();
    }
  }

  Value expand() {
    const auto open = std::ranges::find(control_.levels, pattern_);
    if (open != control_.levels.end() && open + 1 != control_.levels.end())
      throw Fault(
          {},
          "a function on a coarser grid may go further down through itself, but not back through another");
    const int level = open == control_.levels.end() ? add_level() : vvm::kSameLevel;
    const std::vector<vvm::Value> outcomes =
        vvm::descend(expansion_.graph, level, arguments_, expansion_.grid.real, result_count_);
    auto outcome = outcomes.begin();
    return with_numbers(pattern_[1], "", [&](const Number&, const std::string&) {
      return Number{*outcome++, Sort::Real, Kind::Grid, kCells, {.carried = true}};
    });
  }

 private:
  std::vector<Value> with_variables(std::vector<vvm::Value>& variables) {
    std::vector<Value> arguments;
    for (const Value& argument : std::span(pattern_).subspan(1)) {
      arguments.push_back(with_numbers(argument, "", [&](Number number, const std::string&) {
        if (number.kind == Kind::CompileTime) return number;
        number.node = variables.emplace_back(vvm::level_argument(
            expansion_.graph, depth_, static_cast<int>(variables.size()),
            scope_.arithmetic().type(number.sort, number.kind), number.kind == Kind::Uniform));
        if (number.kind == Kind::Grid) number.place = kCells;
        number.reach.carried = number.kind == Kind::Grid;
        return number;
      }));
    }
    return arguments;
  }

  /// Whether it is held with its ghosts, which interpolation reads.
  [[nodiscard]] bool has_rules(const Number& result) const {
    return expansion_.graph[result.node].kind() == vvm::OpKind::Bound &&
           result.node.offset == vvm::Offset{} && result.reach.unruled == Reach{}.unruled;
  }

  std::vector<vvm::Value> results_for(const std::vector<Value>& arguments) {
    const auto leave = [&](Control*) {
      control_.loops.resize(depth_);
      control_.levels.pop_back();
    };
    control_.loops.push_back({.pass = scope_.arithmetic().integer(0)});
    control_.levels.push_back(pattern_);
    const std::unique_ptr<Control, decltype(leave)> leaves(&control_, leave);
    const Control::Aside unguarded(control_);
    const std::size_t owed = control_.obligations.size();
    World world = scope_.world.variant();
    Scope inner{expansion_, world, scope_.file};
    const Value result = call(inner, pattern_[0], arguments, {});
    if (const std::optional<Fault>& doubt = control_.loops.back().doubt) throw Fault(*doubt);
    if (control_.obligations.size() != owed)
      throw Fault({}, "a function on a coarser grid cannot hold a 'while' or a run-time 'assert'");
    std::vector<vvm::Value> results;
    for_each_number(zip(std::array{arguments[0], result}, [](Values pair) { return pair[1]; }), "",
                    [&](const Number& number, const std::string&) {
                      const Number real = real_at_cells(scope_, number);
                      interpolates_ = interpolates_ && has_rules(real);
                      results.push_back(real.node);
                    });
    if (results.size() != result_count_)
      throw Fault({}, "the result on a coarser grid must have the shape of the first argument, but it is " +
                          describe(result));
    return results;
  }

  int add_level() {
    if (depth_ == vvm::kMaxLevels)
      throw Fault({}, fmt::format("loops and coarser grids nest more than {} deep here", vvm::kMaxLevels),
                  "a function that calls itself must pass the same compile-time values each time");
    std::vector<vvm::Value> variables;
    const std::vector<vvm::Value> results = results_for(with_variables(variables));
    vvm::Box ghosts;
    for (int axis = 0; axis < expansion_.grid.axes; ++axis)
      ghosts.high[axis] = expansion_.grid.periodic[axis] ? 0 : 1;
    ghosts.low = -ghosts.high;
    expansion_.budget.spend(expansion_.graph.size() / kNodesPerStep);
    const auto level =
        vvm::close_level(expansion_.graph, depth_, variables, results,
                         interpolates_ ? std::optional(ghosts) : std::nullopt, control_.bodies);
    if (!level)
      throw Fault({}, "the function on the coarser grid reads a grid value of this one",
                  "pass that to 'on_coarser' as an argument");
    arguments_.insert(arguments_.end(), level->outside.begin(), level->outside.end());
    return level->number;
  }

  static constexpr int kNodesPerStep = 8;

  Scope& scope_;
  Expansion& expansion_ = scope_.expansion;
  Control& control_ = expansion_.control;
  const int depth_ = static_cast<int>(control_.loops.size());
  std::vector<Value> pattern_;
  std::vector<vvm::Value> arguments_;
  std::size_t result_count_ = 0;
  bool interpolates_ = true;
};

Value on_coarser(Scope& scope, Values arguments) {
  if (scope.world.rule) throw Fault({}, "a boundary rule cannot work on a coarser grid");
  const Budget::Level level(scope.expansion.budget, 8);
  return Descent(scope, arguments).expand();
}

}  // namespace

std::vector<Builtin> level_builtins() {
  return {{"on_coarser", on_coarser, Arity{2, kAnyCount}, Builtin::Needs::Run}};
}

}  // namespace paraiso::dsl
