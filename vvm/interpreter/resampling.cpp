// The move of a value to a coarser grid, or to a finer one.
#include "runtime/plan/levels.hpp"
#include "vvm/interpreter/patch.hpp"

namespace paraiso::vvm {

Patch resampled(const Program& program, const Patch& source, const Extents& from, const Extents& to,
                bool interpolates) {
  std::array<std::vector<math::Taps>, kMaxAxes> taps;
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    taps[axis] = taps_along(interpolates ? runtime::Resampler::Linear : runtime::Resampler::Mean, from[axis],
                            to[axis], {0, to[axis]});
    if (program.periodic[axis]) taps[axis] = runtime::wrapped_taps(taps[axis], from[axis]);
  }
  const auto entry = [&]<class T>(const Extents& point, T) {
    const auto read = [&](int i, int j, int k) {
      return static_cast<T>(source.values.at(source.position({i, j, k})).real());
    };
    return Scalar::of_real(math::resampled<T>(taps[0][point[0]], taps[1][point[1]], taps[2][point[2]], read));
  };
  return patch_of({}, to, kAllAxes, [&](const Extents& point) {
    return program.real == Type::Float32 ? entry(point, float{}) : entry(point, double{});
  });
}

}  // namespace paraiso::vvm
