#include "vvm/graph/operations.hpp"

#include <array>
#include <type_traits>
#include <utility>

#include "base/errors.hpp"
#include "runtime/math/arithmetic.hpp"
#include "runtime/math/random.hpp"
#include "runtime/math/transcendentals.hpp"

namespace paraiso::vvm {
namespace {

template <class T>
T unpack(Scalar value) {
  if constexpr (math::Real<T>) return static_cast<T>(value.real());
  return static_cast<T>(value.integer());
}

template <class T>
Scalar pack(T value) {
  if constexpr (math::Real<T>) return Scalar::of_real(static_cast<double>(value));
  return Scalar::of_integer(static_cast<std::int64_t>(value));
}

template <class Function>
Scalar with_type(Type type, const Function& function) {
  switch (type) {
    case Type::Bool: return function(bool{});
    case Type::Int32: return function(std::int32_t{});
    case Type::Int64: return function(std::int64_t{});
    case Type::Float32: return function(float{});
    case Type::Float64: return function(double{});
  }
  throw InternalError("unknown type");
}

template <class T>
constexpr bool takes(Accepts accepts) {
  constexpr bool kIsBool = std::is_same_v<T, bool>;
  return accepts == Accepts::Any || (accepts == Accepts::Bools && kIsBool) ||
         (accepts == Accepts::Numbers && !kIsBool) || (accepts == Accepts::Reals && math::Real<T>);
}

template <Accepts kAccepts, int kArity, class Function>
Scalar evaluate(Type type, const Scalar* operands) {
  return with_type(type, [&]<class T>(T) -> Scalar {
    if constexpr (takes<T>(kAccepts)) {
      return [&]<int... kSlots>(std::integer_sequence<int, kSlots...>) {
        return pack(Function{}(unpack<T>(operands[kSlots])...));
      }
      (std::make_integer_sequence<int, kArity>{});
    } else {
      throw InternalError("an operation met a type that it does not take");
    }
  });
}

/// Completes a row with what its meaning, a generic lambda, implies.
template <Accepts kAccepts, int kArity, class Function>
constexpr OpInfo row(OpInfo info, Function) {
  info.arity = kArity;
  info.accepts = kAccepts;
  info.evaluate = evaluate<kAccepts, kArity, Function>;
  return info;
}

constexpr OpInfo leaf(Op op, std::string_view name) { return {op, name, OpKind::Leaf}; }

constexpr OpInfo mixed(Op op, std::string_view name, OpKind kind, int arity, int cost = 0) {
  return {.op = op, .name = name, .kind = kind, .arity = arity, .accepts = Accepts::Mixed, .cost = cost};
}

constexpr auto kAdd = []<class T>(T a, T b) {
  if constexpr (math::Integer<T>) {
    return math::wrapping_add(a, b);
  } else {
    return a + b;
  }
};
constexpr auto kSub = []<class T>(T a, T b) {
  if constexpr (math::Integer<T>) {
    return math::wrapping_sub(a, b);
  } else {
    return a - b;
  }
};
constexpr auto kMul = []<class T>(T a, T b) {
  if constexpr (math::Integer<T>) {
    return math::wrapping_mul(a, b);
  } else {
    return a * b;
  }
};
constexpr auto kNeg = []<class T>(T a) {
  if constexpr (math::Integer<T>) {
    return math::wrapping_neg(a);
  } else {
    return -a;
  }
};

constexpr int kDividerCost = 8;
constexpr int kLibraryCost = 40;

// An operation that is the function of the same name in runtime/math.
#define PARAISO_UNARY(OP, NAME, ACCEPTS, COST)                                                          \
  row<Accepts::ACCEPTS, 1>({.op = Op::OP, .name = #NAME, .cost = (COST), .cxx = "math::" #NAME "($0)"}, \
                           [](auto a) { return math::NAME(a); })
#define PARAISO_BINARY(OP, NAME, ACCEPTS, COST)                                                             \
  row<Accepts::ACCEPTS, 2>({.op = Op::OP, .name = #NAME, .cost = (COST), .cxx = "math::" #NAME "($0, $1)"}, \
                           [](auto a, auto b) { return math::NAME(a, b); })

// clang-format off
constexpr std::array kOps = {
    leaf(Op::Constant, "constant"),
    leaf(Op::Parameter, "parameter"),
    leaf(Op::Field, "field"),
    leaf(Op::Time, "time"),
    leaf(Op::TimeStep, "time_step"),
    leaf(Op::StepCount, "step_count"),
    leaf(Op::Cells, "cells"),
    leaf(Op::DomainLow, "domain_low"),
    leaf(Op::DomainHigh, "domain_high"),
    leaf(Op::Coordinate, "coordinate"),
    leaf(Op::Index, "index"),
    leaf(Op::Seed, "seed"),
    leaf(Op::Table, "table"),
    leaf(Op::TableExtent, "table_extent"),
    leaf(Op::Variable, "variable"),
    OpInfo{.op = Op::Convert, .name = "convert", .arity = 1},
    OpInfo{.op = Op::Select, .name = "select", .arity = 3, .cxx = "math::select($0, $1, $2)",
           .evaluate = [](Type, const Scalar* in) { return in[0].integer() != 0 ? in[1] : in[2]; }},
    row<Accepts::Bools, 1>({.op = Op::Not, .name = "not", .cxx = "math::negation($0)"},
                           [](bool a) { return !a; }),
    row<Accepts::Bools, 2>({.op = Op::And, .name = "and", .commutes = true, .cxx = "$0 & $1"},
                           [](bool a, bool b) { return a && b; }),
    row<Accepts::Bools, 2>({.op = Op::Or, .name = "or", .commutes = true, .cxx = "$0 | $1"},
                           [](bool a, bool b) { return a || b; }),
    row<Accepts::Numbers, 2>({.op = Op::Less, .name = "less", .gives_bool = true, .cxx = "math::less($0, $1)"},
                             [](auto a, auto b) { return a < b; }),
    row<Accepts::Numbers, 2>({.op = Op::LessEqual, .name = "less_equal", .gives_bool = true,
                              .cxx = "math::less_equal($0, $1)"},
                             [](auto a, auto b) { return a <= b; }),
    row<Accepts::Any, 2>({.op = Op::Equal, .name = "equal", .gives_bool = true, .commutes = true,
                          .cxx = "math::equal($0, $1)"},
                         [](auto a, auto b) { return a == b; }),
    row<Accepts::Any, 2>({.op = Op::NotEqual, .name = "not_equal", .gives_bool = true, .commutes = true,
                          .cxx = "math::not_equal($0, $1)"},
                         [](auto a, auto b) { return a != b; }),
    row<Accepts::Reals, 1>({.op = Op::IsFinite, .name = "is_finite", .gives_bool = true,
                            .cxx = "math::is_finite($0)"},
                           [](auto a) { return math::is_finite(a); }),
    row<Accepts::Numbers, 1>({.op = Op::Neg, .name = "neg", .cost = 0, .cxx = "-$0",
                              .integer_cxx = "math::wrapping_neg($0)"}, kNeg),
    row<Accepts::Numbers, 2>({.op = Op::Add, .name = "add", .commutes = true, .cxx = "$0 + $1",
                              .integer_cxx = "math::wrapping_add($0, $1)"}, kAdd),
    row<Accepts::Numbers, 2>({.op = Op::Sub, .name = "sub", .cxx = "$0 - $1",
                              .integer_cxx = "math::wrapping_sub($0, $1)"}, kSub),
    row<Accepts::Numbers, 2>({.op = Op::Mul, .name = "mul", .commutes = true, .cxx = "$0 * $1",
                              .integer_cxx = "math::wrapping_mul($0, $1)"}, kMul),
    row<Accepts::Reals, 2>({.op = Op::Div, .name = "div", .cost = kDividerCost, .cxx = "$0 / $1"},
                           [](auto a, auto b) { return a / b; }),
    row<Accepts::Reals, 3>({.op = Op::Fma, .name = "fma", .commutes = true, .cxx = "math::fma($0, $1, $2)"},
                           [](auto a, auto b, auto c) { return math::fma(a, b, c); }),
    PARAISO_BINARY(FloorDiv, floor_div, Numbers, kLibraryCost),
    PARAISO_BINARY(Mod, mod, Numbers, kLibraryCost),
    PARAISO_UNARY(Abs, abs, Numbers, 1),
    PARAISO_UNARY(Sign, sign, Numbers, 4),
    PARAISO_BINARY(Min, min, Numbers, 1),
    PARAISO_BINARY(Max, max, Numbers, 1),
    PARAISO_UNARY(Floor, floor, Reals, 1),
    PARAISO_UNARY(Ceil, ceil, Reals, 1),
    PARAISO_BINARY(CopySign, copysign, Reals, 1),
    PARAISO_UNARY(Sqrt, sqrt, Reals, 2 * kDividerCost),
    PARAISO_BINARY(Hypot, hypot, Reals, 3 * kDividerCost),
    row<Accepts::Numbers, 2>({.op = Op::Rekey, .name = "rekey", .cost = kLibraryCost, .cxx = "math::rekey($0, $1)"},
                             [](auto key, auto number) { return math::rekey(key, number); }),
    PARAISO_UNARY(Cbrt, cbrt, Reals, kLibraryCost),
    PARAISO_BINARY(Pow, pow, Reals, 3 * kLibraryCost),
    PARAISO_UNARY(Exp, exp, Reals, kLibraryCost),
    PARAISO_UNARY(Log, log, Reals, kLibraryCost),
    PARAISO_UNARY(Log10, log10, Reals, kLibraryCost),
    PARAISO_UNARY(Sin, sin, Reals, kLibraryCost),
    PARAISO_UNARY(Cos, cos, Reals, kLibraryCost),
    PARAISO_UNARY(Tan, tan, Reals, kLibraryCost),
    PARAISO_UNARY(Asin, asin, Reals, kLibraryCost),
    PARAISO_UNARY(Acos, acos, Reals, kLibraryCost),
    PARAISO_UNARY(Atan, atan, Reals, kLibraryCost),
    PARAISO_BINARY(Atan2, atan2, Reals, kLibraryCost),
    PARAISO_UNARY(Sinh, sinh, Reals, kLibraryCost),
    PARAISO_UNARY(Cosh, cosh, Reals, kLibraryCost),
    PARAISO_UNARY(Tanh, tanh, Reals, kLibraryCost),
    PARAISO_UNARY(Erf, erf, Reals, kLibraryCost),
    mixed(Op::Random, "random", OpKind::Pointwise, 4, 2 * kLibraryCost),
    mixed(Op::Lookup, "lookup", OpKind::Pointwise, 4, kDividerCost),
    mixed(Op::Carry, "carry", OpKind::Pointwise, 4, 1),
    mixed(Op::Loop, "loop", OpKind::Pointwise, 1, 3 * kLibraryCost),
    mixed(Op::Result, "result", OpKind::Pointwise, 1),
    OpInfo{Op::GridSum, "grid_sum", OpKind::Reduction, 1},
    OpInfo{Op::GridMin, "grid_min", OpKind::Reduction, 1},
    OpInfo{Op::GridMax, "grid_max", OpKind::Reduction, 1},
    mixed(Op::Source, "source", OpKind::Whole, 1),
    mixed(Op::Slice, "slice", OpKind::Whole, 4),
    mixed(Op::Check, "check", OpKind::Whole, 1),
    mixed(Op::Argument, "argument", OpKind::Whole, 2),
    mixed(Op::Repeat, "repeat", OpKind::Whole, 1),
    mixed(Op::Outcome, "outcome", OpKind::Whole, 1),
    OpInfo{Op::Wrap, "wrap", OpKind::Bound, 1},
    OpInfo{Op::Wall, "wall", OpKind::Bound, 3},
    OpInfo{Op::Ghost, "ghost", OpKind::Bound, 3},
    OpInfo{Op::Mirror, "mirror", OpKind::RuleRead, 1},
    OpInfo{Op::Inner, "inner", OpKind::RuleRead, 1},
    row<Accepts::Bools, 1>({.op = Op::Rarely, .name = "rarely", .cost = 0, .cxx = "$0"}, [](bool a) { return a; }),
    mixed(Op::SumAlong, "sum_along", OpKind::Whole, 1),
    mixed(Op::MinAlong, "min_along", OpKind::Whole, 1),
    mixed(Op::MaxAlong, "max_along", OpKind::Whole, 1),
    mixed(Op::Layers, "layers", OpKind::Whole, 1),
    mixed(Op::Histogram, "histogram", OpKind::Whole, 2),
    mixed(Op::Scan, "scan", OpKind::Whole, 1),
    mixed(Op::Slide, "slide", OpKind::Whole, 2),
    mixed(Op::Descend, "descend", OpKind::Whole, 1),
    mixed(Op::CheckShowing, "check_showing", OpKind::Whole, 2),

    leaf(Op::PointIndex, "point_index"),
    mixed(Op::Locate, "locate", OpKind::Points, 3),
    mixed(Op::Spot, "spot", OpKind::Points, 4),
    mixed(Op::Sample, "sample", OpKind::Points, 2),
    mixed(Op::Deposit, "deposit", OpKind::Points, 2),
    mixed(Op::PointSums, "point_sums", OpKind::Whole, 2),
    mixed(Op::PointMin, "point_min", OpKind::Whole, 1),
    mixed(Op::PointMax, "point_max", OpKind::Whole, 1),
    mixed(Op::Call, "call", OpKind::Pointwise, kMaxOperands, kLibraryCost),
};
// clang-format on

constexpr bool rows_follow_the_enum() {
  for (std::size_t i = 0; i < kOps.size(); ++i) {
    if (static_cast<std::size_t>(kOps[i].op) != i) return false;
  }
  return kOps.back().op == Op::Call;
}
static_assert(rows_follow_the_enum());

}  // namespace

const OpInfo& info(Op op) { return kOps[static_cast<std::size_t>(op)]; }

Scalar convert(Scalar value, Type from, Type to) {
  return with_type(from, [&]<class From>(From) {
    return with_type(to, [&]<class To>(To) { return pack(math::convert<To>(unpack<From>(value))); });
  });
}

Scalar draw(Type type, const Scalar* operands) {
  const auto as = [&]<class T>(T) {
    return pack(math::random<T>(operands[0].integer(), unpack<std::int32_t>(operands[1]),
                                unpack<std::int32_t>(operands[2]), unpack<std::int32_t>(operands[3])));
  };
  return type == Type::Float32 ? as(float{}) : as(double{});
}

}  // namespace paraiso::vvm
