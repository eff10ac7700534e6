// Outputs, probes, checkpoints and the log.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/array.hpp"
#include "dsl/builtins/builtins.hpp"
#include "dsl/evaluate/evaluate.hpp"
#include "dsl/program/derived_fields.hpp"
#include "dsl/program/parts.hpp"
#include "dsl/program/point_sets.hpp"
#include "dsl/program/setup.hpp"
#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::dsl {
namespace {

using Format = vvm::Recording::Format;

/// Of a cell. A coordinate that is meant to be on a face may have been rounded to either side.
constexpr double kRounding = 1e-9;
/// Probes that are read more seldom are not worth reading in every step.
constexpr std::int64_t kMostStepsBetweenJoinedReadings = 15;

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

std::vector<double> read_times(Expansion& expansion, const Expr& expr, const Recipe& recipe) {
  if (!recipe.program.shortens_last_step)
    throw Fault(expr.span, "'times' shortens steps, so it needs a recipe with 'equations'",
                "use 'interval' or 'steps'");
  std::vector<double> times = read_reals(expansion, expr);
  if (times.empty()) throw Fault(expr.span, "'times' is empty");
  for (const double time : times) {
    if (!(time >= recipe.problem.start && std::isfinite(time)))
      throw Fault(expr.span,
                  fmt::format("the run starts at t = {}, and never reaches {}", recipe.problem.start, time));
  }
  std::ranges::sort(times);
  return times;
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

void add_values(DerivedFields& fields, std::span<const DerivedFields::Named> values, const OutputKeys& keys,
                const GridShape& grid, vvm::Recording::Output& output) {
  const bool is_whole = output.slice == decltype(output.slice){};
  const bool shows_grid = output.format == Format::Png || output.format == Format::VtkHdf;
  for (const DerivedFields::Named& found : values) {
    if (found.set() != vvm::kNoSet) {
      if (output.format == Format::Npy) output.values.push_back(fields.as_it_is(found));
      if (output.format != Format::Png || keys.values.empty()) continue;
      throw Fault(found.span,
                  quote(found.layout.name) + " has an entry for each point, so it makes no picture",
                  "show a deposit of it");
    }
    if (output.format == Format::Vtp) {
      if (keys.values.empty()) continue;
      throw Fault(found.span, "vtp shows only points, but " + quote(found.layout.name) + " has none",
                  "sample it in 'define'");
    }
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
}

/// Where a format has one file for all the values of a frame, each set gets files of its own.
void add_outputs_of_sets(DerivedFields& fields, std::span<const DerivedFields::Named> values,
                         const vvm::Recording::Output& whole, Recipe& recipe) {
  for (vvm::SetId set = 1; set <= vvm::last_set(recipe.program.sets); ++set) {
    if (std::ranges::count(values, set, &DerivedFields::Named::set) == 0) continue;
    vvm::Recording::Output output{
        .format = whole.format == Format::Csv ? Format::Csv : Format::Vtp,
        .name = (whole.name.empty() ? "" : whole.name + "-") + recipe.program.sets[set - 1].name,
        .cadence = whole.cadence,
        .set = set};
    if (output.format == Format::Vtp) output.values.push_back(fields.in_space(set));
    for (const DerivedFields::Named& value : values) {
      if (value.set() == set) output.values.push_back(fields.as_it_is(value));
    }
    recipe.recording.outputs.push_back(std::move(output));
  }
}

void add_output(Expansion& expansion, DerivedFields& fields, const OutputKeys& keys, Recipe& recipe) {
  vvm::Recording::Output output{.format = keys.format,
                                .name = keys.name,
                                .cadence = read_cadence(expansion, keys.cadence),
                                .colormap = keys.colormap,
                                .is_log = keys.is_log,
                                .is_annotated = keys.is_annotated};
  if (keys.cadence.times) output.cadence.times = read_times(expansion, *keys.cadence.times, recipe);
  if (keys.range) {
    const std::vector<double> ends = read_reals(expansion, *keys.range);
    if (ends.size() != 2 || !(ends[0] < ends[1]) || !std::isfinite(ends[1] - ends[0]))
      throw Fault(keys.range->span, "'range' is [low, high], with low < high");
    if (keys.is_log && ends[0] <= 0)
      throw Fault(keys.range->span, "on a log scale, 'range' must be positive");
    output.range = {ends[0], ends[1]};
  }
  read_slice(expansion, keys, recipe, output);
  const std::vector<DerivedFields::Named> values = fields.find(keys.values);
  add_values(fields, values, keys, expansion.grid, output);
  std::vector<vvm::Recording::Output>& outputs = recipe.recording.outputs;
  const auto before = std::ssize(outputs);
  if (!values.empty() && std::ranges::count(values, vvm::kNoSet, &DerivedFields::Named::set) == 0 &&
      output.slice != decltype(output.slice){})
    throw Fault(keys.span, "a 'slice' cuts the grid, but this output has only points", "leave it out");
  if (!output.values.empty()) outputs.push_back(output);
  if (output.format != Format::Npy && output.format != Format::Png)
    add_outputs_of_sets(fields, values, output, recipe);
  if (std::ssize(outputs) == before)
    throw Fault(keys.span, "this output has nothing to show", "list its 'values'");
  for (const vvm::Recording::Output& added : std::span(outputs).subspan(before)) {
    const auto is_alike = [&](const auto& other) {
      return other.format == added.format && other.name == added.name;
    };
    if (std::ranges::count_if(outputs, is_alike) > 1)
      throw Fault(keys.span, "another output has files of the same name, " + quote(added.name),
                  "give this one a 'name'");
  }
}

vvm::Recording::Probes read_probes(Scope& observer, const ProbeKeys& keys, Recipe& recipe) {
  Expansion& expansion = observer.expansion;
  vvm::Recording::Probes probes{.cadence = read_cadence(expansion, keys.cadence),
                                .resample = read_cadence(expansion, {.interval = keys.resample}).interval,
                                .is_npy = keys.is_npy};
  if (!probes.cadence.is_periodic()) probes.cadence.steps = 1;
  if (keys.at) {
    const Value given = located(keys.at->span, [&] { return look_up(observer, *keys.at); });
    if (given.as<SetName>() == nullptr)
      throw Fault(keys.at->span, "'at' names a set of points, but this is " + describe(given),
                  "declare one under 'points'");
    probes.set = given.as<SetName>()->set;
    return probes;
  }
  World world;
  Scope scope{expansion, world, observer.file};
  probes.points = read_positions(scope, keys.points, keys.from, recipe.problem);
  probes.set = add_set(expansion, recipe, {{"probes"}, keys.points.span, 2, false}, probes.points);
  return probes;
}

/// Without names, all fields but those of other points.
std::vector<DerivedFields::Named> probed_values(DerivedFields& fields, const ProbeKeys& keys,
                                                vvm::SetId set) {
  std::vector<DerivedFields::Named> values = fields.find(keys.values);
  std::erase_if(values, [&](const DerivedFields::Named& value) {
    return keys.values.empty() && value.set() != vvm::kNoSet && value.set() != set;
  });
  if (values.empty())
    throw Fault(keys.points.span, "these probes have nothing to read", "list their 'values'");
  return values;
}

}  // namespace

void expand_recording(Scope& observer, bool is_hands_on, Recipe& recipe) {
  Expansion& expansion = observer.expansion;
  const RecordingKeys& keys = expansion.keys().recording;
  vvm::Recording& recording = recipe.recording;
  DerivedFields fields(observer, recipe.program);
  for (const OutputKeys& output : keys.outputs) add_output(expansion, fields, output, recipe);
  if (keys.probes) recording.probes = read_probes(observer, *keys.probes, recipe);
  if (keys.probes && is_hands_on) {
    for (const DerivedFields::Named& value : probed_values(fields, *keys.probes, recording.probes->set))
      recording.probes->on_grid.push_back(fields.as_it_is(value));
  }
  for (int axis = 0; is_hands_on && axis < expansion.grid.axes; ++axis) {
    if (is_stretched(expansion, axis))
      recording.coordinates[axis] = {fields.coordinates(axis, false), fields.coordinates(axis, true)};
  }
  recipe.program.block(vvm::BlockId::Output) = fields.finish_block();
  if (keys.probes) {
    vvm::Recording::Probes& probes = *recording.probes;
    for (const DerivedFields::Named& value : probed_values(fields, *keys.probes, probes.set)) {
      if (std::ranges::count(probes.values, value.layout.name, &vvm::Field::name) == 0)
        probes.values.push_back(fields.traced(value, probes.set));
    }
    recipe.program.probes_in_step =
        probes.cadence.steps > 0 && probes.cadence.steps <= kMostStepsBetweenJoinedReadings;
  }
  recipe.program.block(vvm::BlockId::Probes) = fields.finish_block();
  if (keys.checkpoint) {
    const vvm::Cadence cadence = read_cadence(expansion, *keys.checkpoint);
    recording.checkpoints = {cadence.steps, cadence.interval};
  }
  recording.log = read_cadence(expansion, keys.log);
}

}  // namespace paraiso::dsl
