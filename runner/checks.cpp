#include "runner/checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/exec/failure_texts.hpp"
#include "runtime/math/clock.hpp"

namespace paraiso::runner {
namespace {

std::string moment_of(const Solver& solver) {
  return runtime::moment_text(solver.now().step_count, solver.now().time);
}

std::vector<double> chosen_reals(const std::vector<vvm::Scalar>& results, const std::vector<int>& positions) {
  std::vector<double> values;
  for (const int position : positions) values.push_back(results[position].real());
  return values;
}

/// What a failed assertion shows. The solver is of no more use, so it is left asking for that cell.
std::vector<double> shown_at(Solver& solver, const vvm::Site& site, const vvm::Extents& cell) {
  if (site.shown.empty()) return {};
  for (int axis = 0; axis < solver.program().axes; ++axis)
    solver.set(solver.program().asked_cell + axis, {{}, {1, 1, 1}},
               std::array{vvm::Scalar::of_integer(cell[axis] + 1)});
  return chosen_reals(solver.run_block(vvm::BlockId::Check), site.shown);
}

/// Where the `time_step` entry that decides is written, and its value.
std::pair<std::string, double> deciding_time_step(Solver& solver) {
  const std::vector<std::string>& locations = solver.program().time_steps;
  std::vector<double> entries;
  for (const vvm::Scalar entry :
       solver.run_block(locations.size() > 1 ? vvm::BlockId::TimeSteps : vvm::BlockId::TimeStep))
    entries.push_back(entry.real());
  const std::size_t deciding = runtime::deciding_entry(entries);
  return {locations.empty() ? solver.program().name : locations[deciding], entries[deciding]};
}

}  // namespace

void run_checks(Solver& solver) {
  if (solver.program().block(vvm::BlockId::Check).graph.size() == 0) return;
  try {
    solver.run_block(vvm::BlockId::Check);
  } catch (const SiteError& error) {
    const vvm::Site& site = solver.program().sites.at(error.failure.site);
    if (site.is_loop || site.shows_value) throw;
    const std::optional<vvm::Extents>& cell = error.failure.cell;
    throw RunError(
        fmt::format("{}: {}{}: {}", site.location, moment_of(solver),
                    cell ? ", " + place_of(solver, *cell, site.staggered, site.set) : "",
                    runtime::with_values(site.text, shown_at(solver, site, cell.value_or(vvm::Extents{})))));
  }
}

void require_sound(Solver& solver) {
  run_checks(solver);
  const std::optional<std::string> fault = find_non_finite(solver);
  if (!fault) return;
  throw RunError(fmt::format(
      "{}: {}: {}look for a division by zero, or the root or logarithm of a negative number",
      moment_of(solver), *fault, solver.now().step_count > 0 ? "try a shorter time step, or " : ""));
}

void blame_time_step(Solver& solver) {
  require_sound(solver);
  const auto [location, value] = deciding_time_step(solver);
  if (math::is_valid_time_step(value)) return;
  throw RunError(fmt::format("{}: {}: {}", location, moment_of(solver), runtime::time_step_text(value)));
}

void blame_stall(Solver& solver) {
  require_sound(solver);
  const auto [location, value] = deciding_time_step(solver);
  throw RunError(
      fmt::format("{}: {}: this time step has become too small to advance t, at {}: look for a speed that "
                  "grows without bound",
                  location, moment_of(solver), runtime::number_text(value)));
}

void Notes::say_due(Solver& solver) {
  const std::vector<vvm::Note>& notes = solver.program().notes;
  if (std::ranges::all_of(notes, [&](const vvm::Note& note) { return said_.contains(note.text); })) return;
  const std::vector<vvm::Scalar> results = solver.run_block(vvm::BlockId::Notes);
  for (const vvm::Note& note : notes) {
    if (results[note.is_due].integer() != 0 && said_.insert(note.text).second && solver.comm().leads())
      say_("note: " + runtime::with_values(note.text, chosen_reals(results, note.shown)));
  }
}

}  // namespace paraiso::runner
