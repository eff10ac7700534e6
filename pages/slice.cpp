// A plane of a component, thinned to the size of a picture.
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cstring>

#include "pages/projection.hpp"
#include "pages/view_state.hpp"
#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::pages {
namespace {

constexpr std::int64_t kLongestSide = 512;
constexpr std::int64_t kLongestProfile = 2048;

struct Sample {
  std::int64_t place;
  double value;
};

std::vector<Sample> own_samples(const runner::Solver& solver, int component, const runner::Region& plane,
                                const Sampling& sampling) {
  const vvm::Type type = solver.program().components[component].type;
  const auto [across, upward] = sampling.axes;
  std::vector<Sample> samples;
  for (std::int64_t row = 0; row < sampling.counts[1]; ++row) {
    runner::Region line = plane;
    line.end[upward] = (line.begin[upward] = row * sampling.strides[1]) + 1;
    line = line.within(solver.own(component));
    if (line.size() == 0) continue;
    const std::vector<vvm::Scalar> values = solver.get(component, line);
    for (std::int64_t column = (line.begin[across] + sampling.strides[0] - 1) / sampling.strides[0];
         column * sampling.strides[0] < line.end[across]; ++column)
      samples.push_back({column + row * sampling.counts[0],
                         values[column * sampling.strides[0] - line.begin[across]].as_double(type)});
  }
  return samples;
}

/// Adds where things lie on a grid that is not plain. Pixels outside the grid get a negative share.
void lay_out(const runner::Solver& solver, const runner::Region& plane, const Sampling& sampling, Json& frame,
             std::vector<float>& shares) {
  const vvm::Program& program = solver.program();
  const auto centre = [&](int axis, std::int64_t cell) {
    return coordinates(program, solver.problem(), axis, false, cell, cell + 1)[0];
  };
  if (program.axes == 1) {
    for (std::int64_t sample = 0; sample < sampling.counts[0]; ++sample)
      frame["coordinates"].push_back(centre(0, sample * sampling.strides[0]));
    return;
  }
  const Projection picture = project(program, solver.problem(), plane.begin, sampling, kLongestSide);
  const std::vector<float> sampled = std::exchange(shares, {});
  for (const std::int64_t sample : picture.samples) shares.push_back(sample < 0 ? -1 : sampled[sample]);
  const int normal = 3 - sampling.axes[0] - sampling.axes[1];
  frame.update({{"width", picture.counts[0]},
                {"height", picture.counts[1]},
                {"labels", picture.labels},
                {"extent", picture.extent},
                {"at", centre(normal, plane.begin[normal])}});
}

std::string base64(const std::vector<float>& values) {
  using Letters = boost::archive::iterators::base64_from_binary<
      boost::archive::iterators::transform_width<const char*, 6, 8>>;
  const auto* bytes = reinterpret_cast<const char*>(values.data());
  return {Letters(bytes), Letters(bytes + values.size() * sizeof(float))};
}

}  // namespace

Json slice_json(const runner::Solver& solver, int component, int axis, std::int64_t index) {
  runner::Region plane{{}, solver.problem().cells};
  plane.end[axis] = (plane.begin[axis] = index) + 1;
  Sampling sampling{{axis == 0 ? 1 : 0, axis == 2 ? 1 : 2}};
  for (const int side : {0, 1}) {
    const std::int64_t last = plane.end[sampling.axes[side]] - 1;
    sampling.strides[side] = last / (solver.program().axes == 1 ? kLongestProfile : kLongestSide) + 1;
    sampling.counts[side] = last / sampling.strides[side] + 1;
  }
  const std::vector<Sample> own = own_samples(solver, component, plane, sampling);
  std::vector<double> values(sampling.counts[0] * sampling.counts[1]);
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const std::string& message :
       solver.comm().gather({reinterpret_cast<const char*>(own.data()), own.size() * sizeof(Sample)})) {
    for (std::size_t byte = 0; byte < message.size(); byte += sizeof(Sample)) {
      Sample sample{};
      std::memcpy(&sample, &message[byte], sizeof sample);
      values[sample.place] = sample.value;
      if (std::isfinite(sample.value))
        std::tie(low, high) = std::pair(std::min(low, sample.value), std::max(high, sample.value));
    }
  }
  if (!solver.comm().leads()) return {};
  if (low > high) low = high = 0;
  std::vector<float> shares;
  for (const double value : values)
    shares.push_back(!std::isfinite(value) ? NAN
                     : low == high         ? 0
                                   : static_cast<float>((value / 2 - low / 2) / (high / 2 - low / 2)));
  Json frame = {{"width", sampling.counts[0]},
                {"height", sampling.counts[1]},
                {"strides", sampling.strides},
                {"low", low},
                {"high", high}};
  if (!solver.program().geometry.is_plain()) lay_out(solver, plane, sampling, frame, shares);
  frame["values"] = base64(shares);
  return frame;
}

}  // namespace paraiso::pages
