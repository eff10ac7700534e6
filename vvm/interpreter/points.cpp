// The meaning of sampling and depositing.
#include "vvm/graph/points.hpp"

#include "runtime/math/arithmetic.hpp"
#include "runtime/math/interpolation.hpp"
#include "vvm/interpreter/patch.hpp"

namespace paraiso::vvm {
namespace {

template <class T, int kWidth>
Scalar sample_at(const Stencil& stencil, const Extents& size, const runtime::Spot& spot,
                 const Patch& source) {
  const auto along = [&](int axis) {
    const auto weights = math::weights_at<kWidth>(spot.cell[axis], static_cast<T>(spot.offset[axis]));
    if constexpr (kWidth == 2)
      return has_axis(stencil.extrapolated, axis) ? math::extrapolating(weights, size[axis]) : weights;
    return weights;
  };
  std::array<T, math::kTaps> sums{};
  const auto add = [&](const math::TapGroup& group, const math::AtTaps<T>& weights) {
    for (int tap = 0; tap < math::kTaps; ++tap) {
      const Scalar value = source.values.at(source.position({group.i[tap % 2], group.j[tap / 2], group.k}));
      sums[tap] = math::fma(weights[tap], static_cast<T>(value.real()), sums[tap]);
    }
  };
  const math::Weights<T, 1> lacking;
  if (stencil.axes == 1) math::for_taps(along(0), lacking, lacking, add);
  if (stencil.axes == 2) math::for_taps(along(0), along(1), lacking, add);
  if (stencil.axes == 3) math::for_taps(along(0), along(1), along(2), add);
  return Scalar::of_real(math::total_of(sums));
}

template <class T>
auto sampler(int width) {
  return width == 2 ? sample_at<T, 2> : width == 4 ? sample_at<T, 4> : sample_at<T, 8>;
}

}  // namespace

Patch sampled(const Node& node, const Extents& cells, std::span<const runtime::Spot> spots,
              const Patch& source) {
  const Stencil stencil = Stencil::of(node);
  const auto read =
      node.type == Type::Float32 ? sampler<float>(stencil.width) : sampler<double>(stencil.width);
  return patch_of({}, {std::ssize(spots), 1, 1}, kAllAxes, [&](const Extents& point) {
    return read(stencil, entries(cells, node.extra), spots[point[0]], source);
  });
}

Patch deposited(const Program& program, const Extents& cells, const Node& node, const Box& box,
                std::span<const runtime::Spot> spots, const Patch& charges) {
  runtime::DepositGrid grid{program.axes, node.type == Type::Float32 ? 4 : 8, cells, program.periodic};
  for (int axis = 0; axis < kMaxAxes; ++axis)
    grid.wanted[axis] = {{box.low[axis], cells[axis] + box.high[axis]}};
  const Stencil stencil = Stencil::of(node);
  const runtime::SparseLists lists = spread_over_entries(grid, {stencil.width, stencil.staggered, 0}, spots);
  Patch patch = patch_of({box.low[0], box.low[1], box.low[2]}, entries(cells, box.high - box.low), kAllAxes,
                         [](const Extents&) { return Scalar{}; });
  for (std::int64_t k = lists.rows[1].begin; k < lists.rows[1].end; ++k) {
    for (std::int64_t j = lists.rows[0].begin; j < lists.rows[0].end; ++j) {
      for (int entry = lists.starts[lists.row_of(j, k)]; entry < lists.starts[lists.row_of(j, k) + 1];
           ++entry) {
        const int first = lists.terms[entry];
        const double sum = math::orderless_sum(lists.terms[entry + 1] - first, [&](std::int64_t term) {
          return lists.weights[first + term] * charges.values[lists.sources[first + term]].real();
        });
        patch.values[patch.position({lists.columns[entry], j, k})] =
            convert(Scalar::of_real(sum), Type::Float64, node.type);
      }
    }
  }
  return patch;
}

}  // namespace paraiso::vvm
