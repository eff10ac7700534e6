#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/api/src/catalogue_bytes.hpp"
#include "toolchain/package/package.hpp"
#include "vvm/schedule/tables.hpp"

namespace paraiso::toolchain {
namespace {

using library::Quantity;
using vvm::BlockId;
using vvm::Type;

/// Without the folder, which means nothing where the library is used.
std::string short_location(const std::string& location) { return location.substr(location.rfind('/') + 1); }

int number_of(BlockId block) { return static_cast<int>(block); }

int number_if_any(const vvm::Program& program, BlockId block) {
  return program.block(block).graph.size() == 0 ? -1 : number_of(block);
}

Quantity quantity_of(const vvm::Field& field, Type type, BlockId block) {
  constexpr std::array kTypes = {MYSOLVER_BOOL, MYSOLVER_INT, MYSOLVER_INT, MYSOLVER_FLOAT, MYSOLVER_DOUBLE};
  return {field.name,
          kTypes[static_cast<int>(type)],
          field.is_complex,
          {},
          {field.shape.begin(), field.shape.end()},
          field.components,
          number_of(block)};
}

/// The recipe's own, and then the named values that its outputs and probes show at their own places.
std::vector<Quantity> fields_in(const Package& package) {
  const vvm::Program& program = package.program;
  std::vector<Quantity> all;
  std::set<std::string> names;
  const auto add = [&](const std::vector<vvm::Field>& fields, BlockId block) {
    for (const vvm::Field& field : fields) {
      const vvm::Component& first = program.components[field.components[0]];
      if (first.name.starts_with(field.name + " ") || field.name.ends_with(" in space") ||
          !names.insert(field.name).second)
        continue;
      Quantity& added = all.emplace_back(quantity_of(field, first.type, block));
      added.axes = axes_of(program, first);
      added.is_of_points = first.set != vvm::kNoSet;
      for (const int component : field.components) {
        const vvm::Offset& staggered = program.components[component].staggered;
        added.faces.push_back(staggered[0] | staggered[1] << 1 | staggered[2] << 2);
      }
    }
  };
  add(program.fields, BlockId::Settle);
  for (const vvm::Recording::Output& output : package.recording.outputs) {
    add(output.staggered, BlockId::Output);
    add(output.values, BlockId::Output);
  }
  if (package.recording.probes) add(package.recording.probes->on_grid, BlockId::Output);
  return all;
}

void add_diagnostics(const vvm::Program& program, library::Catalogue& catalogue) {
  const vvm::Block& block = program.block(BlockId::Diagnostics);
  for (const vvm::Reading& reading : program.diagnostics) {
    Type type = Type::Bool;
    for (const int result : reading.results) type = std::max(type, block.graph[block.results[result]].type);
    catalogue.diagnostics.push_back(
        quantity_of({reading.name, reading.shape, reading.results}, type, BlockId::Diagnostics));
  }
  for (const vvm::Value& result : block.results)
    catalogue.real_diagnostics.push_back(is_real(block.graph[result].type) ? 1 : 0);
}

library::Probes probes_in(const vvm::Program& program, const vvm::Recording::Probes& given) {
  library::Probes probes{number_of(BlockId::Probes),
                         program.probes_in_step,
                         given.cadence.steps,
                         given.cadence.interval,
                         given.resample,
                         {quantity_of({"probes.step"}, Type::Int64, BlockId::Probes),
                          quantity_of({"probes.time"}, Type::Float64, BlockId::Probes)}};
  for (int column = 0; vvm::Field field : given.values) {
    field.name = "probes." + field.name + (field.name == "step" || field.name == "time" ? "@" : "");
    for (int& slot : field.components) slot = column++;
    probes.traces.push_back(quantity_of(field, program.real, BlockId::Probes));
  }
  return probes;
}

void add_data(const Package& package, library::Catalogue& catalogue) {
  const vvm::Program& program = package.program;
  const vvm::Problem& problem = package.problem;
  for (std::size_t each = 0; const vvm::Parameter& parameter : program.parameters)
    catalogue.parameters.push_back(
        {parameter.name, !is_real(parameter.type), problem.parameters[each++].bits});
  for (std::size_t each = 0; const vvm::Table& table : program.tables) {
    const vvm::TableData& data = *problem.tables[each++];
    catalogue.tables.push_back({table.name, !table.is_real, data.shape, data.values});
  }
  for (const Package::Start& start : package.starts) {
    const vvm::Field& field = program.fields[start.field];
    catalogue.starting_values.push_back(
        {field.name, program.components[field.components[0]].uniform ? vvm::Extents{} : problem.cells,
         start.shape, start.values});
  }
  std::map<vvm::SetId, int> counted;
  for (const vvm::Field& field : program.fields)
    counted[program.components[field.components[0]].set] = field.components[0];
  counted.erase(vvm::kNoSet);
  for (const auto& each : counted) catalogue.counted.push_back(each.second);
  for (int axis = 0; axis < program.axes; ++axis) {
    for (const vvm::Field& field : package.recording.coordinates[axis])
      catalogue.coordinates[axis].push_back(field.components[0]);
  }
}

}  // namespace

std::string catalogue_of(const Package& package) {
  const vvm::Program& program = package.program;
  const vvm::Problem& problem = package.problem;
  library::Catalogue catalogue{
      .axes = program.axes,
      .is_stretched = program.geometry.is_stretched(),
      .shortens_last_step = program.shortens_last_step,
      .why_single_rank = why_single_rank(program) ? "'at' on a grid value needs a single rank" : "",
      .initial_block = number_of(BlockId::Initial),
      .settle_block = number_of(BlockId::Settle),
      .unsettle_block = number_of(BlockId::Unsettle),
      .defaults_block = number_if_any(program, BlockId::Defaults),
      .refresh_block = number_if_any(program, BlockId::Refresh),
      .check_block = number_of(BlockId::Check),
      .check_results = static_cast<int>(program.block(BlockId::Check).results.size()),
      .asked_cell = program.asked_cell,
      .time_step_block = number_of(BlockId::TimeStep),
      .time_steps_block = number_of(program.time_steps.size() > 1 ? BlockId::TimeSteps : BlockId::TimeStep),
      .tuned = settings_of(package.plan, problem, package.threads),
      .tuned_for_gpu = settings_of(package.gpu ? package.gpu->plan : package.plan, problem, package.threads),
      .fields = fields_in(package),
      .course = {problem.start, problem.until.value_or(HUGE_VAL), problem.steps.value_or(INT64_MAX),
                 number_if_any(program, BlockId::Continue), package.recording.landings()},
      .output_block = number_of(BlockId::Output)};
  add_diagnostics(program, catalogue);
  add_data(package, catalogue);
  if (package.recording.probes) catalogue.probes = probes_in(program, *package.recording.probes);
  for (const vvm::Site& site : program.sites) {
    catalogue.sites.push_back({short_location(site.location), site.text, site.is_loop, site.staggered.along,
                               site.shown, site.shows_value,
                               site.set == vvm::kNoSet ? "" : program.sets[site.set - 1].name});
  }
  std::ranges::transform(program.time_steps, std::back_inserter(catalogue.time_steps), short_location);
  return bytes_of(std::move(catalogue));
}

std::string emit_catalogue(const Package& package) {
  constexpr std::size_t kLongestLine = 100;
  std::string text = fmt::format(
      "// Generated by Paraiso: the recipe's names and data, and the tuned plan, as catalogue_bytes.hpp "
      "reads them.\n"
      "#include <string_view>\n\nnamespace {}_core::library {{\nstd::string_view own_catalogue() {{\n  "
      "static const char kBytes[] =\n\"",
      package.name);
  for (std::size_t line = text.size(); const unsigned char byte : catalogue_of(package)) {
    const bool is_plain = byte >= ' ' && byte < 127 && byte != '"' && byte != '\\' && byte != '?';
    text += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:03o}", byte);
    if (text.size() - line > kLongestLine) line = (text += "\"\n\"").size();
  }
  return text + "\";\n  return {kBytes, sizeof kBytes - 1};\n}\n}\n";
}

}  // namespace paraiso::toolchain
