// Where the entries of an axis lie, under `grid.spacing`.
#include "dsl/builtins/builtins.hpp"
#include "dsl/evaluate/evaluate.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

/// The recipe's function of that name, for a share of the cells between 0 and 1.
Number stretched_share(Expansion& expansion, const Word& name, const Number& share) {
  const Declaration* function = expansion.names.find(expansion.names.recipe(), name);
  if (function == nullptr || function->definition.form != Statement::Form::Def) {
    throw Fault(name.span, "unknown spacing " + quote(name.text),
                did_you_mean(name.text, {"uniform", "log"},
                             "write uniform, log, or the name of a function from 'define'"));
  }
  const Control::Aside unguarded(expansion.control);
  World world = starting_world(expansion, Phase::Observe);
  Scope scope{expansion, world, expansion.names.recipe()};
  return located(name.span, [&] {
    const Number result = call(scope, value_of(scope, *function, name.span), {share}, name.span).number();
    if (result.place && result.place != share.place) throw Fault({}, "a spacing cannot read a field");
    return result;
  });
}

}  // namespace

Number even_spacing(Expansion& expansion, int axis) {
  Arithmetic& arithmetic = expansion.arithmetic;
  const auto [low, high] = walls_of(axis);
  const Number length = arithmetic.apply(Op::Sub, {domain_end(expansion, high), domain_end(expansion, low)});
  return arithmetic.apply(Op::Div, {length, cell_count(expansion, axis)});
}

bool is_stretched(const Expansion& expansion, int axis) {
  const std::vector<Word>& keys = expansion.keys().spacing;
  return axis < expansion.grid.axes && axis < std::ssize(keys) && keys[axis].text != "uniform";
}

Number coordinate_at(Expansion& expansion, int axis, const Number& half_cells) {
  Arithmetic& arithmetic = expansion.arithmetic;
  const auto on = [&](Op op, const Number& a, const Number& b) { return arithmetic.apply(op, {a, b}); };
  const Number low = domain_end(expansion, walls_of(axis)[0]);
  const Number high = domain_end(expansion, walls_of(axis)[1]);
  if (!is_stretched(expansion, axis))
    return on(
        Op::Add, low,
        arithmetic.times(half_cells, arithmetic.times(even_spacing(expansion, axis), arithmetic.real(0.5))));

  const Word& key = expansion.keys().spacing[axis];
  const bool is_periodic = expansion.grid.periodic[axis];
  const Number length = on(Op::Mul, cell_count(expansion, axis), arithmetic.integer(2));
  const auto logarithmic = [&](const Number& position) {
    return on(Op::Mul, low, on(Op::Pow, on(Op::Div, high, low), on(Op::Div, position, length)));
  };
  if (key.text == "log" && !is_periodic) return logarithmic(half_cells);

  // Beyond the grid, whole lengths of it lie end to end. Between walls every other one is a mirror image.
  const Number two = arithmetic.integer(2);
  const Number lengths =
      is_periodic
          ? on(Op::FloorDiv, half_cells, length)
          : on(Op::Mul, on(Op::FloorDiv, on(Op::Add, half_cells, length), on(Op::Mul, length, two)), two);
  const Number rest = on(Op::Sub, half_cells, on(Op::Mul, lengths, length));
  const Number size = on(Op::Sub, high, low);
  if (key.text == "log") return on(Op::Add, logarithmic(rest), on(Op::Mul, lengths, size));
  const Number share =
      stretched_share(expansion, key, on(Op::Div, arithmetic.apply(Op::Abs, {rest}), length));
  return on(Op::Add, low, on(Op::Mul, size, on(Op::Add, lengths, on(Op::CopySign, share, rest))));
}

}  // namespace paraiso::dsl
