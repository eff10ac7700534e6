#include "dsl/builtins/locating.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

/// Along one axis.
class Locator {
 public:
  struct Found {
    Number cell;
    Number from_centre;
    Number from_face;
  };

  Locator(Expansion& expansion, int axis) : expansion_(expansion), axis_(axis) {}

  Found on_even_axis(const Number& coordinate) {
    const Number entries =
        on(Op::Mul, on(Op::Sub, coordinate, low_), on(Op::Div, count_, on(Op::Sub, high_, low_)));
    const Number below = arithmetic_.apply(Op::Floor, {entries});
    Number share = on(Op::Sub, entries, below);
    Number cell = below;
    if (is_periodic_) {
      // From the middle of the cell, so that rounding cannot change the quotient's floor.
      const Number laps = arithmetic_.apply(Op::Floor, {on(Op::Div, on(Op::Add, below, real(0.5)), count_)});
      cell = on(Op::Sub, below, on(Op::Mul, laps, count_));
    }
    cell = as_cell(cell);
    if (!is_periodic_) share = clamped(on(Op::Sub, entries, cell), real(0), real(1));
    return {cell, on(Op::Sub, share, real(0.5)), share};
  }

  /// Offsets are linear in the coordinate from one entry to the next.
  Found on_stretched_axis(const Number& given, bool extrapolates) {
    const Number x = within_domain(given);
    const Number cell = cell_with(x);
    const auto entry = [&](int halves) {
      return coordinate_at(expansion_, axis_,
                           on(Op::Add, on(Op::Add, cell, cell), arithmetic_.integer(halves)));
    };
    const Number centre = entry(1);
    Number looks_down = on(Op::Less, x, centre);
    if (extrapolates) {
      looks_down = on(Op::Or, on(Op::And, looks_down, on(Op::Less, arithmetic_.integer(0), cell)),
                      on(Op::Equal, cell, last_));
    }
    const Number gap = arithmetic_.apply(
        Op::Abs, {on(Op::Sub, arithmetic_.select(looks_down, entry(-1), entry(3)), centre)});
    return {
        cell, clamped(on(Op::Div, on(Op::Sub, x, centre), gap), real(-1), real(1)),
        clamped(on(Op::Div, on(Op::Sub, x, entry(0)), on(Op::Sub, entry(2), entry(0))), real(0), real(1))};
  }

  Number within_domain(Number x) {
    if (is_periodic_) {
      const Number length = on(Op::Sub, high_, low_);
      const Number laps = arithmetic_.apply(Op::Floor, {on(Op::Div, on(Op::Sub, x, low_), length)});
      x = on(Op::Sub, x, on(Op::Mul, laps, length));
    }
    return clamped(x, low_, high_);
  }

 private:
  Number on(Op op, const Number& a, const Number& b) { return arithmetic_.apply(op, {a, b}); }
  Number real(double value) { return arithmetic_.real(value); }
  Number clamped(const Number& value, const Number& least, const Number& most) {
    return on(Op::Min, most, on(Op::Max, least, value));
  }
  Number as_cell(const Number& value) {
    return clamped(arithmetic_.cast(value, Sort::Int), arithmetic_.integer(0), last_);
  }

  Number cell_with(const Number& x) {
    if (expansion_.keys().spacing[axis_].text == "log") {
      const auto log_of = [&](const Number& end) {
        return arithmetic_.apply(Op::Log, {on(Op::Div, end, low_)});
      };
      return as_cell(on(Op::Mul, log_of(x), on(Op::Div, count_, log_of(high_))));
    }
    constexpr int kHighestBit = 28;  // so that a count of half cells fits an int
    Number cell = arithmetic_.integer(0);
    for (int bit = kHighestBit; bit >= 0; --bit) {
      const Number tried = arithmetic_.widened(
          on(Op::Min, on(Op::Add, cell, arithmetic_.integer(1 << bit)), last_), Sort::Int, x);
      const Number face = coordinate_at(expansion_, axis_, on(Op::Add, tried, tried));
      cell = arithmetic_.select(on(Op::LessEqual, face, x), tried, cell);
    }
    return cell;
  }

  Expansion& expansion_;
  Arithmetic& arithmetic_ = expansion_.arithmetic;
  int axis_;
  bool is_periodic_ = expansion_.grid.periodic[axis_];
  Number low_ = domain_end(expansion_, walls_of(axis_)[0]);
  Number high_ = domain_end(expansion_, walls_of(axis_)[1]);
  Number count_ = cell_count(expansion_, axis_);
  Number last_ = on(Op::Sub, count_, arithmetic_.integer(1));
};

}  // namespace

vvm::Value locate(Expansion& expansion, std::span<const Number> position, vvm::AxisSet extrapolated) {
  vvm::Graph& graph = expansion.graph;
  std::array<vvm::Value, vvm::kMaxAxes> cells;
  cells.fill(graph.integer(0, vvm::Type::Int32));
  Arithmetic::Offsets offsets;
  offsets.fill({graph.real(0, expansion.grid.real), graph.real(0, expansion.grid.real)});
  for (int axis = 0; axis < expansion.grid.axes; ++axis) {
    Locator locator(expansion, axis);
    const Locator::Found found =
        is_stretched(expansion, axis)
            ? locator.on_stretched_axis(position[axis], vvm::has_axis(extrapolated, axis))
            : locator.on_even_axis(position[axis]);
    cells[axis] = found.cell.node;
    offsets[axis] = {found.from_centre.node, found.from_face.node};
  }
  const vvm::Value located = vvm::locate(graph, set_at(position[0].place), cells);
  expansion.arithmetic.note_offsets(located, offsets);
  return located;
}

Number confined(Expansion& expansion, int axis, const Number& coordinate) {
  return Locator(expansion, axis).within_domain(coordinate);
}

}  // namespace paraiso::dsl
