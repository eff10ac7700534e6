#include <cmath>
#include <limits>

#include "runtime/math/arithmetic.hpp"
#include "vvm/graph/rewrite.hpp"
#include "vvm/rewrites/patterns.hpp"
#include "vvm/rewrites/rewrites.hpp"

namespace paraiso::vvm {
namespace {

/// Near a constant within this factor of 1, `hypot` scales nothing. Far from it, rounding cannot matter.
constexpr double kModerate = 0x1p20;

/// The last number, going up or down, whose rounded root is still `root`.
template <class T>
double last_square(T root, bool up) {
  const T beyond = up ? std::numeric_limits<T>::infinity() : 0;
  T square = root * root;
  while (math::sqrt(std::nextafter(square, beyond)) == root) square = std::nextafter(square, beyond);
  return square;
}

}  // namespace

Block compare_squares(const Block& block) {
  return rewrite(block, [&](Graph& out, NodeId id, std::span<const Value> in) -> std::optional<Value> {
    const Op op = block.graph[id].op;
    if (op != Op::Less && op != Op::LessEqual) return std::nullopt;
    const int slot = out[in[0]].op == Op::Hypot ? 0 : 1;
    const double root = out.constant_of(in[1 - slot]).value_or(Scalar{}).real();
    if (out[in[slot]].op != Op::Hypot || !(root > 1 / kModerate && root < kModerate)) return std::nullopt;

    const Type type = out[in[slot]].type;
    const bool up = (slot == 0) == (op == Op::LessEqual);
    const Value a = operand_of(out, in[slot], 0);
    const Value b = operand_of(out, in[slot], 1);
    std::array<Value, 2> sides;
    sides[slot] = out.apply(Op::Add, {out.apply(Op::Mul, {a, a}), out.apply(Op::Mul, {b, b})});
    sides[1 - slot] = out.real(
        type == Type::Float32 ? last_square(static_cast<float>(root), up) : last_square(root, up), type);
    return out.apply(op, sides);
  });
}

}  // namespace paraiso::vvm
