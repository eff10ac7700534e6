// The operations of the virtual vector machine. Each is one row of a table that the builder, the
// printers, the interpreter and the emitters all read.
#pragma once

#include <cstdint>
#include <string_view>

#include "vvm/graph/types.hpp"

namespace paraiso::vvm {

// clang-format off
enum class Op : std::uint8_t {
  // Leaves.
  Constant, Parameter, Field, Time, TimeStep, StepCount, Cells, DomainLow, DomainHigh, Coordinate, Index,
  Seed, Table, TableExtent, Variable,
  // Pointwise.
  Convert, Select, Not, And, Or, Less, LessEqual, Equal, NotEqual, IsFinite,
  Neg, Add, Sub, Mul, Div, Fma, FloorDiv, Mod, Abs, Sign, Min, Max, Floor, Ceil, CopySign, Sqrt, Hypot, Rekey,
  Cbrt, Pow, Exp, Log, Log10, Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Erf,
  // Pointwise too, on operands of mixed types. The last three make a loop that each cell runs alone.
  Random, Lookup, Carry, Loop, Result,
  // From a grid value to a uniform one.
  GridSum, GridMin, GridMax,
  // Other uses of a whole grid. The last three make a loop that repeats whole-grid work.
  Source, Slice, Check, Argument, Repeat, Outcome,
  // What lies on and beyond the ends of one axis, and the reads that its rules make.
  Wrap, Wall, Ghost, Mirror, Inner,
  // Pointwise: a bool, with the hint that it is nearly always false. Remembered plans depend on these numbers.
  Rarely,
  // From grid values to a small table, which lookups read.
  SumAlong, MinAlong, MaxAlong, Layers, Histogram,
  // Work along whole lines of the grid.
  Scan, Slide,
  // Work on the next coarser grid, and a uniform Check whose text shows its second operand.
  Descend, CheckShowing,
  // Points: their numbers, their cells, where they lie among entries, and to and from the grid.
  PointIndex, Locate, Spot, Sample, Deposit,
  // From point values to a small table, which lookups read.
  PointSums, PointMin, PointMax,
  // Pointwise: one of the user's functions in C.
  Call,
};
// clang-format on

constexpr bool is_transcendental(Op op) { return op >= Op::Cbrt && op <= Op::Erf; }

constexpr bool collects(Op op) {
  return (op >= Op::SumAlong && op <= Op::Histogram) || (op >= Op::PointSums && op <= Op::PointMax);
}

enum class OpKind : std::uint8_t { Leaf, Pointwise, Reduction, Whole, Bound, RuleRead, Points };

/// The operand types that a pointwise operation takes. All its operands have one type, except for
/// the condition of Select, and those of an operation that accepts Mixed.
enum class Accepts : std::uint8_t { Any, Bools, Numbers, Reals, Mixed };

/// Only a Call has more than four.
constexpr int kMaxOperands = 6;

struct OpInfo {
  Op op;
  std::string_view name;
  OpKind kind = OpKind::Pointwise;
  int arity = 0;
  Accepts accepts = Accepts::Any;
  bool gives_bool = false;
  bool commutes = false;         ///< In its first two operands.
  int cost = 1;                  ///< Roughly, in additions.
  std::string_view cxx;          ///< With $0, $1 and so on for the operands.
  std::string_view integer_cxx;  ///< The same for ints, where it differs.
  Scalar (*evaluate)(Type operand_type, const Scalar* operands) = nullptr;  ///< Null for Convert and Mixed.
};

[[nodiscard]] const OpInfo& info(Op op);

/// Reals go to ints toward zero, saturating, and NaN gives 0. Ints wrap. Bools are 0 and 1.
[[nodiscard]] Scalar convert(Scalar value, Type from, Type to);

/// A number in [0, 1) of a real type, from a key and three coordinates.
[[nodiscard]] Scalar draw(Type type, const Scalar* operands);

/// A pointwise operation but Lookup, Call and a loop's. `from` is the type of its last operand, and `to` its
/// own.
[[nodiscard]] inline Scalar evaluate(Op op, Type from, Type to, const Scalar* operands) {
  if (op == Op::Random) return draw(to, operands);
  return op == Op::Convert ? convert(operands[0], from, to) : info(op).evaluate(from, operands);
}

}  // namespace paraiso::vvm
