#include "runner/fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <ranges>
#include <set>

#include "base/errors.hpp"
#include "runner/checks.hpp"
#include "vvm/graph/digest.hpp"

namespace paraiso::runner {
namespace {

using data::Array;
using vvm::Scalar;
using vvm::Type;

/// A line of a text file holds all the values of one x.
Shape as_table(const Shape& shape) {
  if (shape.empty()) return {1, 1};
  return {shape[0], std::accumulate(shape.begin() + 1, shape.end(), std::int64_t{1}, std::multiplies<>())};
}

void require_fitting_values(const Array& array, Type type, const std::string& file,
                            const std::string& field) {
  for (const double value : array.values) {
    const double held = convert(Scalar::of_real(value), Type::Float64, type).as_double(type);
    if (is_real(type) ? std::isinf(held) == std::isinf(value) : held == value) continue;
    throw InputError(fmt::format("{} holds {}, but the field '{}' takes only {}", file, value, field,
                                 is_real(type)        ? "numbers that fit single precision"
                                 : type == Type::Bool ? "0 and 1"
                                                      : "whole numbers that fit an int"));
  }
}

/// A run must end finite. But `initial` may fill the gaps in a file, and a step that chooses between values
/// may replace an infinity, as it does a distance that is not yet known.
bool may_become_finite(const Array& array, const vvm::Program& program, const vvm::Field& field) {
  const auto writes = [&](const vvm::Block& block) {
    return std::ranges::any_of(block.writes, [&](const vvm::Write& write) {
      return std::ranges::count(field.components, write.component) > 0;
    });
  };
  if (writes(program.block(vvm::BlockId::Initial))) return true;
  const vvm::Block& step = program.block(vvm::BlockId::Step);
  if (!array.first_nan.empty() || !writes(step)) return false;
  return std::ranges::any_of(std::views::iota(vvm::NodeId{0}, step.graph.size()), [&](vvm::NodeId node) {
    const vvm::Op op = step.graph[node].op;
    return op == vvm::Op::Min || op == vvm::Op::Max || op == vvm::Op::Select;
  });
}

void match_complexity(Array& array, const vvm::Field& field, const std::string& file) {
  if (array.is_complex && !field.is_complex) {
    throw InputError(
        fmt::format("{} holds complex numbers, but the field '{}' is not complex", file, field.name));
  }
  if (array.is_complex == field.is_complex) return;
  std::vector<double> pairs(2 * array.values.size());
  for (std::size_t entry = 0; entry < array.values.size(); ++entry) pairs[2 * entry] = array.values[entry];
  array.values = std::move(pairs);
}

StartingValues read_source(const vvm::Program& program, const vvm::Problem& problem,
                           const vvm::FieldSource& source, const Region& held) {
  const vvm::Field& field = program.fields[source.field];
  const Shape wanted = file_shape(program, problem, field);
  Shape begin;
  Shape end;
  for (const int axis : axes_of(program, first_of(program, field))) {
    begin.push_back(held.begin[axis]);
    end.push_back(held.end[axis]);
  }
  Array array = data::read_array(source.file, {begin,
                                               end,
                                               {wanted.begin() + (wanted.empty() ? 0 : 1), wanted.end()},
                                               as_table(wanted)[0],
                                               field.is_complex});
  const Shape fitting = array.is_table ? as_table(wanted) : wanted;
  if (array.shape != fitting) {
    throw InputError(fmt::format("{} has the shape ({}), but the field '{}' needs ({}){}",
                                 source.file.string(), fmt::join(array.shape, ", "), field.name,
                                 fmt::join(fitting, ", "), array.is_table ? ": a line for each x" : ""));
  }
  match_complexity(array, field, source.file.string());
  std::string doubt = data::describe_non_finite(array, source.file);
  if (!doubt.empty() && !may_become_finite(array, program, field)) {
    throw InputError(
        fmt::format("{}, which would stay in the field '{}'; mend the file, or replace it in "
                    "'initial', where 'isfinite' finds it",
                    doubt, field.name));
  }
  require_fitting_values(array, program.components[field.components[0]].type, source.file.string(),
                         field.name);
  return {source.field, std::move(array), held, std::move(doubt)};
}

/// From the leader's values, of which each entry has `count`, each rank gets those that it is to hold.
void scatter(StartingValues& values, std::int64_t count, const Region& held, Communicator& comm) {
  const auto bytes_of = [&](const Region& box) {
    std::string bytes;
    const vvm::Extents& size = values.held.end;
    for (std::int64_t i = box.begin[0]; i < box.end[0]; ++i) {
      for (std::int64_t j = box.begin[1]; j < box.end[1]; ++j) {
        const double* first = &values.array.values[((i * size[1] + j) * size[2] + box.begin[2]) * count];
        bytes.append(reinterpret_cast<const char*>(first),
                     (box.end[2] - box.begin[2]) * count * sizeof(double));
      }
    }
    return bytes;
  };
  Parcels sent;
  for (int rank = 0;
       const std::string& text : comm.gather({reinterpret_cast<const char*>(&held), sizeof held})) {
    Region theirs;
    std::memcpy(&theirs, text.data(), sizeof theirs);
    sent[rank++] = bytes_of(theirs);
  }
  Parcels received = {{0, std::string(held.size() * count * sizeof(double), 0)}};
  comm.trade(sent, received);
  values.held = held;
  values.array.values = std::vector<double>(held.size() * count);
  received[0].copy(reinterpret_cast<char*>(values.array.values.data()), received[0].size());
}

void set_field(Solver& solver, const StartingValues& given) {
  const vvm::Field& field = solver.program().fields[given.field];
  const Array& array = given.array;
  vvm::Extents size{};
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis) size[axis] = given.held.end[axis] - given.held.begin[axis];
  const auto along = [&](const vvm::Extents& at, int axis) {
    return (at[axis] - given.held.begin[axis]) % size[axis];
  };
  const auto count = std::ssize(field.components);
  solver.gather_points();
  std::set<int> done;  // of a symmetric pair, the entry with i <= j comes first
  for (int slot = 0; slot < count; ++slot) {
    const int component = field.components[slot];
    if (!done.insert(component).second) continue;
    const Type type = solver.program().components[component].type;
    for (const Region& region : solver.own(component).portions()) {
      std::vector<Scalar> values;
      region.for_each([&](const vvm::Extents& at) {
        const std::int64_t cell = (along(at, 0) * size[1] + along(at, 1)) * size[2] + along(at, 2);
        values.push_back(convert(Scalar::of_real(array.values[cell * count + slot]), Type::Float64, type));
      });
      solver.set(component, region, values);
    }
  }
}

}  // namespace

std::vector<StartingValues> read_starting_values(const Solver& solver) {
  const auto& components = solver.program().components;
  const auto on_grid = std::ranges::find_if(components, &vvm::Component::has_array);
  return read_starting_values(
      solver.program(), solver.problem(),
      on_grid == components.end() ? Region{} : solver.own(static_cast<int>(on_grid - components.begin())),
      solver.comm());
}

std::vector<StartingValues> read_starting_values(const vvm::Program& program, const vvm::Problem& problem,
                                                 const Region& cells, Communicator& comm) {
  std::vector<StartingValues> all;
  for (const vvm::FieldSource& source : problem.sources) {
    const vvm::Field& field = program.fields[source.field];
    const Region whole{{}, grid_part(program, problem, field)};
    const Region held = first_of(program, field).has_array()
                            ? Region{cells.begin, vvm::entries(cells.end, vvm::Offset{1, 1, 1})}.within(whole)
                            : whole;
    if (comm.size() == 1 || data::is_read_in_parts(source.file)) {
      all.push_back(read_source(program, problem, source, held));
    } else {
      all.push_back(comm.leads() ? read_source(program, problem, source, whole)
                                 : StartingValues{source.field});
      scatter(all.back(), std::ssize(field.components), held, comm);
    }
  }
  return all;
}

std::vector<std::string> doubts_about(const Solver& solver,
                                      const std::vector<StartingValues>& starting_values) {
  std::vector<std::string> doubts;
  for (const StartingValues& each : starting_values) {
    const std::vector<std::string> all = solver.comm().gather(each.doubt);
    const auto first = std::ranges::find_if_not(all, &std::string::empty);
    if (first != all.end()) doubts.push_back(*first);
  }
  return doubts;
}

std::map<std::string, std::string> checksums_of(Solver& solver,
                                                const std::vector<StartingValues>& starting_values) {
  std::map<std::string, std::string> checksums;
  for (const StartingValues& each : starting_values) {
    set_field(solver, each);
    const vvm::Field& field = solver.program().fields[each.field];
    std::uint64_t sum = 0;
    for (std::uint64_t slot = 0; const int component : field.components)
      sum += checksum_of_component(solver, component, vvm::scrambled(++slot));
    checksums[field.name] = fmt::format("{:016x}", solver.comm().sum(sum));
  }
  return checksums;
}

void initialize(Solver& solver, const std::vector<StartingValues>& starting_values,
                std::optional<double> time) {
  for (const StartingValues& each : starting_values) set_field(solver, each);
  solver.set_clock({time.value_or(solver.problem().start)});
  solver.run_block(vvm::BlockId::Initial);
}

}  // namespace paraiso::runner
