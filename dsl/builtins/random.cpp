// `random` and `random_normal`.
#include <numbers>

#include "dsl/builtins/builtins.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

/// In half cells, so that a face has other numbers than the cell beside it.
vvm::Value position_along(Expansion& expansion, int axis) {
  return axis < expansion.grid.axes ? half_cells(expansion, axis).node
                                    : expansion.graph.integer(0, vvm::Type::Int32);
}

vvm::Value new_key(Expansion& expansion) {
  vvm::Graph& graph = expansion.graph;
  Control& control = expansion.control;
  vvm::Value key = graph.apply(Op::Rekey, {graph.clock(Op::Seed), graph.integer(control.choose_stream())});
  key = graph.apply(Op::Rekey, {key, graph.clock(Op::StepCount)});
  for (std::size_t level = control.round ? control.round->outer_loops : 0; level < control.loops.size();
       ++level) {
    // Ghosts belong to no cell, so they stay as they are while cells loop.
    if (level >= control.rule_level || !control.loops[level].per_cell)
      key = graph.apply(Op::Rekey, {key, control.loops[level].pass.node});
  }
  return key;
}

Number draw(Expansion& expansion) {
  ++expansion.control.effects.draws;
  const vvm::Value key = new_key(expansion);
  const std::array position = {position_along(expansion, 0), position_along(expansion, 1),
                               position_along(expansion, 2)};
  return expansion.arithmetic.number(expansion.graph.random(expansion.grid.real, key, position), Kind::Grid);
}

/// Box and Muller (1958).
Value draw_normal(Scope& scope, Values) {
  Arithmetic& arithmetic = scope.arithmetic();
  const Number log =
      arithmetic.apply(Op::Log, {arithmetic.apply(Op::Sub, {arithmetic.real(1), draw(scope.expansion)})});
  const Number radius = arithmetic.apply(Op::Sqrt, {arithmetic.times(arithmetic.real(-2), log)});
  const Number angle = arithmetic.times(arithmetic.real(2 * std::numbers::pi), draw(scope.expansion));
  return arithmetic.times(radius, arithmetic.apply(Op::Cos, {angle}));
}

}  // namespace

std::vector<Builtin> random_builtins() {
  return {
      {"random", [](Scope& scope, Values) { return draw(scope.expansion); }, Arity{}, Builtin::Needs::Run},
      {"random_normal", draw_normal, Arity{}, Builtin::Needs::Run},
  };
}

}  // namespace paraiso::dsl
