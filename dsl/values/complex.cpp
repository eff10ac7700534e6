// Complex values, as pairs of reals.
#include <bit>

#include "dsl/values/operators.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

class ComplexArithmetic {
 public:
  explicit ComplexArithmetic(Arithmetic& arithmetic) : arithmetic_(arithmetic) {}

  Value make(const Number& re, const Number& im) {
    const Number both = Arithmetic::meeting(std::array{re, im});
    return Value(
        Complex{arithmetic_.widened(re, Sort::Real, both), arithmetic_.widened(im, Sort::Real, both)});
  }

  /// A real operand has no imaginary part to add or multiply, which also keeps infinities from making NaNs.
  Value sum(Op op, const Value& a, const Value& b) {
    const Number re = on(op, real_part(a), real_part(b));
    if (!b.as<Complex>()) return make(re, parts(a).im);
    if (!a.as<Complex>()) return make(re, op == Op::Add ? parts(b).im : on(Op::Neg, parts(b).im));
    return make(re, on(op, parts(a).im, parts(b).im));
  }

  Value times(const Value& a, const Value& b) {
    if (!a.as<Complex>() && !b.as<Complex>()) return on(Op::Mul, a.number(), b.number());
    if (!a.as<Complex>() || !b.as<Complex>())
      return a.as<Complex>() ? scaled(Op::Mul, a, b) : scaled(Op::Mul, b, a);
    const auto [p, q] = parts(a);
    const auto [r, s] = parts(b);
    return make(on(Op::Sub, on(Op::Mul, p, r), on(Op::Mul, q, s)),
                on(Op::Add, on(Op::Mul, p, s), on(Op::Mul, q, r)));
  }

  Value over(const Value& a, const Value& b) {
    if (!b.as<Complex>())
      return a.as<Complex>() ? scaled(Op::Div, a, b) : on(Op::Div, a.number(), b.number());
    // With the conjugate scaled to about 1, no square can overflow.
    const auto [r, s] = parts(b);
    const Number size = on(Op::Max, on(Op::Abs, r), on(Op::Abs, s));
    const Number unit_r = on(Op::Div, r, size);
    const Number unit_s = on(Op::Div, s, size);
    const Number divisor = on(Op::Add, on(Op::Mul, r, unit_r), on(Op::Mul, s, unit_s));
    return scaled(Op::Div, times(a, make(unit_r, on(Op::Neg, unit_s))), divisor);
  }

  Value power(const Value& base, const Value& exponent) {
    const auto whole = exponent.as<Number>() ? arithmetic_.known_integer(exponent.number()) : std::nullopt;
    if (!whole) {
      throw Fault({}, "a power with a complex value needs a compile-time int exponent",
                  "write it with exp(...)");
    }
    const std::uint64_t count = *whole < 0 ? -static_cast<std::uint64_t>(*whole) : *whole;
    if (count == 0)
      return make(arithmetic_.power(parts(base).re, arithmetic_.integer(0)), arithmetic_.real(0));
    Value result = base;
    for (int bit = static_cast<int>(std::bit_width(count)) - 2; bit >= 0; --bit) {
      result = times(result, result);
      if ((count >> bit & 1) != 0) result = times(result, base);
    }
    return *whole < 0 ? over(arithmetic_.integer(1), result) : result;
  }

  Value apply(Op op, Values in) {
    switch (op) {
      case Op::Add:
      case Op::Sub: return sum(op, in[0], in[1]);
      case Op::Mul:
      case Op::Div: return complex_product(arithmetic_, in, {false, op == Op::Div});
      case Op::Pow: return power(in[0], in[1]);
      case Op::Neg: return make(on(op, parts(in[0]).re), on(op, parts(in[0]).im));
      case Op::Abs: return on(Op::Hypot, parts(in[0]).re, parts(in[0]).im);
      case Op::IsFinite: return on(Op::And, on(op, parts(in[0]).re), on(op, parts(in[0]).im));
      case Op::Exp:
        return scaled(Op::Mul, make(on(Op::Cos, parts(in[0]).im), on(Op::Sin, parts(in[0]).im)),
                      on(op, parts(in[0]).re));
      case Op::Equal:
      case Op::NotEqual:
        return on(op == Op::Equal ? Op::And : Op::Or, on(op, parts(in[0]).re, parts(in[1]).re),
                  on(op, parts(in[0]).im, parts(in[1]).im));
      case Op::Select:
        return make(arithmetic_.select(in[0].number(), parts(in[1]).re, parts(in[2]).re),
                    arithmetic_.select(in[0].number(), parts(in[1]).im, parts(in[2]).im));
      default:
        throw Fault({}, "this operation does not take a complex value",
                    "those take + - * /, int powers, ==, abs, exp, re, im and conj");
    }
  }

  Complex parts(const Value& leaf) {
    return *(leaf.as<Complex>() ? leaf : make(leaf.number(), arithmetic_.real(0))).as<Complex>();
  }

 private:
  template <class... Operands>
  Number on(Op op, const Operands&... operands) {
    return arithmetic_.apply(op, {operands...});
  }
  static Number real_part(const Value& leaf) {
    return leaf.as<Complex>() ? leaf.as<Complex>()->re : leaf.number();
  }
  Value scaled(Op op, const Value& value, const Value& factor) {
    return make(on(op, parts(value).re, factor.number()), on(op, parts(value).im, factor.number()));
  }

  Arithmetic& arithmetic_;
};

Builtin::Run of_parts(Value (*take)(Arithmetic&, const Complex&)) {
  return [take](Scope& scope, Values arguments) {
    return zip(arguments, [&](Values leaf) {
      scope.expansion.budget.spend(1);
      return take(scope.arithmetic(), as_complex(scope.arithmetic(), leaf[0]));
    });
  };
}

Value conjugate(Scope& scope, Values arguments) {
  return leafwise(
      scope, arguments, [](Numbers leaf) { return leaf[0]; },
      [&](Values leaf) {
        const Complex& number = *leaf[0].as<Complex>();
        return Value(Complex{number.re, scope.arithmetic().apply(Op::Neg, {number.im})});
      });
}

Value from_parts(Scope& scope, Values arguments) {
  return zip(arguments, [&](Values pair) {
    scope.expansion.budget.spend(1);
    return ComplexArithmetic(scope.arithmetic()).make(pair[0].number(), pair[1].number());
  });
}

}  // namespace

Complex as_complex(Arithmetic& arithmetic, const Value& leaf) {
  return ComplexArithmetic(arithmetic).parts(leaf);
}

Value complex_operation(Arithmetic& arithmetic, Op op, Values leaves) {
  return ComplexArithmetic(arithmetic).apply(op, leaves);
}

Value complex_product(Arithmetic& arithmetic, Values factors, const std::vector<bool>& divides) {
  std::vector<Number> real_factors;
  for (const Value& factor : factors)
    real_factors.push_back(factor.as<Complex>() ? arithmetic.integer(1) : factor.number());
  if (arithmetic.vanishes(real_factors, divides)) return arithmetic.integer(0);
  ComplexArithmetic complex(arithmetic);
  Value result = factors[0];
  for (std::size_t k = 1; k < factors.size(); ++k)
    result = divides[k] ? complex.over(result, factors[k]) : complex.times(result, factors[k]);
  return result;
}

std::vector<Builtin> complex_builtins() {
  constexpr Arity kUnary = {1, 1};
  return {
      {"complex", from_parts, Arity{2, 2}},
      {"re", of_parts([](Arithmetic&, const Complex& number) -> Value { return number.re; }), kUnary},
      {"im", of_parts([](Arithmetic&, const Complex& number) -> Value { return number.im; }), kUnary},
      {"conj", conjugate, kUnary},
  };
}

}  // namespace paraiso::dsl
