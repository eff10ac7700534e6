#include "pages/slice.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cstring>

#include "runner/slice_shape.hpp"
#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::pages {
namespace {

constexpr int kLongestSide = 512;
constexpr std::int64_t kLongestLine = 2048;
constexpr std::size_t kMostProjections = 4;

/// Every so many cells of a plane. That of a line has one row.
struct Sampling {
  std::array<int, 2> axes;
  std::array<std::int64_t, 2> strides;
  std::array<std::int64_t, 2> counts;
};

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

/// On the leader.
std::vector<double> gathered(const runner::Solver& solver, const std::vector<Sample>& own,
                             const Sampling& sampling) {
  std::vector<double> values(sampling.counts[0] * sampling.counts[1]);
  for (const std::string& message :
       solver.comm().gather({reinterpret_cast<const char*>(own.data()), own.size() * sizeof(Sample)})) {
    for (std::size_t byte = 0; byte < message.size(); byte += sizeof(Sample)) {
      Sample sample{};
      std::memcpy(&sample, &message[byte], sizeof sample);
      values[sample.place] = sample.value;
    }
  }
  return values;
}

/// Also notes their range in the frame.
std::vector<float> shares_of(const std::vector<double>& values, Json& frame) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  double least_positive = HUGE_VAL;
  for (const double value : values) {
    if (std::isfinite(value)) std::tie(low, high) = std::pair(std::min(low, value), std::max(high, value));
    if (value > 0) least_positive = std::min(least_positive, value);
  }
  if (low > high) low = high = 0;
  frame.update({{"low", low}, {"high", high}, {"least_positive", least_positive}});
  std::vector<float> shares;
  for (const double value : values)
    shares.push_back(!std::isfinite(value) ? NAN
                     : low == high         ? 0
                                   : static_cast<float>((value / 2 - low / 2) / (high / 2 - low / 2)));
  return shares;
}

std::string base64(const std::vector<float>& values) {
  using Letters = boost::archive::iterators::base64_from_binary<
      boost::archive::iterators::transform_width<const char*, 6, 8>>;
  const auto* bytes = reinterpret_cast<const char*>(values.data());
  return {Letters(bytes), Letters(bytes + values.size() * sizeof(float))};
}

}  // namespace

std::vector<int> axes_of(const vvm::Program& program, int component) {
  std::vector<int> axes;
  for (int axis = 0; axis < program.axes; ++axis) {
    if (program.components[component].has_axis(axis)) axes.push_back(axis);
  }
  return axes;
}

// Each cell is painted in a colour that spells its number, so it lies as in an annotated picture.
const Slicer::Projection& Slicer::projection_of(const runner::Solver& solver, const runner::Region& plane,
                                                const std::array<int, 2>& axes) {
  if (const auto known = projections_.find({axes, plane.begin}); known != projections_.end())
    return known->second;
  if (projections_.size() == kMostProjections) projections_.clear();
  runner::SliceShape shape = shape_of_slice(solver.program(), solver.problem(), plane, axes, kLongestSide);
  Projection projection{.labels = shape.axis_names};
  for (const int side : {0, 1}) {
    const auto [least, greatest] =
        std::ranges::minmax(shape.corners, {}, [&](const data::Spot& spot) { return spot[side]; });
    projection.extent[side] = {least[side], greatest[side]};
    for (data::Spot& spot : shape.corners)
      spot[side] = (spot[side] - least[side]) / (greatest[side] - least[side]) * kLongestSide;
  }
  data::Raster raster(kLongestSide, kLongestSide);
  const std::size_t width = shape.faces[0].size();
  for (std::size_t at = 0; at + width + 1 < shape.corners.size(); ++at) {
    if (at % width == width - 1) continue;
    const auto byte = [at](int shift) { return static_cast<std::uint8_t>(at >> shift); };
    const data::Spot* low = &shape.corners[at];
    raster.fill({low[0], low[1], low[width + 1], low[width]}, {byte(0), byte(8), byte(16)});
  }
  const std::vector<std::uint8_t>& bytes = raster.pixels();
  for (std::size_t pixel = 0; pixel < bytes.size(); pixel += 3) {
    const std::size_t at = bytes[pixel] | bytes[pixel + 1] << 8 | bytes[pixel + 2] << 16;
    projection.cells.push_back(at < shape.corners.size()
                                   ? std::array{shape.faces[0][at % width], shape.faces[1][at / width]}
                                   : std::array<std::int64_t, 2>{-1, -1});
  }
  return projections_[{axes, plane.begin}] = std::move(projection);
}

Json Slicer::slice(const runner::Solver& solver, int component, int axis, std::int64_t index) {
  const vvm::Program& program = solver.program();
  const vvm::Problem& problem = solver.problem();
  std::vector<int> axes = axes_of(program, component);
  runner::Region plane{{}, {1, 1, 1}};
  for (const int each : axes) plane.end[each] = problem.cells[each];
  const bool is_cut = axes.size() == vvm::kMaxAxes;
  const bool is_line = axes.size() == 1;
  if (is_cut) plane.end[axis] = (plane.begin[axis] = index) + 1;
  if (is_cut) std::erase(axes, axis);
  Sampling sampling{{axes[0], is_line ? (axes[0] + 1) % vvm::kMaxAxes : axes[1]}};
  for (const int side : {0, 1}) {
    const std::int64_t last = plane.end[sampling.axes[side]] - 1;
    sampling.strides[side] = last / (is_line ? kLongestLine : kLongestSide) + 1;
    sampling.counts[side] = last / sampling.strides[side] + 1;
  }
  const std::vector<double> values =
      gathered(solver, own_samples(solver, component, plane, sampling), sampling);
  if (!solver.comm().leads()) return {};

  const auto coordinate = [&](int along, std::int64_t entry) {
    return coordinates(program, problem, along, program.components[component].staggered[along] != 0, entry,
                       entry + 1)[0];
  };
  Json frame = {{"width", sampling.counts[0]}, {"height", sampling.counts[1]}, {"strides", sampling.strides}};
  std::vector<float> shares = shares_of(values, frame);
  for (const int each : axes) {
    frame["labels"].push_back(vvm::kAxisNames[each]);
    frame["extent"].push_back({problem.low[each], problem.high[each]});
  }
  if (is_cut) frame["at"] = coordinate(axis, index);
  for (std::int64_t sample = 0; is_line && sample < sampling.counts[0]; ++sample)
    frame["coordinates"].push_back(coordinate(axes[0], sample * sampling.strides[0]));
  if (!is_line && !program.geometry.is_plain()) {
    const Projection& projection = projection_of(solver, plane, sampling.axes);
    const std::vector<float> sampled = std::exchange(shares, {});
    for (const auto [i, j] : projection.cells)
      shares.push_back(
          i < 0 ? -1 : sampled[i / sampling.strides[0] + j / sampling.strides[1] * sampling.counts[0]]);
    frame.update({{"width", kLongestSide},
                  {"height", kLongestSide},
                  {"labels", projection.labels},
                  {"extent", projection.extent}});
  }
  frame["values"] = base64(shares);
  return frame;
}

}  // namespace paraiso::pages
