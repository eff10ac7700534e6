// `random` and its kin.
#include <numbers>

#include "dsl/builtins/builtins.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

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

/// With Kind::Uniform, one for the whole grid.
Number draw(Expansion& expansion, Kind kind) {
  ++expansion.control.effects.draws;
  vvm::Graph& graph = expansion.graph;
  const vvm::Value key = new_key(expansion);
  std::array<vvm::Value, vvm::kMaxAxes> position;
  // In half cells, so that a face has other numbers than the cell beside it.
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis)
    position[axis] = kind == Kind::Grid && axis < expansion.grid.axes ? half_cells(expansion, axis).node
                                                                      : graph.integer(0, vvm::Type::Int32);
  const vvm::Value number = graph.random(expansion.grid.real, key, position);
  return expansion.arithmetic.number(graph.convert(number, expansion.arithmetic.type(Sort::Real, kind)),
                                     kind);
}

/// Box and Muller (1958).
Number draw_normal(Expansion& expansion, Kind kind) {
  Arithmetic& arithmetic = expansion.arithmetic;
  const Number log =
      arithmetic.apply(Op::Log, {arithmetic.apply(Op::Sub, {arithmetic.real(1), draw(expansion, kind)})});
  const Number radius = arithmetic.apply(Op::Sqrt, {arithmetic.times(arithmetic.real(-2), log)});
  const Number angle = arithmetic.times(arithmetic.real(2 * std::numbers::pi), draw(expansion, kind));
  return arithmetic.times(radius, arithmetic.apply(Op::Cos, {angle}));
}

Builtin drawing(std::string_view name, Number (*how)(Expansion&, Kind), Kind kind) {
  return {name, [=](Scope& scope, Values) { return how(scope.expansion, kind); }, Arity{},
          Builtin::Needs::Run};
}

}  // namespace

std::vector<Builtin> random_builtins() {
  return {drawing("random", draw, Kind::Grid), drawing("random_normal", draw_normal, Kind::Grid),
          drawing("shared_random", draw, Kind::Uniform),
          drawing("shared_random_normal", draw_normal, Kind::Uniform)};
}

}  // namespace paraiso::dsl
