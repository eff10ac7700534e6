// Outputs, probes, checkpoints and the log.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/array.hpp"
#include "dsl/program/derived_fields.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/program/setup.hpp"
#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::dsl {
namespace {

using Format = vvm::Recording::Format;
using Rows = std::vector<std::vector<double>>;

/// Of a cell. A coordinate that is meant to be on a face may have been rounded to either side.
constexpr double kRounding = 1e-9;

vvm::Cadence read_cadence(Expansion& expansion, const CadenceKeys& keys) {
  vvm::Cadence cadence;
  if (keys.steps) cadence.steps = read_count(expansion, *keys.steps, "'steps'");
  if (keys.steps && cadence.steps == 0) throw Fault(keys.steps->span, "'steps' must be positive");
  if (keys.interval) cadence.interval = read_real(expansion, *keys.interval);
  if (keys.interval && !(cadence.interval > 0 && std::isfinite(cadence.interval)))
    throw Fault(keys.interval->span,
                fmt::format("this must be positive and finite, but is {}", cadence.interval));
  return cadence;
}

/// In cells from the low end. Throws if it is outside the grid.
double position_of(const Recipe& recipe, int axis, double coordinate) {
  const vvm::Problem& problem = recipe.problem;
  const auto cells = static_cast<double>(problem.cells[axis]);
  const double position = entry_at(recipe.program, problem, axis, true, coordinate);
  if (position >= -kRounding && position <= cells + kRounding) return position;
  throw Fault({}, fmt::format("{} = {} is outside the domain, [{}, {}]", vvm::kAxisNames[axis], coordinate,
                              problem.low[axis], problem.high[axis]));
}

void read_slice(Expansion& expansion, const OutputKeys& keys, const Recipe& recipe,
                vvm::Recording::Output& output) {
  const vvm::Problem& problem = recipe.problem;
  for (int axis = 0; axis < expansion.grid.axes; ++axis) {
    if (!keys.slice[axis]) continue;
    const double position = located(keys.slice[axis]->span, [&] {
      return position_of(recipe, axis, read_real(expansion, *keys.slice[axis]));
    });
    output.slice[axis] = std::min(static_cast<std::int64_t>(position + kRounding), problem.cells[axis] - 1);
  }
  if (output.format == Format::Png && expansion.grid.axes == 3 && output.slice == decltype(output.slice){})
    output.slice[2] = problem.cells[2] / 2;
}

void add_values(DerivedFields& fields, const OutputKeys& keys, const GridShape& grid,
                vvm::Recording::Output& output) {
  const bool is_whole = output.slice == decltype(output.slice){};
  const bool shows_grid = output.format == Format::Png || output.format == Format::VtkHdf;
  for (const DerivedFields::Named& found : fields.find(keys.values)) {
    const DerivedFields::Named value = shows_grid && !found.is_uniform() ? found.over_grid(grid) : found;
    if (output.format == Format::Png && value.is_uniform()) {
      if (keys.values.empty()) continue;
      throw Fault(value.span,
                  quote(value.layout.name) + " is the same in every cell, so it makes no picture");
    }
    const bool is_vtk = is_whole && output.format == Format::VtkHdf;
    const bool keeps_place = value.is_uniform() || value.is_all_at(kCells) ||
                             (is_whole && output.format == Format::Npy) ||
                             (is_vtk && value.is_all_at(grid.all_axes()));
    output.values.push_back(keeps_place ? fields.as_it_is(value) : fields.centred(value));
    if (is_vtk && !keeps_place) output.staggered.push_back(fields.as_it_is(value));
  }
  if (output.values.empty()) throw Fault(keys.span, "this output has nothing to show", "list its 'values'");
}

vvm::Recording::Output read_output(Expansion& expansion, DerivedFields& fields, const OutputKeys& keys,
                                   const Recipe& recipe) {
  vvm::Recording::Output output{.format = keys.format,
                                .name = keys.name,
                                .cadence = read_cadence(expansion, keys.cadence),
                                .colormap = keys.colormap};
  if (keys.range) {
    const std::vector<double> ends = read_reals(expansion, *keys.range);
    if (ends.size() != 2 || !(ends[0] < ends[1]) || !std::isfinite(ends[1] - ends[0]))
      throw Fault(keys.range->span, "'range' is [low, high], with low < high");
    output.range = {ends[0], ends[1]};
  }
  read_slice(expansion, keys, recipe, output);
  add_values(fields, keys, expansion.grid, output);
  return output;
}

Rows rows_in(const std::filesystem::path& file, int axes) {
  data::Array array;
  try {
    array = data::read_points(file, axes);
  } catch (const InputError& error) {
    throw Fault({}, error.what());
  }
  Rows rows;
  for (auto row = array.values.begin(); row != array.values.end(); row += array.shape[1])
    rows.emplace_back(row, row + array.shape[1]);
  return rows;
}

/// Coordinates along axes that the grid lacks are ignored, as boundaries are.
std::vector<vvm::Point> read_points(Expansion& expansion, const ProbeKeys& keys, const Recipe& recipe) {
  const int axes = expansion.grid.axes;
  std::vector<vvm::Point> points;
  for (const std::vector<double>& row :
       keys.from ? rows_in(*keys.from, axes) : read_rows(expansion, keys.points)) {
    if (std::ssize(row) < axes || row.size() > vvm::kMaxAxes)
      throw Fault({},
                  fmt::format("point {} needs a coordinate for each of the grid's {} axes, but has {}",
                              points.size(), axes, row.size()),
                  "as in [[0.5, 0.25], [0.5, 0.75]]");
    for (int axis = 0; axis < axes; ++axis) position_of(recipe, axis, row[axis]);
    std::copy_n(row.begin(), axes, points.emplace_back().begin());
  }
  if (points.empty()) throw Fault({}, "there are no points");
  return points;
}

}  // namespace

void expand_recording(Scope& observer, Recipe& recipe) {
  Expansion& expansion = observer.expansion;
  const RecordingKeys& keys = expansion.keys().recording;
  vvm::Recording& recording = recipe.recording;
  DerivedFields fields(observer, recipe.program);
  for (const OutputKeys& output : keys.outputs)
    recording.outputs.push_back(read_output(expansion, fields, output, recipe));
  recipe.program.block(vvm::BlockId::Output) = fields.finish_block();

  if (keys.probes) {
    recording.probes = {.points = located(keys.probes->points.span,
                                          [&] { return read_points(expansion, *keys.probes, recipe); }),
                        .cadence = read_cadence(expansion, keys.probes->cadence)};
    if (!recording.probes->cadence.is_periodic()) recording.probes->cadence.steps = 1;
    for (const DerivedFields::Named& value : fields.find(keys.probes->values))
      recording.probes->values.push_back(fields.as_it_is(value));
  }
  recipe.program.block(vvm::BlockId::Probes) = fields.finish_block();

  if (keys.checkpoint) {
    const vvm::Cadence cadence = read_cadence(expansion, *keys.checkpoint);
    recording.checkpoints = {cadence.steps, cadence.interval};
  }
  recording.log = read_cadence(expansion, keys.log);
}

}  // namespace paraiso::dsl
