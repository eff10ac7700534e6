// The meaning of each reduction: over the grid, along axes, and into bins.
#include "runtime/math/exact_sum.hpp"
#include "runtime/math/grid.hpp"
#include "vvm/interpreter/patch.hpp"

namespace paraiso::vvm {
namespace {

std::vector<Scalar> sums_by_bin(int count, const Patch& bins, const Patch& weights) {
  std::vector<math::ExactSum> sums(count);
  for (std::size_t entry = 0; entry < bins.values.size(); ++entry) {
    const std::int64_t bin = bins.values[entry].integer();
    if (bin >= 0 && bin < count) sums[bin].add(weights.values[entry].real());
  }
  std::vector<Scalar> values;
  for (const math::ExactSum& sum : sums) values.push_back(Scalar::of_real(sum.value()));
  return values;
}

}  // namespace

Scalar reduced(Op op, Type type, const std::vector<Scalar>& values) {
  const auto extreme = [&](auto a, auto b) {
    return op == Op::GridMin ? math::sticky_min(a, b) : math::sticky_max(a, b);
  };
  if (!is_real(type)) {
    std::int64_t result = op == Op::GridSum ? 0 : values[0].integer();
    for (const Scalar value : values)
      result =
          op == Op::GridSum ? math::wrapping_add(result, value.integer()) : extreme(result, value.integer());
    return Scalar::of_integer(result);
  }
  if (op == Op::GridSum) {
    math::ExactSum sum{};
    for (const Scalar value : values) sum.add(value.real());
    return Scalar::of_real(sum.value());
  }
  double result = values[0].real();
  for (const Scalar value : values) result = extreme(result, value.real());
  return Scalar::of_real(result + 0.0);  // -0 becomes +0
}

Extents collected_extents(const Node& node, const Extents& cells) {
  const Collection collection = Collection::of(node);
  if (node.op == Op::Histogram || node.set != kNoSet) return {collection.count, 1, 1};
  Extents extents = entries(cells, node.extra);
  for (int axis = 0; axis < kMaxAxes; ++axis)
    extents[axis] = has_axis(collection.along, axis) ? 1 : extents[axis];
  return extents;
}

std::vector<Scalar> collected(const Node& node, const Extents& cells, const std::vector<Patch>& operands) {
  const Collection collection = Collection::of(node);
  const Patch& operand = operands[0];
  if (node.op == Op::Histogram || node.op == Op::PointSums)
    return sums_by_bin(collection.count, operand, operands[1]);
  if (node.set != kNoSet)
    return {reduced(node.op == Op::PointMin ? Op::GridMin : Op::GridMax, node.type, operand.values)};
  const Extents size = entries(cells, node.extra);
  const Op op = node.op == Op::SumAlong ? Op::GridSum : node.op == Op::MinAlong ? Op::GridMin : Op::GridMax;
  const auto entry = [&](Extents first) {
    if (node.op == Op::Layers && node.side == Side::High)
      first[node.axis] = size[node.axis] - 1 - first[node.axis];
    const Patch part = patch_of(first, size, collection.along, [&](const Extents& point) {
      return operand.values[operand.position(point)];
    });
    return convert(reduced(op, node.type, part.values), is_real(node.type) ? Type::Float64 : Type::Int64,
                   node.type);
  };
  return patch_of({}, collected_extents(node, cells), kAllAxes, entry).values;
}

}  // namespace paraiso::vvm
