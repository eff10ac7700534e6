// Counters: uniform totals that any block can add to, even `equations`. They are no part of the state.
#include <fmt/format.h>

#include "dsl/evaluate/evaluate.hpp"
#include "dsl/evaluate/fields.hpp"
#include "dsl/program/parts.hpp"

namespace paraiso::dsl {

Value read_counter(Expansion& expansion, const Field& counter) {
  const int component = counter.layout.components[0];
  return component_number(expansion, component,
                          expansion.graph.field(component, expansion.components[component].type, true));
}

bool is_counter(const Expansion& expansion, const Value& value) {
  const auto* number = value.as<Number>();
  if (number == nullptr) return false;
  const vvm::Node& node = expansion.graph[number->node];
  return node.op == vvm::Op::Field && expansion.components[node.payload].counter;
}

bool counts(const Statement& statement) {
  const Expr& value = statement.value;
  const bool raises = statement.word.text == "=" && value.form == Expr::Form::Call &&
                      value.operands.size() == 3 && value.operands[0].is_name("max") &&
                      value.operands[1].is_name(statement.target.root().name());
  return (raises || statement.word.text == "+=") && !statement.target.is_part();
}

void add_to_counter(Scope& scope, const Statement& statement, const Field& counter) {
  if (!counts(statement)) throw counter_misused(counter);
  const bool adds = statement.word.text == "+=";
  Expansion& expansion = scope.expansion;
  const int component = counter.layout.components[0];
  const Number amount = fitted(
      expansion, component, evaluate(scope, adds ? statement.value : statement.value.operands[2]).number());
  refuse_wider(expansion.components[component], amount);
  vvm::Value& total = scope.world.components[component];
  total =
      scope.arithmetic()
          .apply(adds ? vvm::Op::Add : vvm::Op::Max, {component_number(expansion, component, total), amount})
          .node;
}

void keep_counts(const Expansion& expansion, const World& stage, World& caller) {
  if (caller.phase != Phase::Step && caller.phase != Phase::Initial) return;
  for (std::size_t k = 0; k < caller.components.size(); ++k) {
    if (expansion.components[k].counter) caller.components[k] = stage.components[k];
  }
}

Number both_counts(Scope& scope, int component, const World& yes, const World& no) {
  const auto total = [&](const World& world) {
    return component_number(scope.expansion, component, world.components[component]);
  };
  Arithmetic& arithmetic = scope.arithmetic();
  return arithmetic.apply(vvm::Op::Add,
                          {total(yes), arithmetic.apply(vvm::Op::Sub, {total(no), total(scope.world)})});
}

Fault counter_misused(const Field& counter) {
  return {{},
          quote(counter.name()) + " is a counter, so it can only be added to, or raised",
          fmt::format("write {0} += grid_sum(...), or {0} = max({0}, ...)", counter.declaration->name.text)};
}

}  // namespace paraiso::dsl
