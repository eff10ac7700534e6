// Questions about all of a solver's fields, on any number of ranks.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "runner/checks.hpp"
#include "runtime/exec/failure_texts.hpp"
#include "vvm/graph/digest.hpp"
#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::runner {
namespace {

using vvm::Scalar;
using vvm::scrambled;

struct NonFinite {
  int component = 0;
  std::int64_t position = 0;  ///< Among all its entries, x fastest.
  bool is_nan = false;
};

std::optional<NonFinite> own_non_finite(const Solver& solver) {
  for (int component = 0; component < std::ssize(solver.program().components); ++component) {
    if (!is_real(solver.program().components[component].type) ||
        solver.program().components[component].derived || solver.program().components[component].counter ||
        solver.is_surely_finite(component))
      continue;
    for (const Region& region : solver.own(component).portions()) {
      const std::vector<Scalar> values = solver.get(component, region);
      const auto bad =
          std::ranges::find_if(values, [](Scalar value) { return !std::isfinite(value.real()); });
      if (bad == values.end()) continue;
      const std::int64_t width = region.end[0] - region.begin[0];
      const std::int64_t position = bad - values.begin();
      const vvm::Extents cell = {region.begin[0] + position % width, region.begin[1] + position / width,
                                 region.begin[2]};
      return NonFinite{component, Region{{}, solver.entries(component)}.position(cell),
                       std::isnan(bad->real())};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_non_finite(const Solver& solver) {
  Communicator& comm = solver.comm();
  solver.gather_points();
  const std::optional<NonFinite> own = own_non_finite(solver);
  const auto least = [&](bool counts, double value) { return -comm.greatest(counts ? -value : -HUGE_VAL); };
  const double component = least(own.has_value(), own.value_or(NonFinite{}).component);
  if (std::isinf(component)) return std::nullopt;
  const NonFinite found = own.value_or(NonFinite{-1});
  const auto code = static_cast<std::int64_t>(
      least(found.component == component, static_cast<double>(2 * found.position + (found.is_nan ? 1 : 0))));

  const vvm::Program& program = solver.program();
  const vvm::Component& declared = program.components[static_cast<int>(component)];
  const vvm::Extents size = solver.entries(static_cast<int>(component));
  const vvm::Extents cell = {code / 2 % size[0], code / 2 / size[0] % size[1], code / 2 / size[0] / size[1]};
  return fmt::format("the field '{}' is {}{}", declared.name, code % 2 == 1 ? "NaN" : "infinite",
                     declared.uniform ? "" : " " + place_of(solver, cell, declared.staggered, declared.set));
}

std::string place_of(const Solver& solver, const vvm::Extents& cell, const vvm::Offset& staggered,
                     vvm::SetId set) {
  const vvm::Program& program = solver.program();
  if (set != vvm::kNoSet) return runtime::point_text(cell[0], program.sets[set - 1].name);
  std::vector<double> position;
  for (int axis = 0; axis < program.axes; ++axis)
    position.push_back(
        coordinates(program, solver.problem(), axis, staggered[axis] != 0, cell[axis], cell[axis] + 1)[0]);
  return runtime::place_text(program.axes, cell.data(), position);
}

std::uint64_t checksum_of_entry(Scalar value, bool is_real, std::int64_t position, std::uint64_t salt) {
  const std::uint64_t bits = is_real && std::isnan(value.real()) ? -1 : value.bits;
  return scrambled(bits + scrambled(position + salt));
}

std::uint64_t checksum_of_component(const Solver& solver, int component, std::uint64_t salt) {
  const vvm::Component& declared = solver.program().components[component];
  if (declared.derived || declared.counter || (!declared.has_array() && !solver.comm().leads())) return 0;
  const Region whole{{}, solver.entries(component)};
  std::atomic<std::uint64_t> sum = 0;
  solver.share_portions(component, whole, [&](const Region& portion, const std::vector<Scalar>& values) {
    std::uint64_t own = 0;
    auto value = values.begin();
    portion.for_each([&](const vvm::Extents& at) {
      own += checksum_of_entry(*value++, is_real(declared.type), whole.position(at), salt);
    });
    sum += own;
  });
  return sum;
}

std::uint64_t checksum(Solver& solver) {
  solver.run_block(vvm::BlockId::Settle);
  solver.gather_points();
  std::uint64_t sum = 0;
  for (int component = 0; component < std::ssize(solver.program().components); ++component)
    sum += checksum_of_component(solver, component, scrambled(component));
  return solver.comm().sum(sum) +
         scrambled(scrambled(solver.now().step_count) + Scalar::of_real(solver.now().time).bits);
}

}  // namespace paraiso::runner
